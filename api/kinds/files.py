"""The parameters that only files have."""

from __future__ import annotations

from dataclasses import replace

import kinds.handles  # noqa: F401 (defines the kinds that these build on)
from kinds import KINDS, Kind, define

# A file that could not be opened is MPI_FILE_NULL.
define(
    "out opened",
    replace(KINDS["out", "file"], cleanup="if (error && {name}) *{name} = MPI_FILE_NULL;"),
)

# A file is closed even if flushing it fails.
FREE = KINDS["free", "file"]
define("free closing", replace(FREE, store="", after=FREE.store))

define(
    "view_start",
    Kind(
        "MPI_Offset",
        check="in_view_start({quoted}, {name})",
        passes="{name} == MPI_DISPLACEMENT_CURRENT ? PC_DISPLACEMENT_CURRENT : {name}",
    ),
)

# The buffer that ends a split collective, which the library knows already.
define("ended", Kind("const void *", passes=""))
define("out ended", Kind("void *", passes=""))

define(
    "conversions",
    Kind(
        "MPI_Datarep_conversion_function *",
        "MPI_Datarep_conversion_function_c *",
        local="struct pc_representation_callbacks {local};",
        check="in_conversions((void (*)(void)){name}, (void (*)(void)){0}, {1}, {2}, {large}, "
        "&{local})",
        passes="&{local}",
        order=2,
        absorbs=True,
    ),
)
