"""Each function has a summary and a page that explains its parameters. So has mpiexec."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, f"{os.environ['SOURCE']}/api")
from manpages import MEANINGS, NOTES, plain_name, visible
from table import read_chapters

BUILD = Path(os.environ["BUILD"])
MAN = BUILD / "share/man"
functions = [function for chapter in read_chapters() for function in chapter.functions]
faults = []

for function in functions:
    if "SUMMARY" in function.summary or not function.summary.endswith("."):
        faults.append(f"{function.symbol} has no summary")
    if f"{function.symbol}\\fP(" not in (MAN / f"man3/{function.symbol}.3").read_text():
        faults.append(f"{function.symbol} is not in its own page")
    for parameter in visible(function):
        if not any(where.match(plain_name(function)) for where, _ in MEANINGS[parameter.name]):
            faults.append(f"api/manual/parameters.txt lacks {parameter.name} in {function.name}")

for where, note in NOTES:
    if not any(where.match(function.name) for function in functions):
        faults.append(f"no function has the note '{note}'")

usage = subprocess.check_output([BUILD / "bin/mpiexec", "--help"], text=True)
options = " ".join(re.findall(r"(?m)^  ((?:-\S+ ?)+)", usage)).split()
explained = (MAN / "man1/mpiexec.1").read_text().replace("\\-", "-").split()
assert len(options) > 20
faults += [f"man/mpiexec.1 lacks {option}" for option in options if option not in explained]

if shutil.which("groff"):
    pages = [*MAN.glob("man1/*"), *sorted(MAN.glob("man3/*"))[::10]]
    checked = subprocess.run(["groff", "-man", "-ww", "-z", *pages], capture_output=True, text=True)
    faults += checked.stderr.splitlines()

sys.exit("\n".join(faults) or 0)
