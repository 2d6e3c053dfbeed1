"""Output keeps its lines and its bytes, whoever reads it, and input reaches one rank."""

import os
import pty
import random
import signal
import subprocess
import sys
from pathlib import Path

from jobs import (
    MPIEXEC,
    PATIENCE,
    eventually,
    is_running,
    lines,
    mpiexec,
    read_line,
    run,
    run_tests,
    start,
)

# Writes lines of random lengths, cut into pieces at random places.
WRITER = """
import os, random, sys
rank = int(os.environ["PMI_RANK"])
random.seed(rank)
lengths = enumerate(eval(sys.argv[1]))
text = b"".join(b"%d %d %s\\n" % (rank, i, b"%c" % (97 + rank) * n) for i, n in lengths)
at = 0
while at < len(text):
    at += os.write(1, text[at : at + random.choice([1, 30, 5000, 200000])])
"""


def test_lines_stay_whole_and_in_order() -> None:
    lengths = random.Random(1).choices([0, 5, 80, 5000], k=500) + [3_000_000, 7, 70_000]
    for flags in ([], ["-l"]):
        got = mpiexec(
            *flags, "-n", 4, sys.executable, "-S", "-c", WRITER, lengths
        ).stdout.splitlines()
        assert len(got) == 4 * len(lengths)
        for rank in range(4):
            head = f"[{rank}] {rank} " if flags else f"{rank} "
            wanted = [f"{head}{i} {chr(97 + rank) * n}" for i, n in enumerate(lengths)]
            assert [line for line in got if line.startswith(head)] == wanted


def test_binary_data_passes_unchanged() -> None:
    data = random.Random(2).randbytes(3_000_000)
    job = start(MPIEXEC, "-n", 3, "cat", stdin=subprocess.PIPE)
    assert job.communicate(data, PATIENCE)[0] == data
    assert mpiexec("-n", 3, "printf", "a").stdout == "aaa"


def test_a_prompt_appears_and_does_not_hold_others_for_ever() -> None:
    ask = ("sh", "-c", 'printf "name? "; read name; echo "hello $name"')
    other = ("sh", "-c", "until [ -e go ]; do sleep 0.01; done; echo meanwhile")
    job = start(MPIEXEC, "-l", *ask, ":", *other, stdin=subprocess.PIPE)
    assert job.stdout and job.stdout.read(10) == b"[0] name? "
    Path("go").touch()
    assert [read_line(job), read_line(job)] == ["", "[1] meanwhile"]
    assert job.communicate(b"you\n", PATIENCE)[0] == b"[0] hello you\n"


def test_labels_and_files() -> None:
    both = ("sh", "-c", "echo out; echo err >&2; echo more")
    done = mpiexec("--tag-output", "true", ":", *both)
    assert (done.stdout, done.stderr) == (
        "[1,1]<stdout>:out\n[1,1]<stdout>:more\n",
        "[1,1]<stderr>:err\n",
    )
    assert run("sh", "-c", '"$@" 2>&1', "sh", MPIEXEC, *both).stdout == "out\nerr\nmore\n"
    for _ in range(2):
        done = mpiexec("-n", 2, "-outfile-pattern", "out.%r", "-errfile-pattern", "err", *both)
        assert done.stdout == done.stderr == ""
        assert Path("out.0").read_text() == Path("out.1").read_text() == "out\nmore\n"
        assert Path("err").read_text() == "err\nerr\n"
    mpiexec("-n", 40, "-outfile-pattern", "all%%r", "echo")
    assert Path("all%r").read_text() == "\n" * 40


def test_input_goes_to_one_rank() -> None:
    assert lines("-l", "-n", 3, "cat", input="x\n") == ["[0] x"]
    assert lines("-l", "--stdin", 2, "-n", 3, "cat", input="x\n") == ["[2] x"]
    assert lines("--stdin", "none", "cat", input="x\n") == []
    assert run("sh", "-c", f"{MPIEXEC} true; cat", input="unread").stdout == "unread"


def test_a_closed_reader_ends_the_job_quietly() -> None:
    job = start(MPIEXEC, "-n", 2, "yes", stderr=subprocess.PIPE)
    assert read_line(job) == "y" and job.stdout and job.stderr
    job.stdout.close()
    assert job.wait(PATIENCE) == 141 and job.stderr.read() == b""


def test_a_stalled_reader_does_not_stop_signals() -> None:
    job = start(MPIEXEC, "--grace", 0, "sh", "-c", "echo $$; exec yes")
    pid = int(read_line(job))
    eventually(lambda: "(yes) S" in Path(f"/proc/{pid}/stat").read_text())
    job.send_signal(signal.SIGTERM)
    assert job.wait(PATIENCE) == 143 and not is_running(pid)


def test_lost_output_is_a_failure() -> None:
    assert "No space left" in run("sh", "-c", f"{MPIEXEC} echo x >/dev/full", status=1).stderr


def test_closed_standard_streams() -> None:
    run("sh", "-c", f"{MPIEXEC} -n 2 sh -c 'cat; echo a; echo b >&2; echo c >>done' <&- >&- 2>&-")
    assert Path("done").read_text() == "c\nc\n"


def test_a_terminal() -> None:
    """A job in the background is not stopped; one in the foreground reads and gets Ctrl-C."""
    rank = "test -t 0 && read x && echo got-$x; exec sleep 1000"
    script = (
        f"set -m; {MPIEXEC} -n 2 true & wait $! && set +m && exec {MPIEXEC} -n 2 sh -c '{rank}'"
    )
    pid, terminal = pty.fork()
    if not pid:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.execvp("bash", ["bash", "-c", script])
    os.write(terminal, b"it\n")
    seen = b""
    while b"got-it" not in seen:
        seen += os.read(terminal, 1000)
    os.write(terminal, b"\x03")
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 130


run_tests(globals())
