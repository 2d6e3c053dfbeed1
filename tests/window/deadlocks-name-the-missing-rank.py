"""A deadlock in a window's synchronisation names the rank whose call is missing."""

from __future__ import annotations

import re

from jobs import HELPERS, mpiexec, run_tests


def remarks(mistake: str, memory: str) -> dict[str, list[str]]:
    """The lines that the report has under each rank."""
    report = mpiexec("-n", 3, HELPERS / "stuck", mistake, memory, status=1).stderr
    found = re.findall(r"^  (rank \d): in .*\n((?: {6}.*\n)*)", report, re.MULTILINE)
    return {rank: [line.strip() for line in lines.splitlines()] for rank, lines in found}


def test_start() -> None:
    assert remarks("start", "packets")["rank 0"] == ["waiting for rank 2 to call MPI_Win_post"]


def test_wait() -> None:
    assert remarks("wait", "packets")["rank 0"] == ["waiting for rank 2 to call MPI_Win_complete"]


def test_exclusive_lock() -> None:
    for memory in ("packets", "mapped"):
        said = remarks("lock", memory)
        assert said["rank 0"] == [
            "waiting for the lock on rank 1 of halo",
            "holding a shared lock on rank 0 of halo",
        ], said
        assert said["rank 2"][0] == "holding the exclusive lock on rank 1 of halo", said


def test_shared_locks() -> None:
    for memory in ("packets", "mapped"):
        said = remarks("lock-all", memory)
        assert said["rank 0"] == ["waiting for the lock on rank 1 of halo"], said
        assert said["rank 2"][0] == "holding a shared lock on ranks 0-2 of halo", said


run_tests(globals())
