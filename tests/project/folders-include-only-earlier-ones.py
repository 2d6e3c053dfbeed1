"""A folder of src includes only the folders before it, and the core calls no MPI_ function."""

import os
import re
import sys
from pathlib import Path

ORDER = [
    ["base"],
    ["object"],
    ["type"],
    ["job"],
    ["transport"],
    ["context"],
    ["profile"],
    ["message"],
    ["collective"],
    ["comm"],
    ["window", "file"],
    ["check"],
    ["runtime"],
    ["cell"],
    ["abi"],
    ["launcher", "tool"],
]
LEVEL = {folder: level for level, folders in enumerate(ORDER) for folder in folders}
NOT_CODE = re.compile(r'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"', re.DOTALL)


def faults_of(path, folder):
    text = path.read_text()
    for other in re.findall(r'#include "([^"/]+)/', text):
        if other == "parcell":
            if folder == "base":
                yield "knows MPI's constants"
        elif other != folder and LEVEL.get(other, len(ORDER)) >= LEVEL[folder]:
            yield f"includes {other}/"
    if folder != "abi" and ("<mpi.h>" in text or re.search(r"\bP?MPI_", NOT_CODE.sub("", text))):
        yield "uses an MPI_ name"


source = Path(os.environ["SOURCE"], "src")
paths = sorted(source.rglob("*.[ch]"))
assert paths
faults = [
    f"{path}: {fault}"
    for path in paths
    for fault in faults_of(path, path.relative_to(source).parts[0])
]
sys.exit("\n".join(faults) or 0)
