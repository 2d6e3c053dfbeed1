"""A deadlock in post, start, complete and wait names the rank whose call is missing."""

from __future__ import annotations

from jobs import HELPERS, mpiexec, run_tests


def test_start() -> None:
    report = mpiexec("-n", 3, HELPERS / "stuck", "start", status=1).stderr
    assert "waiting for rank 2 to call MPI_Win_post" in report, report


def test_wait() -> None:
    report = mpiexec("-n", 3, HELPERS / "stuck", "wait", status=1).stderr
    assert "waiting for rank 2 to call MPI_Win_complete" in report, report


run_tests(globals())
