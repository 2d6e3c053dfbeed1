"""A rank joins its job through any wrapper, and a process that is no rank does not."""

import os
import shutil
import sys

from jobs import HELPERS, MPI_ERROR, MPIEXEC, lines, mpiexec, run, run_tests

RANK = HELPERS / "rank"
ALONE = "0 of 1, program 0"
SANITIZED = bool(os.environ.get("SANITIZE"))


def job_of(size: int) -> list[str]:
    return sorted(f"{rank} of {size}, program 0" for rank in range(size))


def test_wrappers() -> None:
    wrappers = [
        ["env", "A=1"],
        ["sh", "-c", '"$@"; true', "sh"],
        ["timeout", "100"],
        [sys.executable, "-c", "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))"],
    ]
    if shutil.which("valgrind") and not SANITIZED:
        wrappers.append(["valgrind", "-q", "--tool=none"])
    for wrapper in wrappers:
        assert lines("-n", 2, *wrapper, RANK, "hello") == job_of(2), wrapper


def test_programs_in_turn_make_a_job_each() -> None:
    assert lines("-n", 3, "sh", "-c", f"{RANK} hello; " * 5) == sorted(job_of(3) * 5)


def test_a_child_of_a_rank_runs_alone() -> None:
    child = {"CHILD": f"{RANK} hello"}
    assert lines("-n", 2, RANK, "child", env=child) == [ALONE] * 2
    assert lines("-n", 2, "timeout", 100, RANK, "child", env=child) == [ALONE] * 2


def test_mpiexec_within_a_job() -> None:
    nested = {"CHILD": f"{MPIEXEC} -n 3 {RANK} hello"}
    assert lines("-n", 2, RANK, "child", env=nested) == sorted(job_of(3) * 2)


def test_copies_that_cannot_meet_are_refused() -> None:
    for text, reason in (
        ("PMI_RANK=0 PMI_SIZE=2 PMI_FD=9", "PMI_FD=9 is not an open socket"),
        ("PMI_PORT=nonsense PMI_ID=0", "not HOST:PORT"),
        ("PMI_RANK=0 PMI_SIZE=2", "Parcell's mpiexec"),
        ("OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=2", "Parcell's mpiexec"),
        ("SLURM_PROCID=0 SLURM_NTASKS=2 SLURM_STEP_NUM_TASKS=2", "--mpi=pmi2"),
    ):
        env = dict(pair.split("=") for pair in text.split())
        done = run(RANK, "hello", env=env, status=MPI_ERROR)
        assert reason in done.stderr and not done.stdout, done
        assert lines("-n", 2, RANK, "hello", env=env) == job_of(2)
    mpiexec("env", "PMI_FD=9", "PMI_SIZE=2", RANK, "hello", status=MPI_ERROR)


def test_one_process_of_another_launcher_runs_alone() -> None:
    for text in (
        "A=1",
        "PMI_RANK=0 PMI_SIZE=1 PMI_FD=9",
        "OMPI_COMM_WORLD_SIZE=1 PMIX_RANK=0",
        "SLURM_JOB_ID=7 SLURM_PROCID=0 SLURM_NTASKS=16",
    ):
        assert run("env", *text.split(), RANK, "hello").stdout == ALONE + "\n"


def test_shared_memory_does_not_take_a_closed_streams_place() -> None:
    command = ("sh", "-c", f"exec {RANK} closed >&- 2>&-")
    run(*command)
    mpiexec(*command)


def test_a_stale_ticket_is_an_error() -> None:
    for ticket in (lines("printenv", "PARCELL_JOB")[0], "nonsense", "1:99999999999"):
        assert (
            "PARCELL_JOB"
            in run(RANK, "hello", env={"PARCELL_JOB": ticket}, status=MPI_ERROR).stderr
        )


def test_another_user_is_refused() -> None:
    """Needs root, and a build that others may read."""
    nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    if os.system(" ".join([*nobody, str(RANK), "hello >/dev/null 2>&1"])) == 0:
        assert "belongs to user 0" in mpiexec(*nobody, RANK, "hello", status=MPI_ERROR).stderr


def test_many_ranks_with_few_descriptors() -> None:
    size = 40 if SANITIZED else 100
    for limit, wrapper in (("-n 32", ""), ("-n 32", "timeout 100"), ("-S -n 32", "")):
        done = run("sh", "-c", f"ulimit {limit}; exec {MPIEXEC} -n {size} {wrapper} {RANK} hello")
        assert sorted(done.stdout.splitlines()) == job_of(size)
    limits = run("sh", "-c", f"ulimit -S -n 32; exec {MPIEXEC} -n 30 sh -c 'ulimit -n'").stdout
    assert limits == "32\n" * 30


run_tests(globals())
