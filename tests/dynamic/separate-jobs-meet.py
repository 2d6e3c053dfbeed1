"""Jobs connect however they were started, and share their fate only while connected."""

import socket
import subprocess
import uuid

from jobs import HELPERS, MPI_ERROR, MPIEXEC, PATIENCE, mpiexec, read_line, run, run_tests, start

PEER = HELPERS / "peer"


def launch(ranks: int) -> list[object]:
    """No ranks means no launcher."""
    return [MPIEXEC, "-n", ranks, PEER] if ranks else [PEER]


def meet(servers: int, clients: int, endings: str, statuses: tuple[int, int]) -> str:
    service, (first, second) = uuid.uuid4(), endings.split()
    server = start(
        *launch(servers), "server", service, clients or 1, first, stderr=subprocess.STDOUT
    )
    assert read_line(server) == "listening"
    run(*launch(clients), "client", service, servers or 1, second, status=statuses[1])
    said = server.communicate(timeout=PATIENCE)[0].decode()
    assert server.returncode == statuses[0], said
    assert "has published" in run(PEER, "client", service, 1, "part", status=MPI_ERROR).stderr
    return said


def test_connect_and_accept() -> None:
    for servers, clients in ((2, 3), (0, 2), (2, 0), (0, 0)):
        meet(servers, clients, "part part", (0, 0))
    meet(2, 2, "stay stay", (0, 0))


def test_a_failure_spreads_only_to_connected_jobs() -> None:
    for ranks in (0, 2):
        assert "connected to this one has failed" in meet(ranks, ranks, "wait crash", (1, 3))
    assert meet(2, 2, "part-linger part-crash", (0, 3)) == "lingered\n" * 2


def join(*prefix: str) -> bytes:
    ends = socket.socketpair()
    jobs = [
        start(*before, PEER, "join", end.fileno(), 1, "part", pass_fds=[end.fileno()])
        for end, before in zip(ends, (prefix, ()))
    ]
    said = b"".join(job.communicate(timeout=PATIENCE)[0] for job in jobs)
    assert [job.returncode for job in jobs] == [0, 0]
    return said


def test_join() -> None:
    assert join() == join(MPIEXEC) == b""
    if subprocess.call(["unshare", "-n", "true"], stderr=subprocess.DEVNULL) == 0:
        assert join("unshare", "-n") == b"unreachable\n" * 2


def test_join_with_a_stranger_is_an_error() -> None:
    ours, theirs = socket.socketpair()
    ours.send(b"GET / HTTP/1.0\r\n\r\n")
    done = run(
        PEER, "join", theirs.fileno(), 1, "part", pass_fds=[theirs.fileno()], status=MPI_ERROR
    )
    assert "not from Parcell" in done.stderr


def test_children_may_outlive_their_parent() -> None:
    for ranks in (0, 1):
        assert run(*launch(ranks), "spawn", "part-linger", 2, "part").stdout == "lingered\n" * 2


def test_parents_and_children_fail_together() -> None:
    done = mpiexec(PEER, "spawn", "crash", 2, "wait", status=3)
    assert "of spawn 1 exited with status 3" in done.stderr
    assert "of spawn 1" in run(PEER, "spawn", "crash", 2, "wait", status=-9).stderr
    for ranks in (0, 1):
        assert "MPI_Finalize" in run(*launch(ranks), "spawn", "wait", 2, "crash", status=3).stderr


run_tests(globals())
