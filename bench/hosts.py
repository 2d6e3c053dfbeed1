#!/usr/bin/env python3
"""Times two hosts over tcp, on Parcell, MPICH and Open MPI, in one run.

The hosts are network namespaces, joined by veth and a bridge, so this needs root. Each has one
rank, on a core of its own. A peer runs over libfabric, over UCX and over its own tcp code if it has
any, and a cell is the best of those, in microseconds a step. A job counts only if the network
interface carried its messages. "lead" is the faster peer's time over Parcell's.
"""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
from pathlib import Path

import tables
from libraries import (
    HERE,
    OURS,
    UCX,
    Library,
    add_names,
    from_folder,
    home_of,
    parser_for,
    peer,
    titled,
)
from turns import PATIENCE, Batch, Launch, batches_in, build_rows, take_turns

WITH_HOSTS = HERE.parent / "tests/hosts/with-hosts"
GROUPS = {
    "latency": "pingpong-8 pingpong-1K pingpong-16K",
    "bandwidth": "pingpong-256K pingpong-4M stream-1K stream-256K",
    "allreduce": "allreduce-8 allreduce-4K allreduce-256K allreduce-4M",
}
WINDOW = 64  # the messages in a step of "stream"

HYDRA = "-hosts host1,host2 -iface eth0"
PRRTE = "--host host1,host2 --bind-to none"
ONLY_TCP = "FI_PROVIDER=tcp FI_TCP_IFACE=eth0 UCX_TLS=self,tcp UCX_NET_DEVICES=eth0"
WAYS = {
    "mpich-ofi": "MPIR_CVAR_CH4_NETMOD=ofi",
    "mpich-ucx": "MPIR_CVAR_CH4_NETMOD=ucx",
    "openmpi-tcp": "OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp",
    "openmpi-ofi": "OMPI_MCA_pml=cm OMPI_MCA_mtl=ofi OMPI_MCA_mtl_ofi_provider_include=tcp"
    " OMPI_MCA_btl=self",
    "openmpi-ucx": f"{UCX} OMPI_MCA_btl=self",
}


def sent() -> tuple[int, int]:
    """The bytes and the packets that have left this host."""
    counters = Path("/sys/class/net/eth0/statistics")
    return int((counters / "tx_bytes").read_text()), int((counters / "tx_packets").read_text())


def payload(row: str) -> int:
    """The least that rank 0 must send in one step."""
    kind, size = row.split("-")
    return tables.byte_count(size) * (WINDOW if kind == "stream" else 1)


def launch_across(folder: Path) -> Launch:
    first, second = sorted(os.sched_getaffinity(0))[:2]

    def launch(library: Library, rows: list[str]) -> list[Batch]:
        # Not every launcher hands its whole environment to the other host.
        variables = {"BATCH_SECONDS": os.environ.get("BATCH_SECONDS", "0.01"), **library.variables}
        program = ["env", *map("=".join, variables.items()), str(folder / library.name)]

        # A launcher that binds would give both ranks the first core of their hosts: the same one.
        def rank_on(core: int) -> list[str]:
            return ["-n", "1", "taskset", "-c", str(core), *program, *rows]

        before = sent()
        output = library.run([*rank_on(first), ":", *rank_on(second)], folder, PATIENCE)[1]
        size, packets = (now - then for now, then in zip(sent(), before))
        batches = batches_in(output, rows)
        steps = sum(batch.steps for batch in batches)
        if packets < steps or size < sum(batch.steps * payload(batch.row) for batch in batches):
            sys.exit(f"{library.name} got round the network: {size} bytes in {packets} packets")
        return batches

    return launch


def parcell(args: argparse.Namespace) -> Library:
    ours = from_folder(OURS, args.ours)
    ours.mpiexec = [f"{home_of(args.peers, 'mpich')}/bin/mpiexec", *HYDRA.split()]
    ours.variables = {"FI_PROVIDER": args.provider}
    if args.libfabric != "system":
        home = home_of(args.peers, "mpich") / "lib" if args.libfabric == "peers" else args.libfabric
        if not Path(home, "libfabric.so.1").exists():
            sys.exit(f"there is no libfabric.so.1 in {home}")
        # Parcell's own folder comes first, because that one may hold another MPI of the same name.
        folders = args.ours.resolve().parent / "lib", Path(home).resolve()
        ours.variables["LD_LIBRARY_PATH"] = ":".join(map(str, folders))
    return ours


def peers(root: Path, names: list[str]) -> list[Library]:
    return [
        peer(root, name, f"{ONLY_TCP} {WAYS[name]}", HYDRA if name.startswith("mpich") else PRRTE)
        for name in names
    ]


def parse() -> argparse.Namespace:
    parser = parser_for(__doc__, list(WAYS), rounds=5)
    add = parser.add_argument
    add(
        "--libfabric",
        default="system",
        metavar="WHICH",
        help="Parcell's: system, peers or a folder",
    )
    add("--provider", default="tcp", metavar="NAME", help="Parcell's FI_PROVIDER")
    add("--inside", action="store_true", help=argparse.SUPPRESS)
    add_names(parser, "group", GROUPS)
    args = parser.parse_args()
    if len(os.sched_getaffinity(0)) < 2:
        parser.error("two hosts need two cores")
    return args


def main() -> None:
    args = parse()
    names = list(WAYS) if args.only is None else args.only
    if not args.inside:
        for name in ["mpich", *names]:
            home_of(args.peers, name)  # the hosts reach no package server
        again = [sys.executable, __file__, "--inside", *sys.argv[1:]]
        os.execv(WITH_HOSTS, [str(WITH_HOSTS), "-n", "2", *again])
    groups = {row: group for group in args.names for row in GROUPS[group].split()}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        libraries = titled([parcell(args), *peers(args.peers, names)], args.every_way)
        build_rows(libraries, folder)
        results = take_turns(libraries, launch_across(folder), list(groups), args.rounds)
    titles = tables.titles_of(libraries)
    tables.head("group", "row", *titles, "distance", "lead")
    for row, result in results.items():
        tables.line(groups[row], f"`{row}`", *tables.cells(result, titles))


if __name__ == "__main__":
    main()
