"""For tests that count instructions, where a clock would be too noisy to judge by."""

from __future__ import annotations

import os
import re
import sys
import tempfile
from pathlib import Path

from jobs import HELPERS, mpiexec


def prepare() -> None:
    """On one core every job is crowded, and takes the same paths on any machine. A rank that
    sleeps at once spends no instructions on waiting. The counts are those of shared memory."""
    if os.environ.get("SANITIZE") or os.environ.get("PARCELL_TRANSPORT") == "net":
        sys.exit(77)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ["PARCELL_SPIN_MICROSECONDS"] = "0"


def instructions(ranks: int, helper: str, *arguments: object) -> dict[str, int]:
    """Rank 0's count for each stretch that the helper names."""
    program = [HELPERS / helper, *arguments]
    with tempfile.TemporaryDirectory() as folder:
        callgrind = ["valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={folder}/dump"]
        mpiexec("-n", 1, *callgrind, *program, ":", "-n", ranks - 1, *program)
        dumps = sorted(Path(folder).glob("dump.*"), key=lambda dump: int(dump.suffix[1:]))
        found = [
            re.findall(r"Client Request: ([^\n]*).*?\nsummary: (\d+)", dump.read_text(), re.DOTALL)
            for dump in dumps
        ]
    return {name: int(count) for [(name, count)] in found}
