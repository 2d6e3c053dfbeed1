"""Parameters of the tools interface."""

from __future__ import annotations

from kinds import Kind, define

NOT_NULL = "in_tool_pointer({name})"
INT, HANDLE = "int {local} = 0;", "uint32_t {local} = 0;"

# Not one of the user's parameters: the call needs MPI_T_init_thread before it.
define("started", Kind("", check="pc_t_check_started()", passes="", order=-1))

define(
    "tool_thread_level",
    Kind(
        "int",
        local=INT + " if ({name} == MPI_THREAD_MULTIPLE) pc_runtime_expect_threads();",
        check="(abi_thread_level_in({name}, &{local}) ? 0 : PC_T_ERR_INVALID)",
        passes="{local}",
    ),
)
define("tool_name", Kind("const char *", check=NOT_NULL))
define("tool_value", Kind("const void *", check=NOT_NULL))
define("out tool_value", Kind("void *", check=NOT_NULL))
define("out tool_int", Kind("int *", check=NOT_NULL))
define("out tool_ints", Kind("int[]", check="in_tool_array({name}, {0})"))
define("any_pvar_class", Kind("int", passes="in_pvar_class({name})"))

# The object that a variable is bound to. None is bound to any.
define("bound_object", Kind("void *", passes=""))

# `out maybe_text NAME[LENGTH]`: a string, which the user may decline with NULL or a length of 0.
define(
    "out maybe_text",
    Kind("char *", passes="(struct pc_wanted_text){{{name}, {0}}}", absorbs=True),
)


def define_optional(name: str, ctype: str, local: str, converted: str) -> None:
    """`out maybe_NAME` is a result that the user may decline with NULL."""
    store = f"if ({{name}}) *{{name}} = ({ctype}){converted};"
    define(f"out maybe_{name}", Kind(f"{ctype} *", local=local, passes="&{local}", store=store))


define_optional("int", "int", INT, "{local}")
define_optional("type", "MPI_Datatype", HANDLE, "abi_handle_out(PC_KIND_TYPE, {local})")
define_optional("enum", "MPI_T_enum", HANDLE, "(uintptr_t){local}")
for choice in ("verbosity", "binding", "scope", "pvar_class", "thread_level"):
    define_optional(choice, "int", INT, f"abi_{choice}_out({{local}})")

for name in ("enum", "cvar_handle", "pvar_handle", "pvar_session"):
    ctype = f"MPI_T_{name}"
    define(name, Kind(ctype, passes="in_tool_handle({name})"))
    store = f"*{{name}} = ({ctype})(uintptr_t){{local}};"
    define(f"out {name}", Kind(f"{ctype} *", None, HANDLE, NOT_NULL, "&{local}", store=store))
    store = f"*{{name}} = {ctype.upper()}_NULL;"
    define(
        f"free {name}",
        Kind(f"{ctype} *", check=NOT_NULL, passes="in_tool_handle(*{name})", store=store),
    )
