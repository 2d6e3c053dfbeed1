"""Children that wait in MPI_Init for one that has only a session get a report that says so."""

from jobs import HELPERS, mpiexec, run_tests


def test_the_report_names_the_call_and_the_child() -> None:
    shared_memory = {"PARCELL_TRANSPORT": "auto"}  # the network tells only of a lost rank
    report = mpiexec("-n", 1, HELPERS / "half-starting", status=1, env=shared_memory).stderr
    assert "rank 0: in MPI_Init" in report, report
    assert "waiting for rank 1 to make the same call" in report, report


run_tests(globals())
