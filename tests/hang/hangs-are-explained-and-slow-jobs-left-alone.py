"""Each deadlock ends with a report that says who waits for what; nothing else is ended."""

import os
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

MPIEXEC = Path(os.environ["BUILD"], "bin/mpiexec")
HANGS = Path(os.environ["HELPERS"], "hangs")
SOURCE = Path(os.environ["SOURCE"], "tests/hang/hangs.c").read_text()
LINE = SOURCE[: SOURCE.index("/* receive */")].count("\n") + 1

DEADLOCKS = {
    (0, "ring"): ["rank 0: in MPI_Recv on MPI_COMM_WORLD", "cycle: rank 0 waits for itself"],
    (2, "ring"): [
        f"rank 1: in MPI_Recv on MPI_COMM_WORLD at hangs.c:{LINE}\n"
        "      waiting for a message from rank 0 with tag 0",
        "cycle: rank 0 waits for rank 1, which waits for rank 0",
    ],
    (40, "ring"): ["ranks 0-39: in MPI_Recv", "the rank 1 below it", "through 34 others"],
    (2, "wrong_tag"): [
        "rank 0: in MPI_Finalize",
        "near miss: rank 0 sent tag 7; rank 1 waits for tag 8",
    ],
    (2, "wrong_comm"): ["MPI_Probe", "tag 7 on halo?%s; rank 1 waits for it on MPI_COMM_WORLD"],
    (2, "both_send"): ["rank 0: in MPI_Wait", "waiting to send to rank 1 with tag 3", "cycle"],
    (6, "skipped_collective"): [
        "ranks 0-1, 3-5: in MPI_Allreduce",
        "waiting for rank 2 to make the same call",
        "cycle: rank 0 waits for rank 2, which waits for rank 0",
    ],
    (2, "held_lock"): ["rank 1: in MPI_Win_", "lock on counters"],
    (2, "lone_file_call"): ["rank 0: in MPI_File_close on file"],
    (2, "threads_all_wait"): ["in another thread", "MPI_Probe", "MPI_Recv", "tag 5"],
}
SLOW = [(3, "late_rank"), (2, "threads_one_works"), (1, "threads_one_is_slow_to_wake")]


def run(ranks, case, *flags):
    launcher = [MPIEXEC, *flags, "-n", str(ranks)] if ranks else []
    return subprocess.run([*launcher, HANGS, case], capture_output=True, text=True, timeout=100)


def deadlock_is_explained(job):
    ended = run(*job)
    assert ended.returncode == 1 and ended.stderr.count("deadlock") == 1, ended
    assert len(ended.stderr.splitlines()) <= 12 and "pending" not in ended.stderr, ended.stderr
    for words in DEADLOCKS[job]:
        assert words in ended.stderr, f"{job} lacks '{words}':\n{ended.stderr}"


def slow_job_is_left_alone(job):
    ended = run(*job)
    assert (ended.returncode, ended.stderr) == (0, ""), ended


def check_polling_report(text):
    assert re.search(r"rank 0: in MPI_Test .*\n *waiting for .* rank 1 with tag 4", text), text
    assert "rank 1: not waiting in MPI" in text and "deadlock" not in text, text


def quit_reports_and_the_job_goes_on():
    job = subprocess.Popen(
        [MPIEXEC, "-n", "2", HANGS, "endless_polling"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGQUIT, signal.SIG_DFL),
    )
    assert job.stdout.readline() == "polling\n"
    os.killpg(job.pid, signal.SIGQUIT)
    report = "".join(job.stderr.readline() for _ in range(4))
    Path("go-on").touch()
    assert job.wait(timeout=100) == 0
    check_polling_report(report.replace("has not started MPI", "not waiting in MPI"))


with ThreadPoolExecutor(4) as pool:
    timed_out = pool.submit(run, 2, "endless_polling", "--timeout", "2")
    list(pool.map(slow_job_is_left_alone, SLOW))
    list(pool.map(deadlock_is_explained, DEADLOCKS))
assert timed_out.result().returncode == 124
check_polling_report(timed_out.result().stderr)
quit_reports_and_the_job_goes_on()
