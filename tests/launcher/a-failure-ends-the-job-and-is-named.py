"""The exit status and the report tell which rank failed and how, and no process stays behind."""

import os
import signal
import subprocess
from pathlib import Path

from jobs import (
    HELPERS,
    MPIEXEC,
    PATIENCE,
    eventually,
    is_running,
    mpiexec,
    read_line,
    run,
    run_tests,
    start,
)

RANK = HELPERS / "rank"


def test_each_way_to_fail() -> None:
    for words, status, wanted in (
        ("signal 2 11", 139, "rank 2 was killed by signal 11 (Segmentation fault"),
        ("signal 1 9", 137, "rank 1 was killed by signal 9"),
        ("exit 2 0", 1, "rank 2 exited with status 0 without calling MPI_Finalize"),
        ("exit 0 5", 5, "rank 0 exited with status 5 without calling MPI_Finalize"),
        ("abort 1 7", 7, "rank 1"),
        ("abort 1 0", 0, "rank 1"),
        ("abort 1 256", 1, "rank 1"),
    ):
        done = mpiexec("-n", 3, RANK, *words.split(), status=status)
        assert wanted in done.stderr and done.stderr.count("\n") == 1, done


def test_unflushed_lines_survive_a_crash() -> None:
    assert mpiexec("-n", 3, RANK, "signal", 1, 6, status=134).stdout.count("last words") == 3


def test_a_wrapper_cannot_hide_a_failure() -> None:
    for rest in ("true", "sleep 1000", f"{RANK} hello"):
        done = mpiexec("-n", 2, "sh", "-c", f"{RANK} exit 1 0; {rest}", status=1)
        assert "rank 1" in done.stderr and "MPI_Finalize" in done.stderr, done
    mpiexec("-n", 2, "sh", "-c", f"{RANK} abort 1 7; sleep 1000", status=7)


def test_leaving_before_init_fails_only_an_mpi_job() -> None:
    for absent in ("true", "sleep 0.1"):
        done = mpiexec(RANK, "hello", ":", *absent.split(), status=1)
        assert "rank 1 exited with status 0 without calling MPI_Init" in done.stderr
    mpiexec("true", ":", "sh", "-c", f"sleep 0.1; {RANK} hello", status=1)
    mpiexec(RANK, "hello", ":", "sh", "-c", f"{RANK} hello; {RANK} hello", status=1)
    assert mpiexec("true", ":", "sh", "-c", "sleep 0.2; echo late").stdout == "late\n"
    assert (
        "rank 1 exited with status 3"
        in mpiexec("sleep", 1000, ":", "sh", "-c", "exit 3", status=3).stderr
    )


def test_others_finish_after_a_failure_past_finalize() -> None:
    done = mpiexec("-n", 3, RANK, "late", 1, 4, status=4)
    assert done.stdout == "finished\n" * 2 and "rank 1 exited with status 4." in done.stderr


def test_a_timeout() -> None:
    assert (
        "timeout of 1 s" in mpiexec("sleep", 1000, env={"MPIEXEC_TIMEOUT": "1"}, status=124).stderr
    )
    mpiexec("--timeout", 1000, "true")


def ready(job: subprocess.Popen[bytes], count: int) -> list[int]:
    return [int(read_line(job).split()[1]) for _ in range(count)]


def all_end(pids: list[int]) -> None:
    eventually(lambda: not any(map(is_running, pids)))


def test_nothing_outlives_mpiexec() -> None:
    script = f"setsid sh -c 'echo ready $$; exec sleep 1000' & {RANK} hang; true"
    for number, status in ((signal.SIGKILL, -9), (signal.SIGTERM, 143), (signal.SIGHUP, 129)):
        job = start(MPIEXEC, "--grace", 0, "-n", 2, "sh", "-c", script)
        pids = ready(job, 4)
        job.send_signal(number)
        assert job.wait(PATIENCE) == status
        all_end(pids)


def test_ranks_die_with_the_supervisor() -> None:
    job = start(
        MPIEXEC,
        "sh",
        "-c",
        f"echo ready $PPID; exec {RANK} hang",
        ":",
        "sh",
        "-c",
        f"{RANK} hang; true",
    )
    pids = ready(job, 3)
    (supervisor,) = (
        pid for pid in pids if Path(f"/proc/{pid}/comm").read_text() == "parcell-job\n"
    )
    os.kill(supervisor, signal.SIGKILL)
    assert job.wait(PATIENCE) == 137
    all_end(pids)


def test_a_finished_job_leaves_nothing_running() -> None:
    assert not is_running(int(mpiexec("sh", "-c", "sleep 1000 & echo $!").stdout))


def test_signals_reach_the_ranks() -> None:
    script = "trap 'echo user' USR1; trap 'echo saved; exit 0' TERM; echo ready 0; "
    script += "while :; do sleep 0.01; done"
    job = start(MPIEXEC, "--grace", PATIENCE, "-n", 2, "sh", "-c", script)
    ready(job, 2)
    for number, reply in ((signal.SIGUSR1, "user"), (signal.SIGTERM, "saved")):
        job.send_signal(number)
        assert read_line(job) == read_line(job) == reply
    assert job.wait(PATIENCE) == 0


def test_sigquit_reports_and_lets_the_job_go_on() -> None:
    script = "echo ready 0; cat"
    options = {"stdin": subprocess.PIPE, "stderr": subprocess.STDOUT, "start_new_session": True}
    job = start(MPIEXEC, "sh", "-c", script, **options)
    ready(job, 1)
    os.killpg(job.pid, signal.SIGQUIT)
    assert "what the ranks are doing" in read_line(job)
    assert job.communicate(b"alive", PATIENCE)[0].endswith(b"alive") and job.returncode == 0


def test_a_second_interrupt_ends_ranks_that_ignore_the_first() -> None:
    job = start(
        *(MPIEXEC, "--grace", 1000, "sh", "-c", "trap '' INT; echo ready $$; exec sleep 1000"),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    pids = ready(job, 1)

    def interrupt() -> bool:
        job.send_signal(signal.SIGINT)
        return job.poll() is not None

    eventually(interrupt)
    assert job.returncode == 130
    all_end(pids)


def test_ignored_signals_stay_harmless() -> None:
    job = start(
        "nohup", MPIEXEC, "--grace", 0, "sh", "-c", "echo ready 0; cat", stdin=subprocess.PIPE
    )
    ready(job, 1)
    job.send_signal(signal.SIGHUP)
    assert job.communicate(b"alive", PATIENCE)[0] == b"alive" and job.returncode == 0
    run(
        MPIEXEC, "false", status=1, preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    )


run_tests(globals())
