"""The arrays that datatype constructors take, and a user's reduction function."""

from __future__ import annotations

from dataclasses import replace

import kinds.handles  # noqa: F401 (defines "comm")
from kinds import KINDS, Kind, define

for name, ctype, item in (
    ("member_types", "const MPI_Datatype[]", "struct pc_type *"),
    ("distributions", "const int[]", "int "),
    ("dargs", "const int[]", "int "),
):
    define(
        name,
        Kind(
            ctype,
            local=f"{item}*{{local}} = NULL;",
            check=f"in_{name}({{quoted}}, {{name}}, {{0}}, &{{local}})",
            passes="{local}",
            cleanup="free({local});",
            order=1,
        ),
    )

# Packed data is the same for every communicator, which only gets the call's errors.
define("packing_comm", replace(KINDS["in", "comm"], passes=""))

define(
    "reduction",
    Kind(
        "MPI_User_function *",
        "MPI_User_function_c *",
        local="struct pc_op_callback {local};",
        check="in_reduction({quoted}, (void *){name}, {large}, &{local})",
        passes="&{local}",
    ),
)
