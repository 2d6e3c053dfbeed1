"""Has spin search every state of each model, and then find each fault that can be seeded in it.

A model's faults are its own FAULT(name)s, and those of included files in its line of "faults:".
"""

import os
import re
import subprocess
import sys
from pathlib import Path

MODELS = Path(__file__).resolve().parent


def faults_of(model: Path) -> list[str]:
    text = model.read_text()
    included = " ".join(re.findall(r"faults: (.*)", text)).split()
    return sorted({*re.findall(r"FAULT\((\w+)\)", text), *included})


def number_of(fault: str) -> int:
    return int(re.findall(rf'case (\d+): Printf\("{fault}"\)', Path("pan.c").read_text())[0])


def search(fault: int) -> str:
    done = subprocess.run(
        ["./pan", "-n", "-m100000", "-w21"],
        env={"FAULT": str(fault)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert "too small" not in done.stdout, done.stdout
    return done.stdout


def check(model: Path) -> None:
    subprocess.run(["spin", "-a", model], check=True)
    seeded = '-DSEEDED_FAULT=atoi(getenv("FAULT"))'
    subprocess.run(["cc", "-w", "-DSAFETY", "-DNOFAIR", seeded, "pan.c", "-o", "pan"], check=True)
    report = search(0)
    assert "errors: 0" in report and "Search not completed" not in report, report
    print(f"{model.name} holds in", re.findall(r"(\S+) states, stored", report)[0], "states")
    for fault in faults_of(model):
        found = re.search(
            r"pan:1: (assertion violated|invalid end state)", search(number_of(fault))
        )
        assert found, f"{model.name} does not notice the fault {fault}"
        print(f"  {fault}: {found[1]}")


if os.environ.get("SANITIZE"):
    sys.exit(77)
for name in sys.argv[1:] or ["ring", "shuttle", "doorbell", "sleep", "threads", "lane"]:
    check(MODELS / f"{name}.pml")
