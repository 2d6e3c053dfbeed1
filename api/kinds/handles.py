"""Handles, which the core sees as pointers to objects."""

from __future__ import annotations

from dataclasses import replace

from kinds import KINDS, Kind, define


def define_handle(name: str, ctype: str, is_subject: bool = False) -> None:
    """`NAME` is a live object, and `optional_NAME` may be the null handle, seen as NULL.

    `out NAME` passes the reference that the core returns to the user. `free NAME` ends the
    user's reference if the core succeeds, and `inout NAME` only reads the handle.
    """
    kind, null = f"PC_KIND_{name.upper()}", f"{ctype[4:].upper()}_NULL"
    local = f"struct pc_{name} *{{local}} = NULL;"
    find = f"IN_OBJECT({{quoted}}, {kind}, %s, {{local}})"
    pointer = "in_pointer({quoted}, {name})"
    plain = Kind(ctype, None, local, find % "{name}", "{local}")
    define(name, replace(plain, handle=name.upper(), is_subject=is_subject))
    define(
        f"optional_{name}", replace(plain, check=f"({{name}} == MPI_{null} ? 0 : {plain.check})")
    )
    by_address = replace(
        KINDS["in", name], ctype=f"{ctype} *", check=f"({{name}} ? {find % '*{name}'} : {pointer})"
    )
    define(f"inout {name}", by_address)
    withdraw = f"out_freed({{local}}); *{{name}} = MPI_{null};"
    define(f"free {name}", replace(by_address, store=withdraw))
    define(
        f"out {name}",
        Kind(
            f"{ctype} *",
            local=local,
            check=f"in_new_handle({{quoted}}, {{name}}, {kind})",
            passes="&{local}",
            notes="note_origin({local});",
            store=f"*{{name}} = ({ctype})out_object({kind}, {{local}}, PC_{null});",
        ),
    )


for subject in ("comm", "win", "file", "session"):
    define_handle(subject, f"MPI_{subject.title()}", is_subject=True)
for other in ("group", "info", "op", "errhandler", "request", "message"):
    define_handle(other, f"MPI_{other.title()}")
define_handle("type", "MPI_Datatype")

define(
    "committed",
    replace(KINDS["in", "type"], check="in_committed({quoted}, {name}, &{local})"),
)

# An info object in which the library looks for nothing.
define("hint", replace(KINDS["in", "optional_info"], passes=""))

# The last parameters of a collective's three forms.
define("blocking", Kind("", passes="PC_BLOCKING"))
for form, persistent in (("nonblocking", "false"), ("persistent", "true")):
    argument = f"(struct pc_form){{{{&{{local}}, {persistent}}}}}"
    define(f"out {form}", replace(KINDS["out", "request"], passes=argument))
