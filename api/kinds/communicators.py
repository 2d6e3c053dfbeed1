"""The parameters of groups, communicators and topologies."""

from __future__ import annotations

from kinds import Kind, define

ARRAY = "in_array({quoted}, {name}, {0})"

define("ranges", Kind("int[][3]", check=ARRAY, order=1))

# Arrays of ranks that may hold MPI_PROC_NULL.
define(
    "ranks",
    Kind(
        "const int[]",
        local="int *{local} = NULL;",
        check="in_ranks({quoted}, {name}, {0}, &{local})",
        passes="{local}",
        cleanup="free({local});",
        order=1,
    ),
)
define("out ranks", Kind("int[]", check=ARRAY, store="out_ranks({name}, {0});", order=1))
