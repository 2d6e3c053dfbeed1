"""One check, on the first host of with-hosts: scenes.py SCENE LAUNCHER [TEST RANKS]."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import jobs
from jobs import BIN, HELPERS, PATIENCE, eventually, lines, mpiexec, run

GUEST = HELPERS / "guest"
SOURCE = Path(os.environ["SOURCE"])
HOSTS = "host1:2,host2:2,host3:2"
SPREAD = [f"{rank} host{rank // 2 + 1} 2" for rank in range(6)]

# Each starts two ranks on each host.
LAUNCH = {
    "hydra": f"mpiexec.hydra -hosts {HOSTS} -n 6".split(),
    "prrte": f"prterun --host {HOSTS} --bind-to none -n 6".split(),
    "pmi2": ["srun", "--mpi=pmi2", "-N", "3", "--ntasks-per-node=2"],
    "pmix": ["srun", "--mpi=pmix", "-N", "3", "--ntasks-per-node=2"],
}

# What docs/clusters.md promises, in seconds.
AFTER_A_KILL = 5
NET_TIMEOUT = 3
AFTER_A_CUT = NET_TIMEOUT + 7


def run_example(*launch: str) -> None:
    if not Path("heat").exists():
        run(BIN / "mpicc", "-O2", SOURCE / "examples/heat.c", "-o", "heat")
    assert run(*launch, "./heat").stdout


def nothing_is_left() -> bool:
    time.sleep(0.1)
    states = run("ps", "-e", "-o", "state=,comm=").stdout
    return not re.search(r"^[^Z] +(guest|parcell-job)$", states, re.MULTILINE)


def start(launcher: str) -> None:
    run_example(*LAUNCH[launcher])
    said = run(*LAUNCH[launcher], GUEST, "thorough").stdout
    assert sorted(said.splitlines()) == [f"{line} 0" for line in SPREAD], said
    # Slurm kills the other ranks, and reports that.
    done = subprocess.run(
        [*LAUNCH[launcher], GUEST, "abort"], capture_output=True, timeout=PATIENCE, check=False
    )
    assert done.returncode in ((7, 137) if launcher.startswith("pmi") else (7,)), done
    assert b"rank 3: MPI_Abort" in done.stderr, done
    eventually(nothing_is_left)


def one_node(_: str) -> None:
    for protocol in ("pmi2", "pmix"):
        run_example("srun", f"--mpi={protocol}", "-n", "4")
    assert (
        "--mpi=pmi2" in run("srun", "--mpi=none", "-n", 2, "./heat", status=jobs.MPI_ERROR).stderr
    )


def namesakes(launcher: str) -> None:
    """Network namespaces are hosts, even under one name; and ranks may be dealt round them."""
    for host in ("host2", "host3"):
        run("on-host", host, "hostname host1")
    said = run(*LAUNCH[launcher][:2], os.environ["HOSTS"], "-n", 6, GUEST, "where").stdout
    assert sorted(said.splitlines()) == [f"{rank} host1 2 0" for rank in range(6)], said


def hand_over(launcher: str) -> None:
    via = LAUNCH[launcher][0]
    said = lines(
        "--via", via, "-host", HOSTS, "-n", 3, GUEST, "where", ":", "-n", 3, GUEST, "where"
    )
    assert said == [f"{line} {rank // 3}" for rank, line in enumerate(SPREAD)], said
    text = "$(false) 'a' \"b\" : \\"
    said = lines(
        "--via",
        via,
        "-host",
        "host3",
        "-env",
        "A",
        text,
        "printenv",
        "A",
        "B",
        env={"B": "inherited"},
    )
    assert said == [text, "inherited"], said


def hang(launcher: str) -> None:
    said = mpiexec("--timeout", 2, "-host", "host1,host2", GUEST, "deadlock", status=124).stderr
    for rank in (0, 1):
        assert f"on host host{rank + 1}" in said and f"rank {rank}: in MPI_Recv" in said, said
    said = run(LAUNCH[launcher][0], "-n", 2, GUEST, "deadlock", status=1).stderr
    assert "cycle: rank 0 waits for rank 1" in said, said
    eventually(nothing_is_left)


def talking_job(*launch: str) -> tuple[subprocess.Popen[bytes], dict[int, int]]:
    """Gives the pid of each rank too."""
    with Path("errors").open("w") as errors:
        job = jobs.start(*launch, GUEST, "talk", stderr=errors)
    pairs = [jobs.read_line(job).split() for _ in range(6)]
    return job, {int(rank): int(pid) for rank, pid in pairs}


def await_end(job: subprocess.Popen[bytes], seconds: int, launcher_too: bool) -> str:
    begin = time.monotonic()
    eventually(nothing_is_left)
    if launcher_too:
        assert job.wait(PATIENCE)
    took = time.monotonic() - begin
    print(f"  it ended after {took:.1f} s")
    job.kill()
    said = Path("errors").read_text()
    assert took < seconds, said
    return said


def kill(launcher: str) -> None:
    job, pids = talking_job(*LAUNCH[launcher])
    os.kill(pids[3], signal.SIGKILL)
    said = await_end(job, AFTER_A_KILL, True)
    named = re.findall(r"rank \d+ on host \w+", said)
    assert named and named[0] == "rank 3 on host host2", said


def cut(launcher: str) -> None:
    """srun and prterun themselves go on waiting for the daemon that they cannot reach."""
    job, _ = talking_job(*LAUNCH[launcher], "env", f"PARCELL_NET_TIMEOUT={NET_TIMEOUT}")
    run("cut-link", "host3")
    said = await_end(job, AFTER_A_CUT, launcher == "hydra")
    assert re.search(r"lost rank [45] on host host3", said), said


def test(launcher: str, name: str, ranks: str) -> None:
    """Two ranks to a host; or one, if there are no more ranks than hosts."""
    jobs.PATIENCE = 240
    hosts = HOSTS if int(ranks) > 3 else os.environ["HOSTS"]
    launch = [hosts if word == HOSTS else word for word in LAUNCH[launcher][:-1]]
    run(*launch, ranks, Path(os.environ["BUILD"], "tests", name))


globals()[sys.argv[1]](*sys.argv[2:])
