"""Prints the benchmarks' figures as Markdown tables."""

from __future__ import annotations

from libraries import Library
from turns import NO_DISTANCE, Result

KIB = 1024
MIB = 1024 * KIB


def titles_of(libraries: list[Library]) -> list[str]:
    return list(dict.fromkeys(library.title for library in libraries))


def line(*texts: str) -> None:
    print("| " + " | ".join(texts) + " |", flush=True)


def head(*texts: str) -> None:
    print()
    line(*texts)
    print("|" + "---|" * len(texts), flush=True)


def figure(value: float | None) -> str:
    """At least three digits."""
    if value is None:
        return "-"
    return f"{value:.{sum(value < limit for limit in (1, 10, 100))}f}"


def ratio(lead: float | None) -> str:
    """Bold where Parcell is behind."""
    if lead is None:
        return "-"
    return f"**{lead:.2f}**" if round(lead, 2) < 1 else f"{lead:.2f}"


def byte_count(text: str) -> int:
    return int(text.rstrip("KM")) * {"K": KIB, "M": MIB}.get(text[-1:], 1)


def size_text(size: int) -> str:
    unit, name = (MIB, "MiB") if size >= MIB else (KIB, "KiB") if size >= KIB else (1, "B")
    return f"{size / unit:g} {name}"


def cells(result: Result, titles: list[str]) -> list[str]:
    """Each library's time, the distance and the lead."""
    distance = "-" if result.distance == NO_DISTANCE else f"{result.distance:.2f}"
    return [*(figure(result.times.get(title)) for title in titles), distance, ratio(result.lead)]
