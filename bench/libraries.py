"""The MPI libraries that the benchmarks time: how each is installed, compiled for and started."""

from __future__ import annotations

import argparse
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
OURS = "Parcell"

# For each folder: the library's name, and its package at conda-forge.
PACKAGES = {
    "mpich": ("MPICH", "mpich=5.0.2"),
    "mvapich": ("MVAPICH", "mvapich=4.1"),
    "openmpi": ("Open MPI", "openmpi=5.0.11"),
    "intel": ("Intel MPI", "impi_rt=2021.17"),
}

LOCAL = "UCX_TLS=self,sm FI_PROVIDER=tcp FI_TCP_IFACE=lo"
OB1 = "OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,sm OMPI_MCA_osc=^ucx"
UCX = "OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any"
PRRTE = "--allow-run-as-root --oversubscribe"

# The ways to run a peer on one host, as FOLDER[-LABEL]: its variables and its launcher's flags.
# Open MPI comes three ways, because each is its fastest somewhere.
ON_ONE_HOST = {
    "mpich": (LOCAL, "-iface lo -bind-to core"),
    "mvapich": (LOCAL, "-iface lo -bind-to core"),
    "openmpi": (f"{LOCAL} {OB1}", PRRTE),
    "openmpi-sm": (f"{LOCAL} {OB1} OMPI_MCA_coll_sm_priority=100", PRRTE),
    "openmpi-ucx": (f"{LOCAL} {UCX} OMPI_MCA_btl=self,sm OMPI_MCA_io=romio341", PRRTE),
    "intel": ("I_MPI_FABRICS=shm", "-iface lo"),
}


@dataclass
class Library:
    """One way to run one library. A table shows the best of the ways that share a title."""

    name: str
    title: str
    mpicc: list[str]
    mpiexec: list[str]
    variables: dict[str, str] = field(default_factory=dict)

    def compile(self, source: Path, program: Path) -> None:
        compiler, *flags = self.mpicc
        subprocess.run([compiler, "-O2", "-w", str(source), "-o", str(program), *flags], check=True)

    def run(self, arguments: list[str], folder: Path, patience: float) -> tuple[bool, str]:
        """Runs one job, and returns whether it ended well and what it printed."""
        job = subprocess.Popen(
            self.mpiexec + arguments,
            cwd=folder,
            env={**os.environ, **self.variables},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        try:
            output = job.communicate(timeout=patience)[0]
        except subprocess.TimeoutExpired:
            note(f"{self.name}: stopped after {patience} seconds")
            return False, stop(job)
        except BaseException:
            stop(job)
            raise
        if job.returncode:
            note(f"{self.name}: the job ended with status {job.returncode}")
        return job.returncode == 0, output


def stop(job: subprocess.Popen[str]) -> str:
    """Asks first, since only a launcher that lives can end its ranks."""
    os.killpg(job.pid, signal.SIGTERM)
    try:
        return job.communicate(timeout=5)[0]
    except subprocess.TimeoutExpired:
        os.killpg(job.pid, signal.SIGKILL)
        return ""


def note(text: str) -> None:
    """Standard output holds only Markdown."""
    print(text, file=sys.stderr, flush=True)


def install(prefix: Path, *packages: str) -> Path:
    finished = prefix / "conda-meta" / "history"
    if finished.exists() and finished.stat().st_size:
        return prefix
    if not shutil.which("micromamba"):
        sys.exit(f"{prefix} is missing. Put micromamba in PATH to have it installed.")
    note(f"Installing {' '.join(packages)} in {prefix}")
    command = ["micromamba", "create", "-y", "-q", "-p", str(prefix), "-c", "conda-forge"]
    if subprocess.run([*command, *packages], stdout=subprocess.DEVNULL).returncode:
        sys.exit(f"micromamba could not install {' '.join(packages)}")
    return prefix


def home_of(root: Path, name: str) -> Path:
    folder = name.partition("-")[0]
    return install(root / folder, PACKAGES[folder][1])


def peer(root: Path, name: str, variables: str, flags: str) -> Library:
    home = home_of(root, name)
    settings = dict(each.split("=", 1) for each in variables.split())
    settings["PATH"] = f"{home}/bin:{os.environ['PATH']}"
    headers = home
    if home.name == "intel":  # its package has no mpi.h, and its ABI is MPICH's
        headers = home_of(root, "mpich")
        settings["I_MPI_ROOT"] = str(home)
    mpicc = ["cc", f"-I{headers}/include", f"-L{home}/lib", f"-Wl,-rpath,{home}/lib", "-lmpi"]
    mpiexec = [f"{home}/bin/mpiexec", *flags.split()]
    return Library(name, PACKAGES[home.name][0], mpicc, mpiexec, settings)


def from_folder(name: str, folder: Path) -> Library:
    folder = folder.resolve()
    if not (folder / "mpicc").exists():
        sys.exit(f"{name}: there is no {folder / 'mpicc'}")
    return Library(name, name, [f"{folder}/mpicc"], [f"{folder}/mpiexec"])


def parser_for(description: str | None, ways: list[str], rounds: int) -> argparse.ArgumentParser:
    """The options that all the benchmarks have. From here on, SIGTERM cleans up as Ctrl-C does."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))

    def some_ways(text: str) -> list[str]:
        names = [name for name in text.split(",") if name]
        if unknown := set(names) - set(ways):
            raise argparse.ArgumentTypeError(f"{min(unknown)} is none of {','.join(ways)}")
        return names

    def positive(text: str) -> int:
        if int(text) < 1:
            raise ValueError
        return int(text)

    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--ours", type=Path, default=HERE.parent / "build/bin", metavar="BIN", help="Parcell's bin")
    add(
        "--peers",
        type=lambda text: Path(text).resolve(),
        default=os.environ.get("PEERS", str(CACHE / "parcell/peers")),
        metavar="DIR",
        help="where the peers are installed; default: $PEERS, else %(default)s",
    )
    add("--only", type=some_ways, metavar="NAMES", help=f"some of {','.join(ways)}")
    add("--rounds", type=positive, default=rounds, metavar="N", help="turns for each library")
    add("--every-way", action="store_true", help="a column for each way to run a peer")
    return parser


def add_names(parser: argparse.ArgumentParser, what: str, names: Collection[str]) -> None:
    """The arguments, as `names`: some of these, or by default all."""

    def known(name: str) -> str:
        if name not in names:
            raise argparse.ArgumentTypeError(f"there is no {what} {name}")
        return name

    parser.add_argument(
        "names",
        nargs="*",
        type=known,
        default=list(names),
        metavar=what.upper(),
        help=" ".join(names),
    )


def titled(libraries: list[Library], every_way: bool) -> list[Library]:
    for library in libraries if every_way else []:
        library.title = library.name
    return libraries


def on_one_host(args: argparse.Namespace, ways: list[str]) -> list[Library]:
    """Parcell, then the peers that --only names, or else those of `ways`."""
    names = ways if args.only is None else args.only
    ours = from_folder(OURS, args.ours)
    peers = [peer(args.peers, name, *ON_ONE_HOST[name]) for name in names]
    return titled([ours, *peers], args.every_way)
