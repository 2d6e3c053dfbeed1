"""Arguments of the calls that start and connect processes. Most count only on the root."""

from __future__ import annotations

from kinds import Kind, define

ON_ROOT = "(root != {subject}->rank ? 0 : %s)"
INFO = "({name} == MPI_INFO_NULL ? 0 : IN_OBJECT({quoted}, PC_KIND_INFO, {name}, {local}))"

define(
    "root_info",
    Kind("MPI_Info", None, "struct pc_info *{local} = NULL;", ON_ROOT % INFO, "{local}"),
)
define(
    "root_infos",
    Kind(
        "const MPI_Info[]",
        local="struct pc_info **{local} = NULL;",
        check=ON_ROOT % "in_infos({quoted}, {name}, {0}, &{local})",
        passes="{local}",
        cleanup="free({local});",
    ),
)
define(
    "out errcodes",
    Kind(
        "int[]",
        local="int {local} = 0;",
        passes="&{local}",
        after="out_errcodes({name}, {local}, error);",
    ),
)

# A handle that the user has already, so that giving it adds no reference.
define(
    "out lent_comm",
    Kind(
        "MPI_Comm *",
        local="uint32_t {local} = 0;",
        check="in_pointer({quoted}, {name})",
        passes="&{local}",
        store="*{name} = (MPI_Comm)abi_handle_out(PC_KIND_COMM, {local});",
    ),
)
