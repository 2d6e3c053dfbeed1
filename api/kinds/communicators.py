"""The parameters of groups, communicators and topologies."""

from __future__ import annotations

from dataclasses import replace

import kinds.handles  # noqa: F401 (defines the kinds that these build on)
from kinds import KINDS, Kind, define
from kinds.values import ARRAY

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

# A communicator that has meaning on only some ranks. The core gets NULL for any bad handle.
define("unchecked_comm", Kind("MPI_Comm", passes="find_object(PC_KIND_COMM, (intptr_t){name})"))

# Two choices that may also be MPI_UNDEFINED.
SPLIT_TYPE, TOPOLOGY = KINDS["in", "split_type"], KINDS["out", "topology"]
define(
    "optional_split_type",
    replace(
        SPLIT_TYPE,
        local="int {local} = PC_UNDEFINED;",
        check=f"({{name}} == MPI_UNDEFINED ? 0 : {SPLIT_TYPE.check})",
    ),
)
define(
    "out optional_topology",
    replace(
        TOPOLOGY,
        store="*{name} = {local} == PC_UNDEFINED ? MPI_UNDEFINED : abi_topology_out({local});",
    ),
)

define("weights", Kind("const int[]", passes="in_weights({name})"))
define("out weights", Kind("int[]", passes="in_weights({name})"))

# Leave to renumber ranks, which the library never uses.
define("reorder", Kind("int", passes=""))

# After a failed creation, the user's variable holds no garbage that a clean-up might free.
define("out made_comm", replace(KINDS["out", "comm"], after="if (error) *{name} = MPI_COMM_NULL;"))
