"""The members of a window, and buffers in it."""

from __future__ import annotations

from dataclasses import replace

from kinds import KINDS, Kind, define, values  # noqa: F401
from kinds.messages import DATA

# A rank of the window, or MPI_PROC_NULL.
define(
    "member",
    Kind(
        "int",
        local="int {local};",
        check="in_member({quoted}, {name}, {subject}, &{local})",
        passes="{local}",
    ),
)

# target RANK[DISP COUNT TYPE] reaches the core as one struct pc_place.
define(
    "target",
    Kind(
        "int",
        local="struct pc_place {local};",
        check="in_target({subject}, {name}, {0}, {1}, {2}, &{local})",
        passes="&{local}",
        absorbs=True,
    ),
)

# A buffer that has no meaning if the parameter `op` is MPI_NO_OP.
define("operand", replace(DATA, check=f"(op == MPI_NO_OP ? 0 : {DATA.check})"))

define("out unit", replace(KINDS["out", "number"], large="MPI_Aint *"))
