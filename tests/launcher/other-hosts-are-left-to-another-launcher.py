"""mpiexec hands a job over, or says why not. The launchers are mocks that reach no other host."""

import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

from jobs import MPIEXEC, PATIENCE, lines, mpiexec, read_line, run_tests, start

# Notes its arguments and its host file, and starts the last two arguments as each rank.
MOCK = """#!/bin/bash
export PATH=$REAL_PATH
echo "${0##*/} $*" >command
[[ $* =~ /proc/self/fd/[0-9]+ ]] && cat "$BASH_REMATCH" >hosts
for ((rank = 0; rank < ${@: -3:1}; rank++)); do PMI_FD=9 PMI_RANK=$rank "${@: -2}" || exit; done
"""
SH, TRUE = shutil.which("sh"), str(shutil.which("true"))


def installed(*names: str, **more: str) -> dict[str, str]:
    folder = Path("-".join(("bin", *names))).absolute()
    folder.mkdir(exist_ok=True)
    for name in names:
        (folder / name).write_text(MOCK)
        (folder / name).chmod(0o755)
    return {"PATH": str(folder), "REAL_PATH": os.environ["PATH"], **more}


def test_which_launcher_is_chosen() -> None:
    for wanted, env in (
        ("mpiexec.hydra", installed("srun", "prterun", "mpiexec.hydra")),
        ("prterun", installed("srun", "prterun")),
        ("srun", installed("srun")),
        ("srun", installed("srun", "prterun", SLURM_JOB_ID="7")),
        ("prterun", installed("srun", "prterun", SLURM_JOB_ID="7", MPIEXEC_VIA="prterun")),
    ):
        assert lines("-host", "a.invalid", SH, "-c", "echo ran", env=env) == ["ran"]
        assert Path("command").read_text().split()[0] == wanted
    said = mpiexec("-host", "a.invalid", "true", env=installed(), status=2).stderr
    assert '"a.invalid" is not this host' in said and "package mpich" in said


def test_ranks_are_dealt_out_in_blocks() -> None:
    for words, wanted in (
        ("-host a:2,b true", "a:2 b:1"),
        ("-host a,b,a -n 7 true", "a:5 b:2"),
        ("-host a:9,b:9 -n 3 true", "a:3"),
        ("-host a:9,b -ppn 2 true", "a:2 b:2"),
        ("-host a,b --map-by ppr:3:node true", "a:3 b:3"),
        ("-host localhost,b true", f"{socket.gethostname()}:1 b:1"),
        ("-host a,b -n 3 true : true", "a:2 b:2"),
        ("-host a true : -host b,a -n 2 true", "a:1 b:1 a:1"),
    ):
        mpiexec(*words.replace("true", TRUE).split(), env=installed("mpiexec.hydra"))
        assert Path("hosts").read_text().split() == wanted.split(), words


def test_the_plan_arrives_and_no_launcher_sees_it() -> None:
    Path("a b").mkdir()
    text = "$(touch oops); 'x' \"y\" %r \\" + "z" * 9000
    script = 'printf "%s\\n" "$PMI_RANK $MPI_LOCALRANKID ${PWD##*/} $A $B $PARCELL_CHECK $1"'
    for name in ("srun", "prterun", "mpiexec.hydra"):
        assert lines(
            *("--check", "--via-arg", "--extra", "-host", "a,b:2", "-wdir", "a b"),
            *("-env", "A", text, SH, "-c", script, ":", "-n", 2),
            *("-envlist", "A", "-wdir", "/tmp", SH, "-c", script, "sh", text),
            env=installed(name, A="old", B="kept"),
        ) == [f"0 0 a b {text} kept 1 ", f"1 0 tmp old  1 {text}", f"2 1 tmp old  1 {text}"]
        assert (
            "--extra" in Path("command").read_text() and "oops" not in Path("command").read_text()
        )


def test_what_cannot_be_carried_is_refused() -> None:
    for words in ("--profile", "--trace t", "--grace 9", "--stdin 1", "-outfile-pattern all"):
        done = mpiexec(
            *words.split(), "-host", "a,b", "true", env=installed("mpiexec.hydra"), status=2
        )
        assert (words.split()[0] if words[1] == "-" else "%r") in done.stderr, done
    done = mpiexec("-host", "a", "./absent", env=installed("srun"), status=127)
    assert f"on host {socket.gethostname()}: cannot run ./absent" in done.stderr


def test_sigquit_does_not_end_a_job_with_a_timeout() -> None:
    job = start(
        *(MPIEXEC, "--timeout", PATIENCE, "-host", "a", SH, "-c", "echo up; read x; echo $x"),
        env={**os.environ, **installed("srun")},
        stdin=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert read_line(job) == "up"
    job.send_signal(signal.SIGQUIT)
    assert b"on" in job.communicate(b"on\n", PATIENCE)[0].splitlines() and job.returncode == 0


def test_an_allocation_alone_changes_nothing() -> None:
    size = len(os.sched_getaffinity(0)) + 1
    env = installed("srun", SLURM_JOB_ID="7", SLURM_JOB_NUM_NODES="4")
    done = mpiexec("-n", size, SH, "-c", "echo $MPI_LOCALNRANKS", env=env)
    assert done.stdout.split() == [str(size)] * size and "--via srun" in done.stderr


run_tests(globals())
