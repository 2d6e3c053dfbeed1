"""`parcell info` shows the settings as they are, and docs/settings.md has the same table."""

import os
from pathlib import Path

from jobs import BIN, run, run_tests

PARCELL = BIN / "parcell"


def test_the_manual_is_current() -> None:
    manual = Path(os.environ["SOURCE"], "docs/settings.md").read_text()
    table = "".join(line for line in manual.splitlines(keepends=True) if line.startswith("|"))
    assert table == run(PARCELL, "info", "--markdown").stdout, "paste in `parcell info --markdown`"


def test_info_reads_the_environment_and_the_machine() -> None:
    one = str(min(os.sched_getaffinity(0)))
    text = run("taskset", "-c", one, PARCELL, "info", env={"PARCELL_EAGER_LIMIT": "65536"}).stdout
    assert text.startswith(run(PARCELL, "--version").stdout.strip())
    for wanted in ("PARCELL_EAGER_LIMIT=64K", " 1 usable", "single copy", "membarrier", "vectors"):
        assert wanted in text


def test_mistakes() -> None:
    assert (
        "info" in run(PARCELL, "--help").stdout and "fuse" in run(PARCELL, "fuse", "--help").stdout
    )
    assert "usage" in run(PARCELL, status=2).stderr
    assert '"what"' in run(PARCELL, "what", status=2).stderr
    assert "usage" in run(PARCELL, "info", "more", status=2).stderr
    bad = {"PARCELL_SINGLE_COPY": "maybe"}
    assert "PARCELL_SINGLE_COPY" in run(PARCELL, "info", env=bad, status=2).stderr


run_tests(globals())
