"""Times a job's work, and prints the line that apps.py reads."""

# mypy: disable-error-code=import-not-found

import time
from collections.abc import Callable

from mpi4py import MPI

WORLD = MPI.COMM_WORLD


def timed(work: Callable[[], None]) -> float:
    WORLD.Barrier()
    start = time.perf_counter()
    work()
    WORLD.Barrier()
    return time.perf_counter() - start


def report(seconds: float, right: bool) -> None:
    if not WORLD.allreduce(bool(right), MPI.LAND):
        raise SystemExit("wrong result")
    if WORLD.rank == 0:
        print("done", WORLD.size, seconds, MPI.Get_library_version().splitlines()[0], flush=True)
