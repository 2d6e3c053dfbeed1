"""Reads constants.txt."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

ABIS = ("standard", "mpich")


@dataclass
class Constant:
    name: str  # without "MPI_"
    ctype: str
    values: dict[str, str]  # by ABI

    def value(self, abi: str) -> str:
        return self.values[abi].strip("()")

    def is_plain_in(self, abi: str) -> bool:
        """Whether that ABI's mpi.h defines it as a number."""
        return self.values[abi] not in ("none", "address") and not self.values[abi].startswith("(")


@dataclass
class Section:
    name: str
    ctype: str
    style: str = ""
    constants: list[Constant] = field(default_factory=list)


def read_sections() -> list[Section]:
    sections: list[Section] = []
    for line in (Path(__file__).parent / "constants.txt").read_text().splitlines():
        if line.startswith("["):
            name, ctype, *style = line.strip("[]").split()
            sections.append(Section(name, ctype, "".join(style)))
        elif line and not line.startswith("#"):
            name, standard, mpich, *own_type = line.split()
            ctype = "".join(own_type) or sections[-1].ctype
            sections[-1].constants.append(Constant(name, ctype, dict(zip(ABIS, (standard, mpich)))))
    return sections
