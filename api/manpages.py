#!/usr/bin/env python3
"""Writes a man page for each function, from the table and the texts in manual/."""

from __future__ import annotations

import fnmatch
import re
import sys
import textwrap
from collections import defaultdict
from pathlib import Path

from entries import ctype_of, declare
from generate import write_if_changed
from kinds import KINDS
from table import Chapter, Function, Parameter, read_chapters

RESULTS = {
    "Wtime": "The time, in seconds.",
    "Wtick": "The resolution, in seconds.",
    "Aint_add": "The address that lies disp bytes after base.",
    "Aint_diff": "The number of bytes from addr2 to addr1.",
    "*_toint": "The integer.",
    "*_fromint": "The handle.",
    "Abort": "It does not return.",
    "Pcontrol": "MPI_SUCCESS.",
    "T_*": "MPI_SUCCESS, or one of the MPI_T_ERR_ codes. No error handler is called.",
    "File_*": "MPI_SUCCESS, or an error code that MPI_Error_string explains. The file's error "
    "handler is called first; by default it lets the call return.",
    "*": "MPI_SUCCESS, or an error code that MPI_Error_string explains. An error handler is called "
    "first; by default it reports the error and ends the job. MPI_ERRORS_RETURN lets the call "
    "return.",
}

# For the words after "or" and "if" in a collective's row.
REMARKS = {
    "in_place": "On an intracommunicator, all ranks may pass MPI_IN_PLACE to use recvbuf alone.",
    "in_place_at_root": "The root of an intracommunicator may pass MPI_IN_PLACE, and its own "
    "data is then in the other buffer.",
    "root": "Only the root's is used.",
}
DIRECTIONS = {"in": "", "out": " (out)", "inout": " (in, out)", "free": " (in, out)"}


def manual_text(name: str) -> str:
    return re.sub(r"(?m)^#.*\n", "", (Path(__file__).parent / "manual" / name).read_text())


def patterns(words: str) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, words.split())))


def read_meanings() -> dict[str, list[tuple[re.Pattern[str], str]]]:
    meanings = defaultdict(list)
    for line in filter(None, manual_text("parameters.txt").splitlines()):
        head, _, text = line.partition(": ")
        names, _, functions = head.partition(" in ")
        for name in names.split():
            meanings[name].append((patterns(functions or "*"), text))
    return meanings


def read_notes() -> list[tuple[re.Pattern[str], str]]:
    blocks = [block.partition("\n") for block in manual_text("notes.txt").strip().split("\n\n")]
    return [(patterns(head), " ".join(text.split())) for head, _, text in blocks]


MEANINGS, NOTES = read_meanings(), read_notes()


def plain_name(function: Function) -> str:
    return function.name.removesuffix("_c")


def escaped(text: str) -> str:
    return text.replace("\\", "\\e").replace("-", "\\-")


def paragraph(text: str) -> str:
    bold = re.sub(r"\b(P?MPI_\w+|PARCELL_\w+)", r"\\fB\\%\1\\fP", escaped(text))
    return "\\&" + bold


def visible(function: Function) -> list[Parameter]:
    return [parameter for parameter in function.parameters if parameter.kind.ctype]


def synopsis(function: Function) -> str:
    declared = [declare(ctype_of(function, p), p.name) for p in visible(function)]
    words = ", ".join(each.replace(" ", "~") for each in declared) or "void"
    head = declare(function.returns, function.symbol).replace(" ", "~")
    lines = textwrap.fill(f"{head}({words});", 72, subsequent_indent="    ", break_long_words=False)
    return lines.replace("~", " ").replace(function.symbol, f"\\fB{function.symbol}\\fP", 1)


def meaning(function: Function, parameter: Parameter) -> str:
    fits = [text for where, text in MEANINGS[parameter.name] if where.match(plain_name(function))]
    remarks = [REMARKS.get(word, "") for word in (parameter.condition, parameter.special)]
    if parameter.direction == "free":
        remarks.append("It is set to its null value.")
    return " ".join(filter(None, [*fits[-1:], *remarks]))


def parameter_entry(function: Function, parameter: Parameter) -> str:
    """An "inout pointer" is only a pointer without const, which the call leaves alone."""
    direction = "in" if parameter.kind is KINDS["inout", "pointer"] else parameter.direction
    text = paragraph(meaning(function, parameter))
    return f".TP\n\\fI{parameter.name}\\fP{DIRECTIONS[direction]}\n{text}"


def notes(function: Function, has_twin: bool) -> list[str]:
    found = [text for where, text in NOTES if where.match(plain_name(function))]
    if "forms" in function.flags:
        found.append("All ranks must make their collective calls on comm in the same order.")
    if "forms" in function.flags and function.parameters[-1].name == "request":
        found.append("The buffers and arrays belong to the library until the request completes.")
    if has_twin:
        found.append("The form that ends in _c takes counts and sizes beyond the range of an int.")
    if function.flags & {"anytime", "tool"}:
        found.append("It may be called before MPI_Init and after MPI_Finalize.")
    return found


def related(function: Function, chapter: Chapter, text: str, known: set[str]) -> list[str]:
    """Its neighbours in the table, which is ordered for a reader, and whatever its page names."""
    names = [each.symbol for each in chapter.functions if "large" not in each.flags]
    own = "MPI_" + plain_name(function)
    place = names.index(own)
    wanted = {*names[max(place - 2, 0) : place + 3], *re.findall(r"MPI_\w+", text)}
    return sorted(wanted & known - {own})


def page(function: Function, chapter: Chapter, version: str, known: set[str]) -> str:
    forms = [each for each in chapter.functions if plain_name(each) == plain_name(function)]
    summary = forms[0].summary
    result = next(text for name, text in RESULTS.items() if fnmatch.fnmatch(function.name, name))
    remarks = notes(function, len(forms) > 1)
    others = related(function, chapter, " ".join([summary, *remarks]), known)
    purpose = summary.partition(". ")[0].rstrip(".")
    sections = {
        "NAME": f"{function.symbol} \\- {escaped(purpose[0].lower() + purpose[1:])}",
        "SYNOPSIS": "\n".join([".nf\n#include <mpi.h>", *(".PP\n" + synopsis(f) for f in forms)])
        + "\n.fi",
        "DESCRIPTION": paragraph(function.summary),
        "PARAMETERS": "\n".join(parameter_entry(function, p) for p in visible(function)),
        "RETURN VALUE": paragraph(result),
        "NOTES": "\n.PP\n".join(map(paragraph, remarks)),
        "SEE ALSO": "".join(f".BR {name} (3),\n" for name in others) + ".BR mpicc (1)",
    }
    head = f'.TH {function.symbol} 3 "" "Parcell {version}" "{chapter.title}"\n.nh\n.ad l\n'
    return head + "".join(f".SH {title}\n{text}\n" for title, text in sections.items() if text)


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit("usage: manpages.py FOLDER VERSION")
    chapters = read_chapters()
    known = {function.symbol for chapter in chapters for function in chapter.functions}
    for chapter in chapters:
        for function in chapter.functions:
            text = page(function, chapter, sys.argv[2], known)
            write_if_changed(Path(sys.argv[1], f"{function.symbol}.3"), text)


if __name__ == "__main__":
    main()
