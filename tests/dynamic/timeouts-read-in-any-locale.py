"""A timeout may have a decimal point in every locale, or the locale's own mark."""

import os
import subprocess
from pathlib import Path

from jobs import HELPERS, run, run_tests


def test_a_point_and_a_comma() -> None:
    Path("characters").write_text(
        "<code_set_name> TINY\n<escape_char> /\nCHARMAP\n<U002C> /x2c\nEND CHARMAP\n"
    )
    Path("rules").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n'
    )
    # It warns of the missing categories by its status. The helper checks the locale.
    subprocess.run(
        ["localedef", "-c", "--quiet", "-f", "./characters", "-i", "./rules", "./comma"],
        check=False,
    )
    for timeout in ("0.01", "0,01"):
        run(HELPERS / "impatient", timeout, env={"LOCPATH": os.getcwd()})


run_tests(globals())
