"""Ranks join a job through PMI, and survive a manager that misbehaves.

The manager here is a mock. tests/hosts/run has the real ones.
"""

from __future__ import annotations

import contextlib
import os
import socket
import subprocess
import sys
import threading

from jobs import BIN, HELPERS, MPI_ERROR, PATIENCE, run, run_tests

RANK = HELPERS / "rank"


class Job:
    """Runs the ranks to their end. `answers` replaces the answers to some commands."""

    def __init__(
        self,
        size: int,
        *command: object,
        env: dict[str, str] | None = None,
        answers: dict[str, str] | None = None,
        by_port: bool = False,
    ) -> None:
        self.size, self.answers = size, answers or {}
        self.store: dict[str, str] = {}
        self.heard: list[str] = []
        self.barrier = threading.Barrier(size)
        self.servers: list[threading.Thread] = []
        words = [str(word) for word in command]
        ranks = [self.start(rank, words, env or {}, by_port) for rank in range(size)]
        said = [rank.communicate(timeout=PATIENCE) for rank in ranks]
        for server in self.servers:
            server.join(PATIENCE)
        self.lines = sorted("".join(out for out, _ in said).splitlines())
        self.errors = "".join(errors for _, errors in said)
        self.statuses = [rank.returncode for rank in ranks]

    def start(
        self, rank: int, words: list[str], env: dict[str, str], by_port: bool
    ) -> subprocess.Popen[str]:
        if by_port:
            ours = socket.create_server(("127.0.0.1", 0))
            own = {"PMI_PORT": f"localhost:{ours.getsockname()[1]}", "PMI_ID": str(rank)}
        else:
            ours, theirs = socket.socketpair()
            own = {"PMI_FD": str(theirs.fileno()), "PMI_RANK": str(rank)}
            own["PMI_SIZE"] = str(self.size)
        self.servers.append(
            threading.Thread(target=self.serve, args=(ours, rank, by_port), daemon=True)
        )
        self.servers[-1].start()
        return subprocess.Popen(
            words,
            env={**os.environ, **env, **own},
            pass_fds=[] if by_port else [theirs.fileno()],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def serve(self, ours: socket.socket, rank: int, by_port: bool) -> None:
        channel = ours.accept()[0] if by_port else ours
        with channel, contextlib.suppress(ConnectionError):
            for line in channel.makefile():
                assert len(line) < 1024
                self.heard.append(line.strip())
                fields = dict(field.split("=", 1) for field in line.split())
                answer = self.answers.get(fields["cmd"], self.answer(rank, fields))
                if answer == "hang up":
                    return
                channel.sendall(answer.encode())

    def answer(self, rank: int, fields: dict[str, str]) -> str:
        command = fields["cmd"]
        if command == "put":
            assert fields["key"] not in self.store and len(fields["key"]) < 64
            self.store[fields["key"]] = fields["value"]
        if command == "barrier_in":
            self.barrier.wait(PATIENCE)
        return {
            "initack": f"cmd=initack\ncmd=set size={self.size}\n"
            f"cmd=set rank={rank}\ncmd=set debug=0\n",
            "init": "cmd=response_to_init rc=0 pmi_version=1 pmi_subversion=1\n",
            "get_my_kvsname": "cmd=my_kvsname kvsname=mock\n",
            "get_appnum": f"cmd=appnum appnum={rank % 2}\n",
            "get_universe_size": "cmd=universe_size size=-1\n",
            "put": "cmd=put_result rc=0 msg=all is well\n",
            "barrier_in": "cmd=barrier_out\n",
            "get": f"cmd=get_result rc=0 value={self.store.get(fields.get('key', ''))}\n",
            "finalize": "cmd=finalize_ack\n",
            "abort": "",
        }[command]


def test_by_descriptor_and_by_port() -> None:
    for by_port in (False, True):
        job = Job(3, RANK, "hello", env={"PARCELL_EAGER_LIMT": "9K"}, by_port=by_port)
        assert job.lines == [f"{rank} of 3, program {rank % 2}" for rank in range(3)], job.errors
        assert job.statuses == [0] * 3 and job.heard.count("cmd=finalize") == 3, job.heard
        assert job.errors.count("PARCELL_EAGER_LIMT") == 1, job.errors


def test_a_child_of_a_rank_runs_alone() -> None:
    for by_port in (False, True):
        job = Job(2, RANK, "child", env={"CHILD": f"{RANK} hello"}, by_port=by_port)
        assert job.lines == ["0 of 1, program 0"] * 2, job.errors


def test_so_does_one_in_a_new_session() -> None:
    with_a_socket_at_that_number = f"""if True:
        import os, socket, subprocess
        number = int(os.environ["FIRST"])
        ours, theirs = socket.socketpair()
        ours.shutdown(socket.SHUT_WR)
        os.dup2(ours.fileno(), number + 100)
        os.dup2(theirs.fileno(), number)
        subprocess.run(["{RANK}", "hello"], pass_fds=[number], start_new_session=True, check=True)
    """
    for child in (
        f"setsid -w setsid -w {RANK} hello",
        f'exec {sys.executable} -c "$SCRIPT"',
        f"exec env PMI_FD=$FIRST setsid {RANK} hello",  # as from a copy of the environment
    ):
        env = {"CHILD": child, "SCRIPT": with_a_socket_at_that_number}
        job = Job(2, "sh", "-c", f"FIRST=$PMI_FD exec {RANK} child", env=env)
        assert job.lines == ["0 of 1, program 0"] * 2, (child, job.errors)


def test_one_host_needs_no_other_library() -> None:
    env = {"CHILD": "grep -cE 'libfabric|libpmix' /proc/$PPID/maps; true"}
    env["PARCELL_TRANSPORT"] = "auto"
    assert Job(2, RANK, "child", env=env).lines == ["0", "0"]


def test_failures_end_the_job_though_the_manager_does_nothing() -> None:
    job = Job(2, RANK, "abort", 1, 7)
    assert job.statuses[1] == 7 and job.statuses[0] and "cmd=abort exitcode=7" in job.heard
    job = Job(2, RANK, "signal", 0, 9)
    assert f"rank 0 on host {socket.gethostname()} ended" in job.errors, job.errors
    assert all(job.statuses) and "cmd=finalize" not in job.heard


def test_bad_answers_are_errors() -> None:
    for command, answer, reason in (
        ("init", "hang up", "it has hung up"),
        ("init", "cmd=response_to_init rc=-1 msg=too_old\n", "too_old"),
        ("get_my_kvsname", f"cmd=my_kvsname kvsname={'n' * 300}\n", "at most 256"),
        ("get_appnum", "cmd=appnum appnum=many\n", "appnum=many"),
        ("put", "cmd=barrier_out\n", "in place of put_result"),
        ("put", "x" * 5000, "more than 2048 bytes"),
        ("get", "cmd=get_result rc=0 value=00\n", "not from this version"),
        ("initack", "cmd=initack\ncmd=set size=1\ncmd=set rank=4\ncmd=set debug=0\n", "4 of 1"),
    ):
        job = Job(1, RANK, "hello", answers={command: answer}, by_port=True)
        assert reason in job.errors and 0 < job.statuses[0] < 100, (reason, job.errors)


def test_a_static_program_cannot_use_pmix() -> None:
    if os.environ.get("SANITIZE"):
        return
    source = "#include <mpi.h>\nint main(void) { return MPI_Init(0, 0) || MPI_Finalize(); }"
    run("sh", "-c", f"cat >static.c && {BIN}/mpicc -static static.c -o static", input=source)
    assert "-static" in run("./static", env={"PMIX_RANK": "1"}, status=MPI_ERROR).stderr
    assert Job(2, "./static", env={"PARCELL_TRANSPORT": "auto"}).statuses == [0, 0]


run_tests(globals())
