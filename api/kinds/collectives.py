"""The arguments of collectives, whose meaning depends on the rank's role in the call.

The communicator's kind declares `role`, a struct role of src/abi/collective.h. The words after
"or" and "if" in a row name its fields. The core gets NULL for a buffer that is not used.
"""

from __future__ import annotations

from dataclasses import replace

from kinds import Kind, define

for name in ("anycomm", "intracomm", "neighborhood"):
    define(
        name,
        Kind(
            "MPI_Comm",
            local="struct pc_comm *{local} = NULL; struct role role;",
            check=f"in_{name}({{name}}, &{{local}}, &role)",
            passes="{local}",
            handle="COMM",
            is_subject=True,
        ),
    )

define(
    "root",
    Kind("int", None, "int {local};", "in_root({name}, &role, &{local})", "{local}", order=-1),
)

# reducer op[TYPE] is an operation that suits the type.
define(
    "reducer",
    Kind(
        "MPI_Op",
        local="struct pc_op *{local} = NULL;",
        check="(role.{condition} ? in_reducer({name}, {0}, &{local}) : 0)",
        before="pc_hold({local});",
        passes="{local}",
        after="pc_release({local});",
        order=1,
    ),
)

# Not one of the user's parameters: apart[SEND RECEIVE] refuses buffers that overlap.
define("apart", Kind("", check="in_apart(&role, &{0}_, &{1}_)", passes="", order=2))

USED = "role.{condition} && !(role.{special} && {name} == MPI_IN_PLACE)"


def define_buffer(words: str, check: str, core_sees: str, used: str = USED) -> None:
    kind = Kind(
        "void *" if " " in words else "const void *",
        local="struct operand {local};",
        check=f"(({{local}}.used = {used}) ? {check} : 0)",
        before="visit_types(&{local}, hold_type);",
        passes=f"{{local}}.used ? &{{local}}.{core_sees} : NULL",
        after="visit_types(&{local}, pc_release);",
        absorbs=True,
    )
    if check.startswith("in_typed_blocks"):
        start = "struct operand {local}; {local}.types = NULL;"
        kind = replace(kind, local=start, cleanup="free({local}.types);")
    define(words, kind)


def regular(copies: str) -> str:
    names = '&(const struct data_names){{{quoted}, "{0}", "{1}"}}'
    return f"in_copies({names}, {{name}}, {{0}}, {{1}}, {copies}, &{{local}})"


def listed(function: str, count: str) -> str:
    names = '&(const struct list_names){{{quoted}, "{0}", "{1}", "{2}"}}'
    lists = "PC_NUMBERS({0}), PC_NUMBERS({1})"
    return f"{function}({names}, {{name}}, {lists}, {{2}}, {count}, &{{local}})"


# block NAME[COUNT TYPE] is one block, and `each` is one for each rank or neighbour.
# blocks NAME[COUNTS DISPLACEMENTS TYPE] lists them, and typed_blocks has a list of types too.
for direction, peers in (("", "role.destinations"), ("out ", "role.sources")):
    define_buffer(f"{direction}block", regular(f"{peers} > 0"), "data")
    define_buffer(f"{direction}each", regular(peers), "data")
    define_buffer(f"{direction}blocks", listed("in_blocks", peers), "blocks")
    define_buffer(f"{direction}typed_blocks", listed("in_typed_blocks", peers), "blocks")
define_buffer("inout block", regular("1"), "data")

# The first rank gets no prefix, but in place its input is in that buffer.
# An alias is refused there as on the other ranks, so that all stay in step.
HAS_PREFIX = "role.comm->rank > 0 || !sendbuf_.used || {name} == sendbuf"
define_buffer("out prefix", regular("1"), "data", HAS_PREFIX)

# A reduce-scatter has a share for each rank of the local group. In place, all are in recvbuf.
define_buffer("equal_shares", regular("role.comm->local->size"), "data")
define_buffer("out equal_share", regular("sendbuf_.used ? 1 : role.comm->local->size"), "data")
SHARES = "in_shares({quoted}, {name}, PC_NUMBERS({0}), {1}, &role, %s, &{local})"
define_buffer("shares", SHARES % "true", "blocks")
define_buffer("out share", SHARES % "!sendbuf_.used", "blocks")
