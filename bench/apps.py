#!/usr/bin/env python3
"""Times PETSc, FFTW and h5py jobs on Parcell, MPICH and Intel MPI, in one run.

The same binaries, conda-forge's builds for MPICH, run on each library. Every job checks its result.
A cell is the best and the worst of the rounds, in seconds: of the work alone, and of the whole job
with its start-up and checks. "lead" is the faster peer's best time over Parcell's.
"""

from __future__ import annotations

import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import tables
from libraries import (
    HERE,
    OURS,
    Library,
    add_names,
    home_of,
    install,
    note,
    on_one_host,
    parser_for,
)
from turns import lead_of

WAYS = ["mpich", "intel"]
PATIENCE = 30  # seconds; a peer that needs more shows "-", and gets no further turn
ENVIRONMENTS = {
    "with-petsc": "python=3.12 mpich mpi4py=4.1.2 petsc=3.25.6=real* petsc4py=3.25.6",
    "with-h5py": "python=3.12 mpich=5.0.2 mpi4py=4.1.2 h5py=3.16.0=mpi_mpich*"
    " hdf5=1.14.6=mpi_mpich* fftw=3.3.11=mpi_mpich*",
}
JOBS = {
    "petsc": ("with-petsc", "poisson.py"),
    "fftw": ("with-h5py", "transform.py"),
    "h5py": ("with-h5py", "checkpoint.py"),
}


class Seconds(NamedTuple):
    work: float
    whole: float


def command_for(library: Library, job: str, root: Path) -> list[str]:
    environment, script = JOBS[job]
    prefix = install(root / environment, *ENVIRONMENTS[environment].split())
    variables = ["OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1"]
    if library.name == "intel":  # Parcell's mpiexec swaps the library by itself
        lib = home_of(root, "intel") / "lib"
        # MPICH comes last, for some MPIX_ functions that PETSc links to and never calls here.
        preloads = f"{lib}/libmpi.so.12:{lib}/libmpifort.so.12:{prefix}/lib/libmpi.so.12"
        variables.append(f"LD_PRELOAD={preloads}")
    return ["env", *variables, f"{prefix}/bin/python", "-m", "mpi4py", f"{HERE}/jobs/{script}"]


def run_once(library: Library, command: list[str], ranks: int) -> Seconds | None:
    """Nothing, unless the job ended well, on that many ranks and on that very library."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        ended_well, output = library.run(["-n", str(ranks), *command], Path(folder), PATIENCE)
        whole = time.perf_counter() - start
    for words in (line.lower().split(maxsplit=3) for line in output.splitlines()):
        if ended_well and words[:2] == ["done", str(ranks)] and library.name.lower() in words[3]:
            return Seconds(float(words[2]), whole)
    if library.name == OURS:
        sys.exit(f"Parcell did not finish {command[-1]}:\n{output}")
    note(f"{library.name} did not finish {command[-1]}\n{output}".strip())
    return None


def range_text(times: list[float] | None) -> str:
    if not times:
        return "-"
    return " to ".join(dict.fromkeys(map(tables.figure, (min(times), max(times)))))


def compare(libraries: list[Library], job: str, ranks: int, rounds: int, root: Path) -> None:
    commands = [command_for(library, job, root) for library in libraries]
    runs: dict[str, list[Seconds]] = {}
    for done in range(rounds):
        for library, command in zip(libraries, commands):
            in_play = done == 0 or library.title in runs
            if in_play and (seconds := run_once(library, command, ranks)):
                runs.setdefault(library.title, []).append(seconds)
    work = {title: [run.work for run in each] for title, each in runs.items()}
    whole = {title: [run.whole for run in each] for title, each in runs.items()}
    for part, times in ("work", work), ("whole job", whole):
        ranges = [range_text(times.get(title)) for title in tables.titles_of(libraries)]
        lead = lead_of({title: min(each) for title, each in times.items()})
        tables.line(job, str(ranks), part, *ranges, tables.ratio(lead))


def main() -> None:
    parser = parser_for(__doc__, WAYS, rounds=3)
    parser.add_argument("--ranks", type=int, action="append", metavar="N", help="default: 2 and 8")
    add_names(parser, "job", JOBS)
    args = parser.parse_args()
    libraries = on_one_host(args, WAYS)
    tables.head("job", "ranks", "seconds for", *tables.titles_of(libraries), "lead")
    for job in args.names:
        for ranks in args.ranks or (2, 8):
            compare(libraries, job, ranks, args.rounds, args.peers)


if __name__ == "__main__":
    main()
