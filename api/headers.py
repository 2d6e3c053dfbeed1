"""Writes mpi.h, the core's constants, and the translations between the two."""

from __future__ import annotations

import re
from pathlib import Path

from constants import Constant, Section
from entries import prototype
from kinds import KINDS
from table import Chapter

HERE = Path(__file__).parent
HANDLE_TYPES = {kind.ctype for kind in KINDS.values() if kind.handle}


def definition(constant: Constant, abi: str) -> str:
    value = constant.values[abi]
    if constant.ctype != "int":
        value = f"(({constant.ctype}){value})"
    elif value.startswith("-"):
        value = f"({value})"
    return f"#define MPI_{constant.name} {value}"


def section_text(section: Section, abi: str) -> str:
    present = [c for c in section.constants if c.is_plain_in(abi)]
    if section.style != "enum":
        return "\n".join(definition(constant, abi) for constant in present)
    items = ",\n".join(f"    MPI_{c.name} = {c.values[abi]}" for c in present)
    return f"typedef enum {section.ctype} {{\n{items}\n}} {section.ctype};"


def callback_types() -> str:
    lines = (HERE / "callbacks.txt").read_text().splitlines()
    types = [f"typedef {line};" for line in lines if not line.startswith("#")]
    for name in re.findall(r"(MPI_\w+_errhandler)_function", "\n".join(lines)):
        types.append(f"typedef {name}_function {name}_fn;")
    return "\n".join(types)


def declarations(chapter: Chapter) -> str:
    lines = [f"/* {chapter.title} */"]
    for function in chapter.functions:
        lines += ["", f"/* {function.summary} */"]
        lines += [prototype(function, name) + ";" for name in function.symbols]
    return "\n".join(lines)


def mpi_header(abi: str, sections: list[Section], chapters: list[Chapter]) -> str:
    parts = {
        "constants": "\n\n".join(section_text(section, abi) for section in sections),
        "callbacks": callback_types(),
        "functions": "\n\n".join(map(declarations, chapters)),
    }
    template = (HERE.parent / "include" / abi / "mpi.h.in").read_text()
    return re.sub(r"@(\w+)@", lambda found: parts[found[1]], template)


def core_constants(sections: list[Section]) -> str:
    """The core uses the standard ABI's values, under names that no ABI's mpi.h defines."""
    lines = ["#pragma once"]
    for section in sections:
        if section.ctype != "-":
            lines += ["", "enum {"]
            lines += [f"    PC_{c.name} = {c.value('standard')}," for c in section.constants]
            lines += ["};"]
    return "\n".join(lines) + "\n"


def choice_translation(section: Section) -> str:
    names = [constant.name for constant in section.constants]
    inward = "".join(f"    case MPI_{n}: *core = PC_{n}; return true;\n" for n in names)
    outward = "".join(f"    case PC_{n}: return MPI_{n};\n" for n in names)
    return (
        f"static inline bool abi_{section.name}_in(int value, int *core)\n"
        f"{{\n    switch (value) {{\n{inward}    }}\n    return false;\n}}\n\n"
        f"static inline int abi_{section.name}_out(int core)\n"
        f"{{\n    switch (core) {{\n{outward}    }}\n    return core;\n}}\n"
    )


def bits_translation(section: Section) -> str:
    names = [constant.name for constant in section.constants]
    inward = " | ".join(f"(value & MPI_{n} ? PC_{n} : 0)" for n in names)
    outward = " | ".join(f"(core & PC_{n} ? MPI_{n} : 0)" for n in names)
    known = " | ".join(f"MPI_{n}" for n in names)
    return (
        f"static inline bool abi_{section.name}_in(int value, int *core)\n"
        f"{{\n    *core = {inward};\n    return !(value & ~({known}));\n}}\n\n"
        f"static inline int abi_{section.name}_out(int core)\n{{\n    return {outward};\n}}\n"
    )


def translations(sections: list[Section]) -> str:
    """abi_NAME_in refuses a value outside its section; abi_NAME_out lets one through."""
    parts = [
        (bits_translation if section.style == "bits" else choice_translation)(section)
        for section in sections
        if section.style
    ]
    return "\n".join(["#pragma once\n", *parts])


def predefined_handles(sections: list[Section]) -> str:
    """The tables of src/abi/mpich/abi.h. Two kinds share a null value, so nulls only go out."""
    by_value = {
        (c.value("mpich"), c.value("standard")): c.name
        for section in sections
        if section.ctype in HANDLE_TYPES
        for c in section.constants
    }
    inward = "".join(
        f"    [ABI_SLOT({mpich})] = {{{mpich}, PC_{name}}},\n"
        for (mpich, _), name in by_value.items()
        if not name.endswith("_NULL")
    )
    outward = "".join(f"    [PC_{name}] = {mpich},\n" for (mpich, _), name in by_value.items())
    return (
        f"const struct abi_predefined abi_predefined_in[ABI_SLOTS] = {{\n{inward}}};\n\n"
        f"const uint32_t abi_predefined_out[PC_PREDEFINED_HANDLES] = {{\n{outward}}};\n"
    )
