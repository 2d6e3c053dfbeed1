"""Runs each check on hosts of its own, so that several can run at once."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).parent
SOURCE = Path(os.environ["SOURCE"])
SECONDS = 300

# These need all their ranks on one host.
ONE_HOST = {"window/windows-span-jobs"}

# These work on six ranks, though their own marks ask for fewer than five.
ANY_SIZE = {
    "collective/pending-collectives-are-independent",
    "file/concurrent-accesses-stay-whole",
    "file/every-form-moves-its-bytes-and-pointer",
    "file/faults-reach-every-rank-concerned",
    "file/hosts-keep-no-stale-page",
    "file/io-goes-on-while-ranks-compute",
    "file/representations-convert-each-element",
    "window/accumulates-are-atomic-per-element",
}


def rank_tests() -> list[str]:
    """Each name, and its number of ranks: six, unless it is written for fewer."""
    tests = []
    for folder in ("window", "file", "collective"):
        for path in sorted(SOURCE.glob(f"tests/{folder}/*.c")):
            name, text = f"{folder}/{path.stem}", path.read_text()
            sizes = re.search(r"^// ranks: (.*)", text, re.MULTILINE)
            if sizes and "// alone" not in text and name not in ONE_HOST:
                most = max(int(size) for size in sizes[1].split())
                tests.append(f"{name} {6 if most >= 5 or name in ANY_SIZE else most}")
    return tests


def checks(under_both: bool) -> list[str]:
    """Each is a function of scenes.py, a launcher, and perhaps a test."""
    names = [f"cut {launcher}" for launcher in ("hydra", "prrte", "pmi2")]
    for launcher in ("hydra", "prrte", "pmi2", "pmix"):
        names += [f"start {launcher}", f"kill {launcher}"]
    names += [f"hand_over {launcher}" for launcher in ("hydra", "prrte", "pmi2")]
    names += ["one_node pmi2", "hang hydra", "namesakes hydra"]
    for index, test in enumerate(rank_tests()):
        launchers = ("hydra", "prrte") if under_both else (("hydra", "prrte")[index % 2],)
        names += [f"test {launcher} {test}" for launcher in launchers]
    return names


def passes(check: str) -> bool:
    command = [str(HERE.parent / "with-hosts"), "-n", "1" if "one_node" in check else "3"]
    command += ["with-slurm"] if check.split()[1].startswith("pmi") else []
    command += [sys.executable, "-B", str(HERE / "scenes.py"), *check.split()]
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(
            ["timeout", "-s", "KILL", str(SECONDS), *command],
            cwd=folder,
            env={**os.environ, "TMPDIR": scratch},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
    verdict = "FAILED" if done.returncode else "passed"
    print(
        f"{verdict} {time.monotonic() - start:5.1f} s  {check}\n{done.stdout}", end="", flush=True
    )
    return done.returncode == 0


def main(words: list[str]) -> int:
    pattern = next((word for word in words if word != "--all"), "")
    chosen = [check for check in checks("--all" in words) if re.search(pattern, check)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0)) + 1) as pool:
        passed = sum(pool.map(passes, chosen))
    print(f"{passed} of {len(chosen)} checks across hosts passed")
    return 0 if chosen and passed == len(chosen) else 1


sys.exit(main(sys.argv[1:]))
