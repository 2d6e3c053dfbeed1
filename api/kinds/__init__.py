"""The kinds of parameter. Each module of this package adds its own with `define`.

A kind is a C type and a few templates of C. In a template, {name} is the parameter, {quoted} its
name as a string, {local} its converted form, {0}, {1}... the parameters listed in its brackets,
{special} and {condition} the words after "or" and "if", {large} whether this is a _c function,
and {subject} the converted communicator, window, file or session of the call.
"""

from __future__ import annotations

import importlib
import pkgutil
from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    ctype: str  # "" if the user does not pass it
    large: str | None = None  # the type in the _c function, if that differs
    local: str = ""  # declares the converted form
    check: str = ""  # converts and checks; gives an error class or 0
    passes: str = "{name}"  # what the core gets; "" for nothing
    before: str = ""  # runs before the core, once every check has passed
    after: str = ""  # runs after the core, even if that failed
    notes: str = ""  # tells the checker of a result; left out of hot entry points
    store: str = ""  # runs if the core succeeded
    cleanup: str = ""  # always runs, even if the check never did
    order: int = 0  # checks run from low to high
    absorbs: bool = False  # the parameters in its brackets are checked and passed through it
    handle: str = ""  # the PC_KIND_ of a handle
    is_subject: bool = False  # its object's error handler can get the call's errors


KINDS: dict[tuple[str, str], Kind] = {}


def define(words: str, kind: Kind) -> None:
    """`words` is the kind's name, after its direction unless that is "in"."""
    direction, _, name = words.rpartition(" ")
    key = (direction or "in", name)
    assert key not in KINDS, f"the kind '{words}' is defined twice"
    KINDS[key] = kind


for module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{module.name}")
