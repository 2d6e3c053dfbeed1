"""Writes moc_cuda.h: the protocol's C files as device code, with the CUDA back end after them.

    bundle.py SRC OUTPUT

Each file's own includes are put in place, once. A function that starts in the first column
becomes a device function, and everything goes into one namespace, away from the user's names.
"""

from __future__ import annotations

import re
import sys
from pathlib import Path

SUBSTITUTES = {"cell/platform.h": "cell/cuda/platform.cuh"}
INCLUDE = re.compile(r'#include "(.+)"')
FUNCTION = re.compile(r"(?!typedef|extern|_Static|MOC_|struct __attr)[A-Za-z]\w* [\w *]*(\(|\*$)")
CALL = re.compile(r"^MOC_API \w+ (\w+)\(([^{]*)\)$(?=\n\{)", re.MULTILINE)
PRELUDE = """\
/* Generated from Parcell's sources. moc.h includes it when nvcc is the compiler. */
#pragma once

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "Cells need compute capability 7.0 or later."
#endif

#include <cuda_runtime.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#pragma nv_diagnostic push
#pragma nv_diag_suppress declared_but_not_referenced

namespace parcell {
"""
POSTLUDE = "#pragma nv_diagnostic pop\n"

# Inlining the other calls too would gain little, and would make nvcc slow.
INLINED = re.compile(r"MOC_API \w+ MOC_(Send|Recv|Wtime)\(")


def as_device_code(line: str) -> str:
    if line.startswith("MOC_API "):
        how = "PC_INLINE" if INLINED.match(line) else "static PC_NOINLINE"
        return line.replace("MOC_API", f"__device__ {how}")
    if not FUNCTION.match(line):
        return line.replace("_Static_assert", "static_assert")
    is_static = re.search(r"\b(static|PC_INLINE)\b", line)
    return f"__device__ {line}" if is_static else f"static __device__ {line}"


def entry_points(code: str) -> list[str]:
    """The functions that moc.h declares, each of which calls its namesake in the namespace."""
    lines = ["#ifdef __CUDA_ARCH__"]
    for call in CALL.finditer(code):
        parameters = re.sub(r"\(\*(\w+)\)\(.*\)", r"\1", call[2]).split(",")
        names = [re.findall(r"\w+", each)[-1] for each in parameters if each != "void"]
        lines.append(f"{call[0]} {{ return parcell::{call[1]}({', '.join(names)}); }}")
    return [*lines, "#endif"]


def expand(source: Path, name: str, seen: set[str]) -> list[str]:
    name = SUBSTITUTES.get(name, name)
    if name in seen:
        return []
    seen.add(name)
    lines = [f"/* {name} */"]
    for line in (source / name).read_text().splitlines():
        if included := INCLUDE.fullmatch(line):
            lines += expand(source, included[1], seen)
        elif not line.startswith(("#include <", "#pragma once")):
            lines.append(line)
    return lines


def bundle(source: Path) -> str:
    seen = {"moc.h"}
    code = [*expand(source, "cell/cuda/block.cuh", seen), "#ifdef __CUDA_ARCH__"]
    code += expand(source, "cell/platform.h", seen)
    for path in [source / "message/arena.c", *sorted((source / "cell/protocol").glob("*.c"))]:
        code += expand(source, str(path.relative_to(source)), seen)
    code.append("#endif")
    backend = (source / "cell/cuda/backend.cuh").read_text()
    macros = re.findall(r"^#define (\w+)", "\n".join(code), re.MULTILINE)
    undefined = [f"#undef {name}" for name in macros]
    inside = [*map(as_device_code, code), backend, *undefined]
    outside = [*entry_points("\n".join(code)), (source / "cell/cuda/kernel.cuh").read_text()]
    return "\n".join([PRELUDE, *inside, "}", *outside, POSTLUDE])


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(bundle(Path(sys.argv[1])))
