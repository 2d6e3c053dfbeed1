"""Each library exports its ABI's functions and nothing of the core, and needs only libc."""

import os
import re
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, f"{os.environ['SOURCE']}/api")
from table import read_chapters

LIB = Path(os.environ["BUILD"], "lib")
SANITIZED = bool(os.environ["SANITIZE"])


def output(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True)


def check_exports(abi: str, library: str, table: str, others: str) -> None:
    listed = output("nm", table, "--defined-only", LIB / library)
    exported = set(re.findall(r"(?m)^\w+ \w (?!__odr_asan)(\S+)", listed))
    wanted = {name for each in read_chapters(abi) for f in each.functions for name in f.symbols}
    assert wanted <= exported, f"{library} lacks {wanted - exported}"
    extra = [name for name in exported - wanted if not re.match(others, name)]
    assert not extra, f"{library} exports {extra}"


check_exports("standard", "libmpi_abi.so.1", "-D", "parcell_|MOC_")
check_exports("standard", "libmpi_abi.a", "-g", "parcell_|MOC_|___asan")
check_exports("mpich", "libmpi.so.12", "-D", r"parcell_|MOC_|MPIR?_[A-Z0-9_]+$|MPIR_fortran_")
assert (LIB / "libmpich.so.12").samefile(LIB / "libmpi.so.12")

for name in ("libmpi_abi.so.1", "libmpi.so.12"):
    dynamic = output("readelf", "-d", LIB / name)
    assert f"soname: [{name}]" in dynamic
    needed = re.findall(r"Shared library: \[(\w+)", dynamic)
    assert SANITIZED or set(needed) <= {"libc", "libpthread", "libdl", "ld"}, needed
assert "NEEDED" not in output("readelf", "-d", LIB / "libparcell_swap.so")
