"""Parameters that only MPICH's ABI has."""

from __future__ import annotations

from kinds import Kind, define

for owner in ("comm", "win", "file", "session"):
    function = "(void (*)(void)){name}"
    define(
        f"{owner}_handler_x",
        Kind(
            f"MPIX_{'File_errhandler' if owner == 'file' else 'Errhandler'}_function_x *",
            check=f"in_function({{quoted}}, {function})",
            passes=f"PC_KIND_{owner.upper()}, {function}",
        ),
    )
