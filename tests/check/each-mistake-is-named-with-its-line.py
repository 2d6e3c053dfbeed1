"""Under --check, each kind of mistake ends the job with a report, whatever the error handler."""

from __future__ import annotations

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from jobs import HELPERS, MPIEXEC, PATIENCE, run_tests

SOURCE = Path(__file__).with_name("mistake.c").read_text().splitlines()


def job(mistake: str, way: str, **env: str) -> tuple[int, str]:
    done = subprocess.run(
        [MPIEXEC, "--check", "-n", "3", str(HELPERS / "mistake"), mistake, way],
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
        env={**os.environ, **env},
    )
    return done.returncode, done.stderr


def at(comment: str) -> str:
    """The line with this comment, or an address where there is no debug information."""
    number = next(i for i, line in enumerate(SOURCE, 1) if line.endswith(f"/* {comment} */"))
    return rf"at mistake(\.c:{number}\b|\+0x\w+)"


def expect(mistake: str, way: str, pattern: str, ends: bool = True, **env: str) -> None:
    status, text = job(mistake, way, **env)
    assert bool(status) == ends, f"{mistake} {way}: status {status}\n{text}"
    assert re.search(pattern, text, re.DOTALL), f"{mistake} {way}: no {pattern} in\n{text}"


def test_message_types() -> None:
    differ = "has 4 MPI_FLOAT, and this call 16 MPI_INT"
    both = rf"rank 1: check: MPI_Recv {at('received')}: .*rank 0 \(MPI_Send {at('sent')}\) {differ}"
    expect("types", "blocking", both)
    for way in ("buffered", "nonblocking", "persistent", "probed", "improbed", "exchanged"):
        expect("types", way, differ)
    expect("types", "inter", f"remote rank 0 .*{differ}")
    expect("types", "derived", r"4 \{2 MPI_INT, 1 MPI_FLOAT\}.* 16 \{3 MPI_INT, 1 MPI_FLOAT\}")
    expect("types", "bytes", "warning: .*matches only MPI_BYTE", ends=False)
    expect("partitions", "", "MPI_Precv_init .*has 4 MPI_FLOAT, and this call 4 MPI_INT")


def test_collective_types() -> None:
    calls = "Bcast Gather Gatherv Scatterv Allgather Allgatherv Alltoallw Reduce_scatter"
    for call in [*calls.split(), "Neighbor_alltoall", "Iscan", "Alltoall_init"]:
        expect("collective_types", call, f"check: MPI_{call} .*signatures differ.*MPI_FLOAT")


def test_collective_arguments() -> None:
    for way in ("blocking", "nonblocking", "inter"):
        expect("ops", way, "operations differ.*MPI_MAX")
    expect("ops", "user", "operations differ.*a user's operation")
    expect("arguments", "root", "roots differ")
    expect("arguments", "shares", "other recvcounts")
    expect("arguments", "empty", "has 0 bytes, and this call 4")
    expect("arguments", "kind", "MPI_Bcast.*MPI_Barrier|MPI_Barrier.*MPI_Bcast")


def test_collectives_on_a_board() -> None:
    for call in ("Bcast", "Gather", "Gatherv", "Allgather", "Reduce_scatter"):
        expect("collective_types", call, f"check: MPI_{call} .*signatures differ", BUSY_FIRST="1")
    expect("ops", "blocking", "operations differ.*MPI_MAX", BUSY_FIRST="1")
    expect("arguments", "root", "roots differ", BUSY_FIRST="1")
    expect("arguments", "shares", "other recvcounts", BUSY_FIRST="1")
    expect("arguments", "empty", "has 0 bytes, and this call 4", BUSY_FIRST="1")
    expect("arguments", "kind", "MPI_Bcast.*MPI_Barrier|MPI_Barrier.*MPI_Bcast", BUSY_FIRST="1")


def test_across_hosts() -> None:
    differ = rf"rank 0 \(MPI_Send {at('sent')}\) has 4 MPI_FLOAT"
    expect("types", "blocking", differ, PARCELL_PRETEND_HOSTS="3")
    expect("ops", "blocking", "operations differ.*MPI_MAX", PARCELL_PRETEND_HOSTS="2")
    expect("left", "abandoned", r"\(MPI_Isend .* was never received", PARCELL_PRETEND_HOSTS="3")


def test_buffers() -> None:
    expect("changed", "nonblocking", f"rank 1: check: MPI_Isend {at('in flight')}: .*changed")
    for way in ("persistent", "collective"):
        expect("changed", way, "rank 1: .*changed before MPI_Wait")
    for way in ("receive", "send", "collective"):
        expect("overlap", way, f"overlaps the receive buffer of MPI_Irecv {at('pending')}")
    expect("overlap", "itself", "overlaps itself")
    expect("overlap", "exchange", "the send and receive buffers overlap")
    expect("overlap", "blocks", "two blocks")


def test_ready_sends() -> None:
    for way in ("blocking", "nonblocking", "probed", "exchanged"):
        expect("ready", way, rf"MPI_Rsend {at('ready')}\) made a ready send")
    expect("ready", "persistent", "MPI_Recv_init .*MPI_Rsend_init")


def test_buffering() -> None:
    buffered = "deadlock.*would have been buffered"
    cases = [("buffering", way, buffered) for way in ("blocking", "nonblocking", "persistent")]
    cases += [("buffering", "collective", "deadlock.*MPI_Bcast")]
    cases += [("left", "blocking", f"MPI_Send on MPI_COMM_WORLD {at('sent')}.*must be received")]
    with ThreadPoolExecutor(len(cases)) as pool:
        list(pool.map(lambda case: expect(*case), cases))
    assert job("buffering", "blocking", PARCELL_CHECK_BUFFERING="0") == (0, "")


def test_what_is_left() -> None:
    unreceived = rf"tag 0 from rank 0 \(MPI_Send {at('sent')}\) was never received"
    expect("left", "blocking", unreceived, PARCELL_CHECK_BUFFERING="0")
    expect("left", "buffered", r"\(MPI_Bsend .* was never received")
    expect("left", "unwaited", f"request from MPI_Irecv {at('unwaited')} was never finished")
    expect("left", "collective", "request from MPI_Ibarrier")
    expect("left", "abandoned", r"\(MPI_Isend .* was never received")
    expect("left", "freed", "no message ever matched")
    expect("left", "probed", "message from MPI_Mprobe .* never received")


def test_leaks_are_warnings() -> None:
    status, text = job("leaks", "")
    assert status == 0, text
    assert re.search(f"warning: .*communicator from MPI_Comm_dup {at('leaked')} was never", text)
    for words in ("group from", "operation from", "request from MPI_Recv_init", "(5 times)"):
        assert text.count(words) == 3, text


run_tests(globals())
