"""The members of a window, and buffers in it."""

from __future__ import annotations

from dataclasses import replace

from kinds import Kind, define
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

# target RANK[DISP COUNT TYPE] reaches the core as one struct pc_place. Its count and type are
# usually those of a local buffer, which saves checking them again.
for name, local in (("target", "origin"), ("fetched_target", "result")):
    like = f"{{1}} == {local}_count && {{2}} == {local}_datatype ? &{local}_addr_ : NULL"
    check = "in_target({subject}, {name}, {0}, {1}, {2}, " + like + ", &{local})"
    define(name, Kind("int", None, "struct pc_place {local};", check, "&{local}", absorbs=True))

# A buffer that has no meaning if the parameter `op` is MPI_NO_OP.
define(
    "operand",
    replace(
        DATA, local="struct pc_data {local} = {{0}};", check=f"(op == MPI_NO_OP ? 0 : {DATA.check})"
    ),
)
