"""Numbers, strings, plain pointers and arrays, and the choices listed in constants.txt."""

from __future__ import annotations

from constants import Section, read_sections
from kinds import Kind, define

NOT_NULL = "in_pointer({quoted}, {name})"


def define_integer(name: str, ctype: str, large: str | None, negative_error: str = "") -> None:
    """The core sees each of these as 64 bits. One that no int can hold goes out as undefined."""
    check = f"in_not_negative({{quoted}}, {{name}}, {negative_error})" if negative_error else ""
    define(name, Kind(ctype, large, check=check))
    pointers = (f"{ctype} *", large and f"{large} *")
    store = "*{name} = OUT_INTEGER({name}, {local});"
    for direction, start in (("out", "0"), ("inout", "{name} ? *{name} : 0")):
        local = f"int64_t {{local}} = {start};"
        define(f"{direction} {name}", Kind(*pointers, local, NOT_NULL, "&{local}", store=store))


define_integer("count", "int", "MPI_Count", "PC_ERR_COUNT")
define_integer("size", "int", "MPI_Count", "PC_ERR_ARG")
define_integer("number", "int", "MPI_Count")
define_integer("span", "MPI_Aint", "MPI_Count")
define_integer("unit", "int", "MPI_Aint")
define_integer("aint", "MPI_Aint", None)
define_integer("bigcount", "MPI_Count", None, "PC_ERR_COUNT")
define_integer("offset", "MPI_Offset", None)

define("int", Kind("int"))
define("length", Kind("int", check="in_not_negative({quoted}, {name}, PC_ERR_ARG)"))
define("how_many", Kind("int", check="in_not_negative({quoted}, {name}, PC_ERR_COUNT)"))
define("out int", Kind("int *", check=NOT_NULL))
define("inout int", Kind("int *", check=NOT_NULL))
define("flag", Kind("int", passes="{name} != 0"))

# Set after a failure too: MPI_Test has finished a request whose operation failed.
define(
    "out flag",
    Kind("int *", None, "bool {local} = false;", NOT_NULL, "&{local}", after="*{name} = {local};"),
)

define("string", Kind("const char *", check=NOT_NULL))
define("out string", Kind("char *", check=NOT_NULL))
define("pointer", Kind("const void *"))
define("inout pointer", Kind("void *"))
define("out address", Kind("void *", check=NOT_NULL, passes="(void **){name}"))

# Not one of the user's parameters: tells the core whether the _c function was called.
define("width", Kind("", passes="{large}"))

# An array may be NULL only if the parameter in its brackets, its length, is not positive.
ARRAY = "in_array({quoted}, {name}, {0})"
define("ints", Kind("const int[]", check=ARRAY, order=1))
define("out ints", Kind("int[]", check=ARRAY, order=1))
define("inout ints", Kind("int[]", check=ARRAY, order=1))
for array, narrow, wide in (
    ("numbers", "const int[]", "const MPI_Count[]"),
    ("spans", "const MPI_Aint[]", "const MPI_Count[]"),
    ("displacements", "const int[]", "const MPI_Aint[]"),
    ("aints", "const MPI_Aint[]", None),
):
    define(array, Kind(narrow, wide, check=ARRAY, passes="PC_NUMBERS({name})", order=1))


def define_choice(section: Section) -> None:
    errors = {"file_mode": "AMODE", "window_mode": "ASSERT", "lock_type": "LOCKTYPE"}
    first, *_, last = (f"MPI_{constant.name}" for constant in section.constants)
    wanted = f"{'made of' if section.style == 'bits' else 'one of'} {first} ... {last}"
    check = (
        f"(abi_{section.name}_in({{name}}, &{{local}}) ? 0 : bad_choice({{quoted}}, {{name}}, "
        f'"{wanted}", PC_ERR_{errors.get(section.name, "ARG")}))'
    )
    local, store = "int {local} = 0;", f"*{{name}} = abi_{section.name}_out({{local}});"
    define(section.name, Kind(section.ctype, None, local, check, "{local}"))
    define(
        f"out {section.name}",
        Kind(f"{section.ctype} *", None, local, NOT_NULL, "&{local}", store=store),
    )


for each in read_sections():
    if each.style:
        define_choice(each)
