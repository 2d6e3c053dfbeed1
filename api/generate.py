#!/usr/bin/env python3
"""Writes everything that is made from the interface table into a build folder."""

from __future__ import annotations

import sys
from pathlib import Path

from constants import read_sections
from entries import entry_points
from headers import core_constants, mpi_header, predefined_handles, translations
from table import TableError, read_chapters


def outputs() -> dict[str, str]:
    sections, standard, mpich = read_sections(), read_chapters("standard"), read_chapters("mpich")
    return {
        "include/mpi.h": mpi_header("standard", sections, standard),
        "generated/parcell/constants.h": core_constants(sections),
        "generated/parcell/translations.h": translations(sections),
        "generated/standard/hot.c": entry_points(standard, hot=True),
        "generated/standard/cold.c": entry_points(standard, hot=False),
        "generated/mpich/include/mpi.h": mpi_header("mpich", sections, mpich),
        "generated/mpich/hot.c": entry_points(mpich, hot=True),
        "generated/mpich/cold.c": entry_points(mpich, hot=False) + predefined_handles(sections),
    }


def write_if_changed(path: Path, text: str) -> None:
    """An unchanged file keeps its date, so that nothing is compiled again for it."""
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: generate.py BUILD_FOLDER")
    try:
        for name, text in outputs().items():
            write_if_changed(Path(sys.argv[1], name), text)
    except TableError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
