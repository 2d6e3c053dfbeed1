"""mpicc and mpicxx answer the build systems' questions, and work after being moved."""

import os
import shlex
import shutil
from pathlib import Path

from jobs import BIN, run, run_tests

PREFIX = BIN.resolve().parent
COMPILE = [f"-I{PREFIX}/include"]
LINK = [f"-L{PREFIX}/lib", f"-Wl,-rpath,{PREFIX}/lib", "-lmpi_abi"]
PROGRAM = """#include <mpi.h>
#include <stdio.h>
int main(int argc, char **argv) {
    MPI_Comm other;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL)
        MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, &other,
                       MPI_ERRCODES_IGNORE);
    puts("ran");
    return MPI_Finalize();
}
"""


def shown(*words: str, wrapper: str = "mpicc") -> list[str]:
    return shlex.split(run(BIN / wrapper, *words, env={"MPI_CC": "a b", "MPI_CXX": "c"}).stdout)


def test_probes() -> None:
    assert shown("-show") == shown("-link-info") == shown("--showme") == ["a", "b", *COMPILE, *LINK]
    assert shown("-compile-info") == ["a", "b", *COMPILE]
    assert shown("-showme:compile") == shown("--showme:compile") == COMPILE
    assert shown("-showme:link") == shown("--showme:link") == LINK
    assert shown("-showme:incdirs") == [f"{PREFIX}/include"]
    assert shown("-showme:version")[0] == shown("--showme:version")[0] == "Parcell"
    assert shown("-show", wrapper="mpicxx")[0] == "c"
    assert shown("-show", "-cc=d")[0] == "d"
    odd = ["-DA=\"$b' `c`\\", "", "x y.c"]
    assert run(
        "sh", "-c", "printf '%s\\n' " + run(BIN / "mpicc", "-show", *odd).stdout
    ).stdout.count("\n".join(odd))


def test_link_flags_come_only_with_linking() -> None:
    for flag in ("-c", "-E", "-S", "-M"):
        assert shown("-show", flag, "x.c") == ["a", "b", *COMPILE, flag, "x.c"]
    assert shown("-show", "-Xlinker", "-E", "x.o")[-3:] == LINK
    run(BIN / "mpicc", "-v")


def test_unknown_probes_and_compilers_fail() -> None:
    for probe in ("-showme:nothing", "--cray-print-opts=cflags"):
        run(BIN / "mpicc", probe, status=1)
    assert "MPI_CC" in run(BIN / "mpicc", "x.c", env={"MPI_CC": "absent"}, status=127).stderr


def test_moved_and_linked_to() -> None:
    """The program spawns while alone, so the library too must find its mpiexec."""
    for home, wrapper, source in (("a b", "mpicc", "x.c"), ("c,d", "mpicxx", "x.cc")):
        if wrapper == "mpicxx" and not shutil.which("c++"):
            continue
        for part in ("bin", "include", "lib"):
            shutil.copytree(PREFIX / part, Path(home, part), symlinks=True)
        Path(source).write_text(PROGRAM)
        Path(wrapper).symlink_to(f"{home}/bin/{wrapper}")
        run(f"./{wrapper}", "-Wall", "-Werror", source, "-o", "x")
        assert f"{home}/lib/libmpi_abi" in run("ldd", "x").stdout
        assert run("./x").stdout == "ran\nran\n"


def test_cmake_finds_it_in_a_path_with_spaces() -> None:
    if os.environ.get("SANITIZE"):
        return
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\nproject(x C)\nfind_package(MPI 5 REQUIRED)\n"
    )
    assert (
        "a b/lib/libmpi_abi"
        in run("cmake", "-B", "b", f"-DMPI_HOME={Path('a b').resolve()}").stdout
    )


run_tests(globals())
