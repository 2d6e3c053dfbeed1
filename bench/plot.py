"""Draws time against message size, and Parcell's lead below it, as SVG, on logarithmic axes."""

from __future__ import annotations

import itertools
import math
from typing import NamedTuple

from tables import size_text
from turns import Result

WIDTH, HEIGHT = 760, 560
ZERO = 0.5  # where a size of 0 stands
COLOURS = ["#000", "#0072b2", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#e69f00"]  # Okabe-Ito


class Axis(NamedTuple):
    least: float
    most: float
    start: int  # in pixels
    end: int

    def at(self, value: float) -> float:
        share = math.log(max(value, self.least) / self.least) / math.log(self.most / self.least)
        return round(self.start + share * (self.end - self.start), 1)


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{words}</text>'


def stroke(points: list[tuple[float, float]], colour: str, width: float = 1) -> str:
    path = " ".join(f"{x:g},{y:g}" for x, y in points)
    return f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def grid(x: Axis, y: Axis, sizes: list[int], levels: list[float], caption: str) -> list[str]:
    parts = [text(x.start, y.end - 10, caption)]
    for size in sizes:
        parts.append(stroke([(x.at(size), y.start), (x.at(size), y.end)], "#e4e4e4"))
        parts.append(text(x.at(size), y.start + 16, size_text(size), "middle"))
    for level in levels:
        parts.append(stroke([(x.start, y.at(level)), (x.end, y.at(level))], "#e4e4e4"))
        parts.append(text(x.start - 6, y.at(level) + 4, f"{level:g}", "end"))
    return parts


def powers_around(base: int, values: list[float]) -> list[float]:
    low = math.floor(math.log(min(values), base))
    high = math.floor(math.log(max(values), base)) + 1
    return [float(base) ** power for power in range(low, high + 1)]


def curves(x: Axis, y: Axis, titles: list[str], results: dict[int, Result]) -> list[str]:
    parts = []
    for place, (title, colour) in enumerate(zip(titles, itertools.cycle(COLOURS))):
        known = [(size, r.times[title]) for size, r in results.items() if title in r.times]
        width = 1.4 if place else 2.4
        level = y.end + 20 + 18 * place
        parts.append(stroke([(x.at(size), y.at(took)) for size, took in known], colour, width))
        parts.append(stroke([(x.start + 14, level), (x.start + 40, level)], colour, width))
        parts.append(text(x.start + 46, level + 4, title))
    return parts


def draw(kind: str, titles: list[str], results: dict[int, Result]) -> str:
    x = Axis(max(min(results), ZERO), max(results), 62, WIDTH - 30)
    sizes = [size for size in (0, *(4**power for power in range(1, 14))) if size in results]
    levels = powers_around(10, [took for r in results.values() for took in r.times.values()])
    y = Axis(levels[0], levels[-1], 350, 30)
    distance = results[max(results)].distance
    caption = f"Microseconds for a step of {kind}, by message size, at a distance of {distance:.2f}"
    parts = grid(x, y, sizes, levels, caption)
    parts += curves(x, y, titles, results)

    leads = {size: result.lead for size, result in results.items() if result.lead}
    levels = powers_around(2, [0.5, 1, *leads.values()])
    y = Axis(levels[0], levels[-1], HEIGHT - 30, 406)
    parts += grid(x, y, sizes, levels, "The fastest peer's time over Parcell's: above 1 is ahead")
    parts.append(stroke([(x.start, y.at(1)), (x.end, y.at(1))], "#888"))
    parts.append(stroke([(x.at(size), y.at(lead)) for size, lead in leads.items()], "#000", 2.4))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}"'
            f' viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="11">',
            '<rect width="100%" height="100%" fill="#fff"/>',
            *parts,
            "</svg>\n",
        ]
    )
