"""Lets libraries take turns at the rows of rows.c, and makes their times comparable.

The distance between two cores is one cache line's round trip, with no MPI. On a virtual machine it
changes severalfold within seconds, so only batches taken at the same distance are compared.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from libraries import HERE, OURS, Library

PATIENCE = 30  # seconds for one job; a row that a library has not printed by then shows "-"
SAME = 1.15  # distances within this factor count as the same
ENOUGH = 10  # batches that a cell should have; with under half of that, its row has no lead
EXTRA_ROUNDS = int(os.environ.get("EXTRA_ROUNDS", "8"))
NO_DISTANCE = 1.0  # what rows.c prints unless there are two ranks


class Batch(NamedTuple):
    row: str
    step: float  # microseconds
    before: float  # the distance
    after: float
    steps: int


class Result(NamedTuple):
    times: dict[str, float]  # by title: the lower quartile of the library's best way
    distance: float
    lead: float | None  # the fastest peer's time over Parcell's


Taken = dict[str, list[Batch]]  # one row's batches, by the name of each library that finished it
Launch = Callable[[Library, list[str]], list[Batch]]


def build_rows(libraries: list[Library], folder: Path) -> None:
    for library in libraries:
        library.compile(HERE / "rows.c", folder / library.name)


def batches_in(output: str, rows: list[str]) -> list[Batch]:
    lines = [line.split() for line in output.splitlines()]
    return [
        Batch(words[0], float(words[1]), float(words[2]), float(words[3]), int(words[4]))
        for words in lines
        if len(words) == 5 and words[0] in rows
    ]


def launch_here(folder: Path, ranks: int) -> Launch:
    def launch(library: Library, rows: list[str]) -> list[Batch]:
        program = ["-n", str(ranks), str(folder / library.name)]
        if not rows[0].startswith("launch-"):
            return batches_in(library.run(program + rows, folder, PATIENCE)[1], rows)
        start = time.perf_counter()
        ended_well = library.run(program, folder, PATIENCE)[0]
        took = (time.perf_counter() - start) * 1e6
        return [Batch(rows[0], took, NO_DISTANCE, NO_DISTANCE, 1)] if ended_well else []

    return launch


def same(a: float, b: float) -> bool:
    return max(a, b) <= SAME * min(a, b)


def steps_at(batches: list[Batch], distance: float) -> list[float]:
    return sorted(b.step for b in batches if same(b.before, distance) and same(b.before, b.after))


def common_distance(rows: Iterable[Taken]) -> float:
    """The distance at which the worst covered cell has the most batches."""
    cells = [batches for taken in rows for batches in taken.values()]
    distances = {float(f"{b.before:.2g}") for batches in cells for b in batches} or {NO_DISTANCE}

    def cover(distance: float) -> tuple[int, list[int]]:
        counts = sorted(len(steps_at(batches, distance)) for batches in cells)
        return sum(2 * count >= ENOUGH for count in counts), counts

    return max(sorted(distances), key=cover)


def result_of(libraries: list[Library], taken: Taken, distance: float) -> Result:
    steps = {name: steps_at(batches, distance) for name, batches in taken.items()}
    times: dict[str, float] = {}
    for library in libraries:
        if mine := steps.get(library.name):
            quartile = mine[len(mine) // 4]
            times[library.title] = min(quartile, times.get(library.title, quartile))
    sure = all(2 * len(each) >= ENOUGH for each in steps.values())
    return Result(times, distance, lead_of(times) if sure else None)


def lead_of(times: dict[str, float]) -> float | None:
    peers = [took for title, took in times.items() if title != OURS]
    return min(peers) / times[OURS] if peers and OURS in times else None


def take_turns(
    libraries: list[Library], launch: Launch, rows: list[str], rounds: int, together: bool = False
) -> dict[str, Result]:
    """After `rounds` turns, goes on with the cells that lack batches at their row's distance.
    With `together`, all rows share one distance. It exits if Parcell fails at a row."""
    taken: dict[str, Taken] = {row: {} for row in rows}

    def distances() -> dict[str, float]:
        if together:
            return dict.fromkeys(rows, common_distance(taken.values()))
        return {row: common_distance([taken[row]]) for row in rows}

    for done in range(rounds + EXTRA_ROUNDS):
        at = distances()
        for library in libraries:
            name = library.name
            wanted = [row for row in rows if done == 0 or name in taken[row]]
            if done >= rounds:
                wanted = [r for r in wanted if len(steps_at(taken[r][name], at[r])) < ENOUGH]
            batches = launch(library, wanted) if wanted else []
            for batch in batches:
                taken[batch.row].setdefault(name, []).append(batch)
            if name == OURS and (failed := set(wanted) - {batch.row for batch in batches}):
                raise SystemExit(f"Parcell did not finish {min(failed, key=rows.index)}")
    return {row: result_of(libraries, taken[row], at) for row, at in distances().items()}
