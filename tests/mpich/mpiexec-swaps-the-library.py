"""A program that was built for another MPI gets Parcell, or is reported; others are left alone."""

import os
import subprocess
import sys
from pathlib import Path

from jobs import run_tests

BUILD = Path(os.environ["BUILD"])
SANITIZE = [f"-fsanitize={os.environ['SANITIZE']}"] if os.environ["SANITIZE"] else []
WORLDS = {"mpich": "0x44000000", "standard": "0x101"}

# Another MPI, as it behaves without its own launcher.
OTHER_MPI = """
int MPI_Init(void) { return 0; }
int MPI_Finalize(void) { return 0; }
int MPI_Comm_size(long comm, int *size) { *size = 1; return 0; }
"""
PROGRAM = """
#include <stdio.h>
int MPI_Init(void *, void *), MPI_Finalize(void), MPI_Comm_size(long, int *);
int main(void) {
    int size;
    MPI_Init(0, 0);
    MPI_Comm_size(WORLD, &size);
    printf("%d\\n", size);
    return MPI_Finalize();
}
"""
SCRIPT = """
import ctypes, sys
mpi, size = ctypes.CDLL(sys.argv[1]), ctypes.c_int()
mpi.MPI_Init(None, None)
mpi.MPI_Comm_size(0x44000000, ctypes.byref(size))
print(size.value)
mpi.MPI_Finalize()
"""


def compile_c(source: str, *flags: object) -> None:
    subprocess.run(
        ["cc", "-w", "-xc", "-", "-xnone", *map(str, flags)], input=source.encode(), check=True
    )


def program_for(soname: str, abi: str = "mpich") -> Path:
    """It has DT_RPATH, which no search path in the environment overrides."""
    folder = Path(f"for-{soname}").absolute()
    if not folder.exists():
        folder.mkdir()
        compile_c(OTHER_MPI, "-shared", "-fPIC", f"-Wl,-soname,{soname}", "-o", folder / soname)
        (folder / "libmpi.so").symlink_to(soname)
        rpath = f"-Wl,--disable-new-dtags,-rpath,{folder}"
        world = f"-DWORLD={WORLDS[abi]}"
        compile_c(PROGRAM, *SANITIZE, world, folder / soname, rpath, "-o", folder / "program")
    return folder / "program"


def launch(*words: object, ranks: int = 2) -> subprocess.CompletedProcess[str]:
    command = [BUILD / "bin/mpiexec", "-n", ranks, *words]
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=100)


def check_is_one_job(*words: object) -> None:
    done = launch(*words)
    assert (done.returncode, done.stdout, done.stderr) == (0, "2\n2\n", ""), done


def test_each_name_is_swapped() -> None:
    check_is_one_job(program_for("libmpi.so.12"))
    check_is_one_job(program_for("libmpich.so.12"))
    check_is_one_job(program_for("libmpi_abi.so.1", "standard"))


def test_through_wrappers() -> None:
    check_is_one_job("env", "sh", "-c", f"{program_for('libmpi.so.12')}; true")


def test_a_script_that_loads_it_late() -> None:
    folder = program_for("libmpi.so.12").parent
    for name in [] if SANITIZE else ["libmpi.so.12", folder / "libmpi.so.12", folder / "libmpi.so"]:
        check_is_one_job(sys.executable, "-c", SCRIPT, name)


def test_parcells_own_programs_are_left_alone() -> None:
    Path("bin").mkdir()
    source = """int MPI_Initialized(int *), puts(const char *); char *getenv(const char *);
        int main(void) {
            int flag;
            MPI_Initialized(&flag);
            return puts(getenv("LD_AUDIT") ? "yes" : "no") < 0;
        }"""
    rpath = f"-Wl,-rpath,/nowhere:$ORIGIN/{os.path.relpath(BUILD.resolve() / 'lib', 'bin')}"
    compile_c(source, *SANITIZE, BUILD / "lib/libmpi_abi.so.1", rpath, "-o", "bin/audited")
    for words in (
        ["bin/audited"],
        ["--swap", "on", "bin/audited"],
        ["-wdir", "bin", "env", "A=1", "./audited"],
        ["-x", f"PATH=/nowhere:{Path.cwd()}/bin", "audited"],
        ["-path", "bin", "audited"],
        ["-wdir", "/", "bin/audited"],
    ):
        assert launch(*words).stdout == "no\nno\n", words
    Path("first").mkdir()
    Path("first/audited").symlink_to(program_for("libmpi.so.12").resolve())
    check_is_one_job("-x", f"PATH={Path.cwd()}/bin", "-path", "first", "audited")
    other = program_for("libmpi_abi.so.1", "standard").parent
    assert launch("-x", f"LD_LIBRARY_PATH={other}", "bin/audited").stdout == "yes\nyes\n"


def test_a_program_without_mpi_loads_none() -> None:
    done = launch("cat", "/proc/self/maps")
    assert "libc" in done.stdout and "libmpi" not in done.stdout and not done.stderr, done


def test_libraries_get_their_thread_storage() -> None:
    """The loader sizes that too early when it has an audit library."""
    for name, size in ("a", 3000), ("b", 500_000):
        storage = f"__thread char {name}[{size}] = {{7}};"
        compile_c(storage, "-shared", "-fPIC", "-o", f"lib{name}.so")
    source = """extern __thread char a[], b[];
        int main(int n, char **words) { return printf("%d %s\\n", a[0] + b[0], words[1]) < 0; }"""
    compile_c(source, "-include", "stdio.h", "-L.", "-la", "-lb", "-Wl,-rpath,$ORIGIN", "-o", "big")
    for tunables in [], ["GLIBC_TUNABLES=glibc.rtld.optional_static_tls=600:glibc.malloc.check=0"]:
        done = launch("env", *tunables, "./big", "x y")
        assert (done.stdout, done.stderr) == ("14 x y\n" * 2, ""), done


def test_another_mpi_is_stopped() -> None:
    program = program_for("libmpi.so.40")
    done = launch(program)
    assert done.returncode == 1 and not done.stdout, done
    assert f"another MPI, {program.parent}/libmpi.so.40" in done.stderr, done
    assert launch(program, ranks=1).stdout == "1\n"


def test_off_keeps_the_library_and_warns() -> None:
    done = launch("--swap", "off", program_for("libmpi.so.12"))
    assert done.stdout == "1\n1\n" and done.stderr.count("another MPI") == 2, done


def test_off_knows_parcell_wherever_it_is() -> None:
    Path("own").mkdir()
    Path("own/libmpi.so.12").symlink_to(BUILD / "lib/libmpi.so.12")
    flags = ["own/libmpi.so.12", "-Wl,-rpath,$ORIGIN/own", f"-DWORLD={WORLDS['mpich']}"]
    compile_c(PROGRAM, *SANITIZE, *flags, "-o", "ours")
    check_is_one_job("--swap=OFF", "./ours")


def test_on_replaces_a_library_of_any_name() -> None:
    if not SANITIZE:
        check_is_one_job("--swap", "on", program_for("libmpi_vendor.so.12"))


def test_the_users_lists_are_kept() -> None:
    inner = [BUILD / "bin/mpiexec", "--swap", "on", "sh", "-c", "echo $LD_PRELOAD $LD_AUDIT"]
    if not SANITIZE:
        shown = launch("-x", "LD_PRELOAD=libm.so.6", *inner, ranks=1).stdout.split()
        lib = BUILD.resolve() / "lib"
        assert shown == [f"libm.so.6:{lib}/libmpi.so.12", f"{lib}/libparcell_swap.so"], shown


run_tests(globals())
