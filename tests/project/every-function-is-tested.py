"""Each function in the interface table is used by its own name in some test."""

import os
import re
import sys
from pathlib import Path

SOURCE = Path(os.environ["SOURCE"])
sys.path.insert(0, str(SOURCE / "api"))
from table import read_chapters  # noqa: E402

NOT_CODE = re.compile(r'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"', re.DOTALL)

code = " ".join(NOT_CODE.sub(" ", path.read_text()) for path in SOURCE.glob("tests/*/*.[ch]"))
used = set(re.findall(r"\w+", code))
functions = [function for chapter in read_chapters("mpich") for function in chapter.functions]
assert len(functions) > 600
faults = [
    f"no test calls {each.symbol}"
    for each in functions
    if each.symbol not in used and "refused" not in each.flags
]
sys.exit("\n".join(faults) or 0)
