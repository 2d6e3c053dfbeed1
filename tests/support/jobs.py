"""For tests that run mpiexec."""

from __future__ import annotations

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

BIN = Path(os.environ["BUILD"], "bin")
HELPERS = Path(os.environ["HELPERS"])
MPIEXEC = str(BIN / "mpiexec")
PATIENCE = 60
MPI_ERROR = 1000  # in place of a status: that of any fatal error, which is its class


def run(*command: object, status: int = 0, **options: Any) -> subprocess.CompletedProcess[str]:
    """Runs a command to its end, which must have this status. `env` adds to the environment."""
    env = {**os.environ, **options.pop("env", {})}
    done = subprocess.run(
        [str(word) for word in command],
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
        env=env,
        **options,
    )
    wanted = range(1, 100) if status == MPI_ERROR else [status]
    assert done.returncode in wanted, f"{done}, and the status should be {status}"
    return done


def mpiexec(*words: object, **options: Any) -> subprocess.CompletedProcess[str]:
    return run(MPIEXEC, *words, **options)


def lines(*words: object, **options: Any) -> list[str]:
    """The job's lines of output, sorted."""
    return sorted(mpiexec(*words, **options).stdout.splitlines())


def start(*command: object, **options: Any) -> subprocess.Popen[bytes]:
    return subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, **options)


def read_line(process: subprocess.Popen[bytes]) -> str:
    assert process.stdout
    return process.stdout.readline().decode().rstrip("\n")


def eventually(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def is_running(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except OSError:
        return False


def run_tests(names: dict[str, Any]) -> None:
    """Calls each function whose name starts with test_."""
    for name, test in list(names.items()):
        if name.startswith("test_"):
            print(name, flush=True)
            test()
