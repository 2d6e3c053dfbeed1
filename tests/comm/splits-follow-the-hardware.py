"""Splitting by resource follows the ranks' binding, and gives no communicator without hwloc."""

import os
import subprocess
import sys
from pathlib import Path

SKIP = 77
cpus = [str(cpu) for cpu in sorted(os.sched_getaffinity(0))[:2]]
if len(cpus) < 2:
    sys.exit(SKIP)


def run(mode, **variables):
    build, helpers = os.environ["BUILD"], os.environ["HELPERS"]
    command = [f"{build}/bin/mpiexec", "-n", "4", f"{helpers}/split-by-resource", mode, *cpus]
    subprocess.run(command, env={**os.environ, **variables}, check=True)


# An empty file of its name keeps the real library from being loaded.
Path("libhwloc.so.15").touch()
run("without", LD_LIBRARY_PATH=os.getcwd())

if not Path("/usr/include/hwloc.h").exists():
    sys.exit(SKIP)
host = f"package:1 core:2 pu:1(indexes={','.join(cpus)})"
run("with", HWLOC_SYNTHETIC=host, HWLOC_THISSYSTEM="1")
