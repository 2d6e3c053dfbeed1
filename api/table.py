"""Reads the interface table: the files in table/. README.md in this folder gives the syntax."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from kinds import KINDS, Kind

FLAGS = {"hot", "anytime", "tool", "forms", "narrow", "large", "manual", "refused", "checked"}
OPTIONS = {"calls", "returns"}
PUBLIC = ("MPI_", "MPIX_")

ROW = re.compile(r"(\w+)\((.*)\)([^()\n]*)\n((?: {4}.*\n?)+)", re.DOTALL)
PARAMETER = re.compile(
    r"(?:(?P<direction>out|inout|free) )?(?:\{(?P<ctype>[^}]*)\}|(?P<kind>\w+))(?: (?P<name>\w+))?"
    r"(?:\[(?P<others>[\w ]*)\])?(?: or (?P<special>\w+))?(?: if (?P<condition>\w+))?"
)


class TableError(Exception):
    """A row that the generator cannot use."""


@dataclass(frozen=True)
class Parameter:
    name: str
    direction: str
    kind: Kind
    others: tuple[str, ...] = ()  # the parameters that it is read together with
    special: str = ""  # a special value that it may have instead
    condition: str = ""  # when it has meaning on this rank


@dataclass(frozen=True)
class Function:
    name: str  # without its prefix
    parameters: tuple[Parameter, ...]
    summary: str
    core: str  # the C function that does the work
    returns: str
    flags: frozenset[str]
    prefix: str = "MPI_"

    @property
    def symbol(self) -> str:
        return self.prefix + self.name

    @property
    def symbols(self) -> list[str]:
        """With the name for profilers, which MPICH's internal functions lack."""
        return [self.symbol, "P" + self.symbol] if self.prefix in PUBLIC else [self.symbol]


@dataclass
class Chapter:
    name: str
    title: str = ""
    includes: list[str] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)


def parse_parameter(text: str) -> Parameter:
    found = PARAMETER.fullmatch(text)
    if not found:
        raise TableError(f"cannot read the parameter '{text}'")
    direction = found["direction"] or "in"
    if found["ctype"]:
        ctype, _, large = found["ctype"].partition("|")
        kind = Kind(ctype, large or None)
    elif (direction, found["kind"]) in KINDS:
        kind = KINDS[direction, found["kind"]]
    else:
        raise TableError(f"there is no kind '{direction} {found['kind']}'")
    return Parameter(
        found["name"] or found["kind"] or "",
        direction,
        kind,
        tuple((found["others"] or "").split()),
        found["special"] or "",
        found["condition"] or "",
    )


def parse_row(text: str, prefix: str) -> Function:
    found = ROW.fullmatch(text)
    if not found:
        raise TableError("a row is Name(parameters) flags, then an indented summary")
    name, parameters, words, summary = found.groups()
    flags = {word for word in words.split() if "=" not in word}
    options = dict(word.split("=") for word in words.split() if "=" in word)
    if unknown := (flags - FLAGS) | (options.keys() - OPTIONS):
        raise TableError(f"unknown flag {min(unknown)}")
    texts = [" ".join(each.split()) for each in parameters.split(",") if each.strip()]
    return Function(
        name,
        tuple(map(parse_parameter, texts)),
        " ".join(summary.split()),
        options.get("calls", ("abi_" if "manual" in flags else "pc_") + name.lower()),
        options.get("returns", "int"),
        frozenset(flags),
        prefix,
    )


def forms_of(row: Function) -> Iterator[Function]:
    """The row itself, and for a collective its nonblocking and persistent calls."""
    if "forms" not in row.flags:
        yield row
        return
    for name, more, note in (
        (row.name, ["blocking"], ""),
        ("I" + row.name.lower(), ["out nonblocking request"], " Returns at once, with a request."),
        (
            row.name + "_init",
            ["hint info", "out persistent request"],
            " Makes a request that does so each time it is started.",
        ),
    ):
        yield replace(
            row,
            name=name,
            parameters=row.parameters + tuple(map(parse_parameter, more)),
            summary=row.summary + note,
            flags=row.flags - {"hot"} if note else row.flags,
        )


def widths_of(function: Function) -> Iterator[Function]:
    """The function, and its large-count twin if any parameter has a wider type there."""
    yield function
    if function.flags & {"narrow", "large"}:
        return
    if any(parameter.kind.large for parameter in function.parameters):
        yield replace(function, name=function.name + "_c", flags=function.flags | {"large"})


def rows_in(block: str) -> list[str]:
    """Names before the parenthesis share the rest of their row."""
    names, parenthesis, rest = block.partition("(")
    return [name + parenthesis + rest.rstrip() + "\n" for name in names.split()]


def read_chapter(path: Path) -> Chapter:
    chapter, prefix = Chapter(path.stem), "MPI_"
    text = re.sub(r"(?m)^#.*\n", "", path.read_text())
    for block in re.split(r"(?m)^(?=\S)", text):
        key, _, value = block.partition(":")
        if key == "title":
            chapter.title = value.strip()
        elif key == "include":
            chapter.includes += value.split()
        elif key == "prefix":
            prefix = value.strip()
        elif block.strip():
            try:
                rows = [parse_row(each, prefix) for each in rows_in(block)]
            except TableError as error:
                raise TableError(f"{path}: {block.partition('(')[0]}: {error}") from None
            forms = [form for row in rows for form in forms_of(row)]
            chapter.functions += [each for form in forms for each in widths_of(form)]
    return chapter


def read_folder(name: str) -> list[Chapter]:
    return [read_chapter(path) for path in sorted((Path(__file__).parent / name).glob("*.api"))]


def read_chapters(abi: str = "standard") -> list[Chapter]:
    """MPICH's ABI has more rows, each of which replaces any standard one of its name."""
    chapters = read_folder("table")
    extras = read_folder("mpich") if abi == "mpich" else []
    replaced = {function.symbol for chapter in extras for function in chapter.functions}
    for chapter in chapters:
        chapter.functions = [f for f in chapter.functions if f.symbol not in replaced]
    return chapters + extras
