"""mpiexec takes Hydra's and Open MPI's options, and says what is wrong with bad ones."""

import os
import socket
from pathlib import Path

from jobs import BIN, HELPERS, lines, mpiexec, run, run_tests

RANK = HELPERS / "rank"
WHO = ("sh", "-c", "echo $PMI_RANK/$PMI_SIZE $MPI_LOCALRANKID/$MPI_LOCALNRANKS")
SHOW = ("sh", "-c", "echo $PMI_RANK:$A:$B")


def test_ways_to_give_the_size() -> None:
    Path("hosts").write_text(f"# mine\n\nlocalhost:1\n{socket.gethostname()} slots=1 max_slots=9\n")
    for words in (
        "-n 2",
        "-np 2",
        "--np 2",
        "--np=2",
        "-ppn 2",
        "-host localhost:2",
        "-hosts 127.0.0.1,::1",
        "-f hosts",
        "--hostfile hosts",
        "--map-by ppr:2:node",
        "-n 2 -host localhost -ppn 1 -genvall --oversubscribe --allow-run-as-root --mca a b --",
    ):
        assert lines(*words.split(), *WHO) == ["0/2 0/2", "1/2 1/2"], words
    assert run(BIN / "mpirun", *WHO).stdout == "0/1 0/1\n"


def test_several_programs_make_one_job() -> None:
    assert lines(RANK, "hello", ":", "-n", 2, RANK, "hello") == [
        "0 of 3, program 0",
        "1 of 3, program 1",
        "2 of 3, program 1",
    ]


def test_maxprocs_is_each_programs_own() -> None:
    show = (RANK, "maxprocs")
    assert lines(*show, ":", "-n", 2, *show) == ["0: 1", "1: 2", "2: 2"]
    child = {"CHILD": f"{RANK} maxprocs"}
    assert lines("-n", 2, RANK, "child", ":", RANK, "none", env=child) == ["0: 1"] * 2


def test_variables() -> None:
    old = {"A": "old", "B": "kept"}
    assert lines("-env", "A", 1, *SHOW, ":", "-genv", "B", 2, *SHOW, env=old) == [
        "0:1:2",
        "1:old:2",
    ]
    assert lines("-x", "A=1=2", "-x", "B", *SHOW, ":", *SHOW, env=old) == [
        "0:1=2:kept",
        "1:1=2:kept",
    ]
    assert lines("-env", "A=near", "-genv", "A=far", "printenv", "A", env=old) == ["near"]
    assert lines("-genvlist", "B", *SHOW, env=old) == ["0::kept"]
    assert lines("-envnone", *SHOW, ":", *SHOW, env=old) == ["0::", "1:old:kept"]
    assert lines("-initial-errhandler", "mpi_errors_return", RANK, "errhandler") == ["returns"]


def test_folders_and_paths() -> None:
    Path("a b").mkdir()
    for name in ("here", "a b/there"):
        Path(name).write_text("pwd -P\n")  # with no #! line
        Path(name).chmod(0o755)
    here = os.getcwd()
    assert lines("here") == lines("-path", "/nowhere:a b", "there") == [here]
    assert lines("-wdir", "a b", "./there") == lines("-wdir", "a b", "./here") == [f"{here}/a b"]
    assert lines("-wdir", "a b", "printenv", "PWD", env={"PWD": here}) == [f"{here}/a b"]


def test_ranks_are_bound_only_on_request() -> None:
    def cpus(*words: object) -> list[str]:
        found = lines(*words, "-l", "grep", "Cpus_allowed_list", "/proc/self/status")
        return [line.split()[-1] for line in found]

    everywhere = cpus("--bind-to", "none")
    assert cpus("-n", 2) == cpus("-n", 2, "--map-by", "core") == everywhere * 2
    mine = [str(cpu) for cpu in sorted(os.sched_getaffinity(0))]
    assert cpus("-n", 3, "--bind-to", "hwthread") == (mine * 3)[:3]
    assert cpus("--bind-to", "core", "--map-by", f"node:PE={len(mine)}") == everywhere


def test_mistakes_are_named_once() -> None:
    Path("plain").write_text("")
    Path("script").write_text("#!/no/such/shell\n")
    Path("script").chmod(0o755)
    Path("far").write_text("localhost\nfar;away\n")
    for words, status, wanted in (
        ("", 2, "no program"),
        ("true :", 2, "no program"),
        ("--frobnicate true", 2, "unknown option --frobnicate"),
        ("-n", 2, "-n: a value is missing"),
        ("-n 0 true", 2, '-n: "0" is not'),
        ("-n 2x true", 2, '"2x" is not'),
        ("-n 1048576 true : true", 2, "at most 1048576"),
        ("-l=1 true", 2, "takes no value"),
        ("--stdin 2 -n 2 true", 2, "no rank 2"),
        ("--bind-to moon true", 2, '"moon" is not one of'),
        ("-initial-errhandler shrug true", 2, '"shrug" is not one of'),
        ("-host -oProxyCommand true", 2, "neither a host's name nor"),
        ("--via ssh true", 2, '"ssh" is not one of'),
        ("--via ./srun true", 2, "cannot find ./srun"),
        ("-f far true", 2, "far, line 2"),
        ("-f absent true", 2, "cannot read absent"),
        ("-n 4 -genv PARCELL_EAGER_LIMIT lots true", 2, "PARCELL_EAGER_LIMIT"),
        ("-n 4 -wdir absent true", 1, "folder absent"),
        ("-n 4 -outfile-pattern absent/%r true", 1, "absent/0"),
        ("-n 4 echo never : ./absent", 127, "cannot run ./absent"),
        ("-n 4 ./plain", 126, "Permission denied"),
        ("-n 4 ./script", 126, "interpreter is missing"),
    ):
        done = mpiexec(*words.split(), status=status)
        assert wanted in done.stderr and done.stderr.count("\n") == 1 and not done.stdout, done


def test_an_unknown_setting_is_mentioned_once() -> None:
    done = mpiexec("-n", 2, RANK, "hello", ":", RANK, "hello", env={"PARCELL_EAGER_LIMT": "9K"})
    assert done.stderr.count("PARCELL_EAGER_LIMT") == 1


def test_the_manual_has_every_option() -> None:
    assert mpiexec("--version").stdout.startswith("mpiexec (Parcell) ")
    manual = Path(os.environ["SOURCE"], "docs/running.md").read_text()
    rows = [row for row in mpiexec("--help").stdout.splitlines() if row.startswith("  -")]
    options = [word for row in rows for word in row.split("  ")[1].split() if word[0] == "-"]
    assert len(options) > 40
    assert not [word for word in options if f"`{word}`" not in manual and f"`{word} " not in manual]


run_tests(globals())
