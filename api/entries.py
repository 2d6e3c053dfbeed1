"""Writes the entry points: convert, check, call the core, convert back, raise."""

from __future__ import annotations

from kinds import KINDS
from table import Chapter, Function, Parameter

# What tells the profile the size of a buffer, by the type of its converted form.
MEASURES = {"struct pc_data": "abi_measure_data", "struct operand": "abi_measure_operand"}

# Calls with these are point-to-point, and the core counts the bytes that really move.
ENVELOPES = [KINDS["in", "dest"], KINDS["in", "source"], KINDS["inout", "matched"]]


def declare(ctype: str, name: str) -> str:
    """A plain array is declared as a pointer, or GCC warns of constants like MPI_UNWEIGHTED."""
    if ctype.endswith("[]"):
        ctype = ctype[:-2] + ("*" if ctype.endswith("*[]") else " *")
    base, bracket, rest = ctype.partition("[")
    if base == "...":
        return base
    return f"{base}{'' if base.endswith('*') else ' '}{name}{bracket}{rest}"


def ctype_of(function: Function, parameter: Parameter) -> str:
    kind = parameter.kind
    return kind.large if kind.large and "large" in function.flags else kind.ctype


def prototype(function: Function, name: str) -> str:
    declared = [declare(ctype_of(function, p), p.name) for p in function.parameters if p.kind.ctype]
    return f"{function.returns} {name}({', '.join(declared) or 'void'})"


def subject_of(function: Function) -> Parameter | None:
    """The object whose error handler gets this call's errors."""
    return next((p for p in function.parameters if p.kind.is_subject), None)


def fill(template: str, function: Function, parameter: Parameter) -> str:
    subject = subject_of(function)
    return template.format(
        *parameter.others,
        name=parameter.name,
        quoted=f'"{parameter.name}"',
        local=parameter.name + "_",
        large="true" if "large" in function.flags else "false",
        special=parameter.special or "nothing",
        condition=parameter.condition or "always",
        subject=subject.name + "_" if subject else "NULL",
    )


def measuring(function: Function) -> list[str]:
    if "_init" in function.name or any(p.kind in ENVELOPES for p in function.parameters):
        return []
    calls = [
        f"{measure}(&{p.name}_);"
        for p in function.parameters
        for ctype, measure in MEASURES.items()
        if p.kind.local.startswith(ctype + " {local}")
    ]
    return [f"if (pc_unlikely(pc_lane.observed)) {{ {' '.join(calls)} }}"] if calls else []


def twin_prototype(function: Function) -> str:
    """A hot function's twin does the same for a job that is profiled, checked or not running."""
    return prototype(function, f"observed_{function.symbol}")[:-1] + ", void *caller)"


def entering(function: Function, is_fast: bool) -> list[str]:
    if not is_fast:
        return [f'enter("{function.symbol}");']
    arguments = ", ".join(p.name for p in function.parameters if p.kind.ctype)
    return ["if (!enter_hot())", f"    return observed_{function.symbol}({arguments}, CALLER);"]


def checked_body(function: Function, is_twin: bool = False) -> list[str]:
    absorbed = {name for p in function.parameters if p.kind.absorbs for name in p.others}
    used = [p for p in function.parameters if p.name not in absorbed]
    subject = subject_of(function)
    in_order = sorted(used, key=lambda p: (p is not subject, p.kind.order))

    def each(part: str, parameters: list[Parameter]) -> list[str]:
        templates = [(getattr(p.kind, part), p) for p in parameters]
        return [fill(template, function, p) for template, p in templates if template]

    is_fast = "hot" in function.flags and not is_twin
    is_anytime = function.flags & {"anytime", "tool"}
    checks = [] if is_anytime or is_fast else ["in_running()"]
    checks += each("check", in_order)
    refused = " ||\n        ".join(f"(error = {check})" for check in checks)
    name = f'"{function.symbol}"'
    caller = "caller" if is_twin else "CALLER"
    handler = f"(struct pc_entity *){subject.name}_" if subject else "NULL"
    core = function.core
    if "checked" in function.flags and not is_fast:
        core = f"(pc_checking ? pc_checked_{core.removeprefix('pc_')} : {core})"
    return [
        *each("local", used),
        "int error;",
        *entering(function, is_fast),
        *([f"if (pc_unlikely({refused}))", "    goto done;"] if checks else []),
        *([] if is_anytime else [f"note_call({name}, {caller}, {handler});"]),
        *([] if is_fast else measuring(function)),
        *each("before", used),
        f"error = {core}({', '.join(each('passes', used))});",
        *each("after", used),
        *(["if (pc_unlikely(error))", "    goto done;"] if each("store", used) else []),
        *([] if is_fast else each("notes", used)),
        *each("store", used),
        *(["done:"] if checks or each("store", used) else []),
        *each("cleanup", used),
        f"return leave_tool(error, {name});"
        if "tool" in function.flags
        else f"return {'leave_hot' if is_fast else 'leave'}(error, {handler}, {name});",
    ]


def refusing_body(function: Function) -> list[str]:
    subject = subject_of(function)
    known = subject and subject.direction == "in"
    handle = f"PC_KIND_{subject.kind.handle}, (intptr_t){subject.name}" if subject and known else ""
    return [f'return abi_refuse({handle or "PC_KIND_COMM, 0"}, "{function.symbol}");']


def manual_body(function: Function) -> list[str]:
    names = [p.name for p in function.parameters if p.kind.ctype not in ("", "...")]
    return [f"return ({function.returns}){function.core}({', '.join(names)});"]


def entry_point(function: Function) -> str:
    if "refused" in function.flags:
        body = refusing_body(function)
    elif "manual" in function.flags:
        body = manual_body(function)
    else:
        body = checked_body(function)
    style = "ABI_HOT" if "hot" in function.flags else "ABI_ENTRY"
    *aliases, real = function.symbols
    return "\n".join(
        [
            f"{style} {prototype(function, real)}",
            "{",
            *(f"    {line}" for line in body),
            "}",
            *(f'{prototype(function, alias)} {style}_ALIAS("{real}");' for alias in aliases),
        ]
    )


def twin(function: Function) -> str:
    body = [f"    {line}" for line in checked_body(function, is_twin=True)]
    return "\n".join([twin_prototype(function), "{", *body, "}"])


def entry_points(chapters: list[Chapter], hot: bool) -> str:
    """The hot ones or the others, as one file: the headers take longer to compile than they do."""
    headers = dict.fromkeys(["abi/entry.h", *(h for each in chapters for h in each.includes)])
    includes = "".join(f'#include "{name}"\n' for name in headers)
    functions = [f for each in chapters for f in each.functions]
    twinned = [f for f in functions if "hot" in f.flags]
    parts = [includes, *(f"ABI_TWIN {twin_prototype(f)};" for f in twinned if hot)]
    parts += [entry_point(f) for f in functions if ("hot" in f.flags) == hot]
    parts += map(twin, twinned) if hot else []
    return "\n\n".join(parts) + "\n"
