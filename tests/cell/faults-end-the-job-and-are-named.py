"""With the argument "cuda", this runs the GPU's build of the same program."""

import os
import signal
import sys

from jobs import HELPERS, MPI_ERROR, mpiexec, run, run_tests

ON_GPU = sys.argv[1:] == ["cuda"]
PROGRAM = HELPERS / ("cuda" if ON_GPU else ".") / "mistake"


def says(mistake, *phrases, ranks=1, status=MPI_ERROR):
    text = mpiexec("-n", ranks, PROGRAM, mistake, status=status).stderr
    assert all(phrase in text for phrase in phrases), text


def test_no_mistake():
    assert not mpiexec("-n", 2, PROGRAM, "none").stderr


def test_aborts_end_waits_and_polls():
    says("abort", "rank 1: cell 2 (MOC rank 7): MOC_Abort:", "code 42", ranks=2, status=42)
    says("host-abort", "MOC_Abort: the program ends the job, with code 43.", status=43)


def test_deadlocks_say_who_waits():
    says(
        "deadlock",
        "MOC rank 1 waits in MOC_Barrier for rank 0.",
        "MOC rank 4 waits in MOC_Ssend for rank 5, tag 17.",
        "MOC rank 7 waits in MOC_Ssend for rank 0, tag 17.",
        ranks=2,
    )
    says("unreceived", "MOC rank 3 waits in the end of its program for its buffered messages")


def test_errors_give_their_values():
    says("truncated", "MOC_Sendrecv: the message from rank 3 has 100 bytes", "holds only 60.")
    says("full-buffer", "MOC_Bsend: the message has 2000 bytes", "room for 992 of its 1024")
    says("full-queue", "messages that wait for a receive is full: it holds 2056")
    says("bad-rank", "MOC_Ssend: dest is -300, and the ranks are 0 to 3.")
    says("pending", "the end of its program: the rank still has requests (1).")
    says("early", "MOC_Alloc_mem: called before MOC_Init.")


def test_starts_that_cannot_work():
    says("many-cells", "MOC_Start_cells: cells is 100000, and at most", "resident", ranks=2)
    says("large-store", "MOC_Start_cells: store_size is 1048576, and a cell has room for at most")


def test_threads_are_held_to_what_a_block_can_do():
    if os.environ["SANITIZE"]:  # which moves locals off the stack, and takes over faults
        return
    says("stack-data", "MOC_Parallel_for: data is on the stack")
    if not ON_GPU:
        run(PROGRAM, "overrun", status=-signal.SIGSEGV)


run_tests(globals())
