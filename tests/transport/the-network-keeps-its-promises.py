"""The network transport on one machine, over loopback."""

import os
import socket
from pathlib import Path

from jobs import HELPERS, MPI_ERROR, mpiexec, run, run_tests

NET = {"PARCELL_TRANSPORT": "net"}
HOSTS = {"PARCELL_PRETEND_HOSTS": "3"}
HASTY = {"PARCELL_NET_TIMEOUT": "2"}
SOAK = HELPERS.parent / "soak/random-traffic-arrives-whole-and-in-order"


def play(scene, ranks=2, env=NET, **options):
    return mpiexec("-n", ranks, HELPERS / "networked", scene, env=env, **options)


def strict():
    support = Path(os.environ["SOURCE"], "tests/support")
    if not Path("libfabric.so.1").exists():
        run("cc", "-shared", "-fPIC", "-o", "libfabric.so.1", support / "strict-fabric.c")
    real = run("cc", "-print-file-name=libfabric.so").stdout.strip()
    return {**NET, "LD_LIBRARY_PATH": str(Path.cwd()), "REAL_FABRIC": real}


def test_only_a_networked_job_loads_libfabric():
    assert play("modules", env={"PARCELL_TRANSPORT": "auto"}).stdout == ""
    assert "libfabric" in play("modules").stdout


def test_loading_it_leaves_signals_and_the_environment_alone():
    play("signals")


def test_a_missing_provider_is_named():
    error = play("talk", env={**NET, "FI_PROVIDER": "pigeon"}, status=MPI_ERROR).stderr
    assert "FI_PROVIDER=pigeon" in error, error


def test_connections_are_made_on_first_use():
    play("neighbours", 8)


def test_a_message_moves_while_both_ends_are_away():
    play("away")


def test_a_slow_rank_is_not_lost_and_its_peers_sleep():
    play("slow", 3, {**HOSTS, **HASTY})


def test_nor_is_one_that_works_off_a_backlog():
    play("backlog", 2, {**HOSTS, **HASTY})


def test_a_silent_rank_is_named_though_nobody_talks_with_it():
    error = play("freeze", 3, {**HOSTS, **HASTY}, status=1).stderr
    assert f"rank 1: lost rank 2 on host {socket.gethostname()}" in error, error


def test_ranks_may_part_at_different_times():
    assert play("sessions", 3, {**HOSTS, **HASTY}).stderr == ""


def test_an_exit_handler_may_finalize():
    assert play("late").stderr == ""


def test_and_may_use_a_file_first():
    assert play("late-file", 3, HOSTS).stderr == ""


def test_a_demanding_provider_is_obeyed():
    play("talk", 3, strict())
    mpiexec("-n", 2, SOAK, env=strict())


def test_disconnecting_completes_freed_receives():
    play("disconnect", 4)
    play("disconnect", 4, strict())
    play("disconnect-behind", 4)


def test_an_error_of_the_provider_names_the_peer():
    error = play("talk", env={**strict(), "STRICT_FAIL": "20"}, status=1).stderr
    assert "lost rank" in error, error
    assert "No route to host" in error, error


run_tests(globals())
