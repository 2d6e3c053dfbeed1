"""Error codes and handlers, attribute keys, names and info objects."""

from __future__ import annotations

from dataclasses import replace

import kinds.handles  # noqa: F401 (defines the kinds that these build on)
from kinds import KINDS, Kind, define
from kinds.values import NOT_NULL

ENTITY = "struct pc_entity *{local} = NULL;"
SUBJECTS = ("comm", "win", "file", "session")

# An error code, which may be one that the user added.
define("code", Kind("int", passes="abi_code_in({name})"))
define(
    "out code",
    Kind(
        "int *",
        local="int {local} = 0;",
        check=NOT_NULL,
        passes="&{local}",
        store="*{name} = abi_code_out({local});",
    ),
)

# NAME_entity reaches the core as a struct pc_entity. MPI_FILE_NULL has an error handler too.
for owner in (*SUBJECTS, "type"):
    entity = replace(KINDS["in", owner], local=ENTITY)
    if owner == "file":
        check = f"({{name}} == MPI_FILE_NULL ? ({{local}} = &pc_null_file, 0) : {entity.check})"
        entity = replace(entity, check=check)
    define(f"{owner}_entity", entity)

for owner in SUBJECTS:
    kind = f"PC_KIND_{owner.upper()}"
    function = "(void (*)(void)){name}"
    define(
        f"{owner}_handler_function",
        Kind(
            f"MPI_{owner.title()}_errhandler_function *",
            check=f"in_function({{quoted}}, {function})",
            passes=f"{kind}, (struct pc_errhandler_callback[]){{{{"
            f"abi_errhandler_callback({kind}, {function})}}}}",
        ),
    )
    # The handler for an object that the call makes. It also gets the call's own errors.
    define(
        f"{owner}_errhandler",
        replace(
            KINDS["in", "errhandler"],
            check=f"in_handler_for({kind}, {{quoted}}, {{name}}, &{{local}})",
            cleanup="if (error) pc_blame_handler({local});",
            order=-1,
        ),
    )

# Not one of the user's parameters: sends the call's errors to the handler of MPI_FILE_NULL.
define("blame_null_file", Kind("", passes="", cleanup="if (error) pc_blame(&pc_null_file);"))

# Nor is this: the call asks for thread safety, and may itself be made by several threads at once.
define("threads", Kind("", local="pc_runtime_expect_threads();", passes=""))

for owner in ("comm", "type", "win"):
    kind = f"PC_KIND_{owner.upper()}"
    # The null handles have names too.
    define(
        f"named_{owner}",
        replace(
            KINDS["in", f"{owner}_entity"],
            check=KINDS["in", f"optional_{owner}"].check,
            passes=f"{{local}}, {kind}",
        ),
    )
    # NAME_copier COPY[DELETE EXTRA_STATE] is all that a new key needs.
    define(
        f"{owner}_copier",
        Kind(
            f"MPI_{owner.title()}_copy_attr_function *",
            passes=f"&(struct key_functions){{{{{kind}, (void (*)(void)){{name}}, "
            "(void (*)(void)){0}, {1}}}",
            absorbs=True,
        ),
    )
    define(f"free {owner}_keyval", Kind("int *", check=NOT_NULL, passes=f"{kind}, {{name}}"))
define("old_copier", replace(KINDS["in", "comm_copier"], ctype="MPI_Copy_function *"))

# An info object whose contents the user sees, so that MPI_INFO_ENV must be filled first.
define(
    "shown_info", replace(KINDS["in", "info"], check="in_shown_info({quoted}, {name}, &{local})")
)

# A buffer for a string, and in its brackets the address of its length.
define(
    "out text",
    Kind("char *", check='in_text_buffer({quoted}, {name}, "{0}", *{0})', order=1),
)

# The address of a value whose type the call's other arguments give.
define("value", Kind("void *", check=NOT_NULL))
define("out value", Kind("void *", check=NOT_NULL))

# The arguments of main, which the library does not need.
define("inout argc", Kind("int *", passes=""))
define("inout argv", Kind("char ***", passes=""))
