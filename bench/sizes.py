#!/usr/bin/env python3
"""Times messages of 0 bytes to 64 MiB between two ranks, on Parcell and its peers, in one run.

It prints some of the sizes, in microseconds a step, then every range of sizes in which Parcell is
behind the fastest peer, and every cliff: two neighbouring sizes between which Parcell's time falls,
or grows faster than the size, by over a quarter.
"""

from __future__ import annotations

import itertools
import os
import tempfile
from pathlib import Path

import plot
import tables
from libraries import ON_ONE_HOST, OURS, on_one_host, parser_for
from tables import MIB, byte_count, size_text
from turns import Result, build_rows, launch_here, take_turns

BATCH_SECONDS = 0.002
CLIFF = 1.25
CACHE_LINE = 64  # a message costs about this many bytes beyond its own
BEHIND = 0.95  # a lead between this and 1 is within the noise

SHOWN = [0, 8, *(4**power for power in range(3, 14))]
SIZES = sorted(
    {0, 1, 2, 4, 8, 64 * MIB}
    | {quarters << power for power in range(2, 20) for quarters in (4, 5, 6, 7)}
    | {halves << power for power in range(21, 25) for halves in (2, 3)}
)


def cliffs(times: dict[int, float]) -> list[tuple[int, int]]:
    def steep(a: int, b: int) -> bool:
        growth = times[b] / times[a]
        return not 1 / CLIFF <= growth <= CLIFF * (b + CACHE_LINE) / (a + CACHE_LINE)

    sizes = list(times)
    return [(a, b) for a, b in zip(sizes, sizes[1:]) if steep(a, b)]


def print_cliffs(results: dict[int, Result]) -> None:
    times = {size: result.times[OURS] for size, result in results.items() if OURS in result.times}
    found = cliffs(times)
    if not found:
        print(f"\nThere is no cliff among {len(times)} sizes.")
        return
    tables.head("cliff from", "to", "time before", "after")
    for a, b in found:
        tables.line(size_text(a), size_text(b), tables.figure(times[a]), tables.figure(times[b]))


def print_behind(results: dict[int, Result]) -> None:
    leads = [(size, result.lead) for size, result in results.items() if result.lead]
    groups = itertools.groupby(leads, key=lambda pair: pair[1] < BEHIND)
    runs = [list(run) for behind, run in groups if behind]
    if runs:
        tables.head("behind from", "to", "worst lead")
    elif leads:
        print(f"\nThe lead is at least {BEHIND} at all {len(leads)} sizes that have one.")
    for run in runs:
        worst = min(lead for _, lead in run)
        tables.line(size_text(run[0][0]), size_text(run[-1][0]), tables.ratio(worst))


def main() -> None:
    parser = parser_for(__doc__, list(ON_ONE_HOST), rounds=3)
    add = parser.add_argument
    add("--kind", choices=["pingpong", "relay", "exchange"], default="pingpong")
    add("--least", type=byte_count, default=0, metavar="BYTES", help="such as 512, 4K or 1M")
    add("--most", type=byte_count, default=SIZES[-1], metavar="BYTES")
    add("--every-size", action="store_true", help="print them all")
    add("--plot", type=Path, metavar="FILE.svg", help="draw them all")
    args = parser.parse_args()
    rows = {size: f"{args.kind}-{size}" for size in SIZES if args.least <= size <= args.most}
    if len(rows) < 2:
        parser.error("--least and --most leave fewer than two sizes")
    libraries = on_one_host(args, list(ON_ONE_HOST))
    os.environ["BATCH_SECONDS"] = str(BATCH_SECONDS)
    with tempfile.TemporaryDirectory() as folder:
        build_rows(libraries, Path(folder))
        launch = launch_here(Path(folder), 2)
        by_row = take_turns(libraries, launch, list(rows.values()), args.rounds, together=True)
    results = {size: by_row[row] for size, row in rows.items()}
    titles = tables.titles_of(libraries)
    tables.head(args.kind, *titles, "distance", "lead")
    for size, result in results.items():
        if args.every_size or size in SHOWN:
            tables.line(size_text(size), *tables.cells(result, titles))
    print_behind(results)
    print_cliffs(results)
    if args.plot:
        args.plot.write_text(plot.draw(args.kind, titles, results))


if __name__ == "__main__":
    main()
