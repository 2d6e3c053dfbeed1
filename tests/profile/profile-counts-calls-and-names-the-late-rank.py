"""mpiexec --profile gives exact counts and bytes, and says which rank the others waited for."""

from __future__ import annotations

import re

from jobs import HELPERS, mpiexec, run_tests

SCENES = HELPERS / "scenes"
BOTH_ABIS = [SCENES, HELPERS.parent / "mpich/profiled-scenes"]


def calls_in(report: str) -> dict[str, tuple[int, int]]:
    rows = re.findall(r"^  (MPI_\w+) +(\d+) +(\d+) ", report, re.MULTILINE)
    return {name: (int(count), int(size)) for name, count, size in rows}


def profile(ranks: int, *command: object, **options: object) -> str:
    done = mpiexec("--profile", "-n", ranks, *command, **options)
    assert not done.stdout
    return done.stderr


def test_messages_count_for_the_call_that_started_them() -> None:
    wanted = {
        "MPI_Init_thread": (2, 0),
        "MPI_Send": (5, 1 + 2 + 3 + 2**20),
        "MPI_Bsend": (1, 20000),
        "MPI_Sendrecv": (1, 12),
        "MPI_Recv": (3, 6),
        "MPI_Mrecv": (1, 20000),
        "MPI_Irecv": (1, 4),
        "MPI_Start": (3, 5 + 2**20 + 5),
        "MPI_Recv_init": (1, 0),
        "MPI_Wait": (5, 0),
        "MPI_Barrier": (2, 0),
        "MPI_Finalize": (2, 0),
    }
    for program in BOTH_ABIS:
        calls = calls_in(profile(2, program, "every-way"))
        assert {name: calls[name] for name in wanted} == wanted, calls


def test_other_calls_count_their_largest_buffer() -> None:
    wanted = {
        "MPI_Allreduce": (2, 80),
        "MPI_Gatherv": (2, 7 + 4),
        "MPI_Put": (2, 200),
        "MPI_File_write_at_all": (2, 1000),
        "MPI_Comm_test_inter": (2, 0),  # in a callback
        "MPI_Comm_delete_attr": (2, 0),
        "MPI_Send": (2, 0),  # which failed
    }
    calls = calls_in(profile(2, SCENES, "buffers"))
    assert {name: calls[name] for name in wanted} == wanted, calls


def test_threads_lose_no_call() -> None:
    assert calls_in(profile(2, SCENES, "threads"))["MPI_Sendrecv_replace"] == (1200, 2400)


def test_the_late_rank_is_named() -> None:
    for kind, call in enumerate(["MPI_Barrier", "MPI_Waitall"]):
        # The time to load libfabric could make any rank the latest.
        report = profile(3, SCENES, "late", kind, env={"PARCELL_TRANSPORT": "auto"})
        row = re.search(r"^  2 +([\d.]+) .* in (\w+)$", report, re.MULTILINE)
        assert row and float(row[1]) > 0.15 and row[2] in (call, "MPI_Finalize"), report


def test_a_job_that_fails_has_a_profile_too() -> None:
    report = profile(2, SCENES, "abort", status=3)
    assert calls_in(report)["MPI_Sendrecv"] == (1, 1), report


def test_spawned_ranks_are_counted_whatever_the_environment() -> None:
    report = profile(1, "-genvnone", SCENES, "spawn")
    assert "profile of 2 ranks" in report and calls_in(report)["MPI_Sendrecv"] == (2, 4), report


def test_no_mpi_is_said() -> None:
    assert "no rank started MPI" in profile(2, "true")


run_tests(globals())
