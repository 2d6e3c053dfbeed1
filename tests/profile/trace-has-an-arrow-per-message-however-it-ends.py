"""mpiexec --trace writes valid JSON, with nested calls and the right arrow for each message."""

from __future__ import annotations

import json
import os
import resource
import signal
import subprocess
from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from typing import Any

from jobs import BIN, HELPERS, MPIEXEC, eventually, mpiexec, read_line, run, run_tests, start

Event = dict[str, Any]

SCENES = HELPERS / "scenes"
BOTH_ABIS = [SCENES, HELPERS.parent / "mpich/profiled-scenes"]
FILE = Path('a "trace" %s.json')


def check_nesting(events: list[Event]) -> None:
    ends: dict[tuple[int, int], list[Decimal]] = defaultdict(list)
    for event in sorted((e for e in events if e["ph"] == "X"), key=lambda e: e["ts"]):
        stack = ends[event["pid"], event["tid"]]
        while stack and stack[-1] <= event["ts"]:
            stack.pop()
        assert not stack or event["ts"] + event["dur"] <= stack[-1], event
        stack.append(event["ts"] + event["dur"])


def load() -> list[Event]:
    events: list[Event] = json.loads(FILE.read_text("utf-8"), parse_float=Decimal)["traceEvents"]
    check_nesting(events)
    return events


def trace(ranks: int, *command: object, status: int = 0) -> list[Event]:
    mpiexec("--trace", FILE, "-n", ranks, *command, status=status)
    return load()


def arrows(events: list[Event]) -> list[tuple[Event, Event]]:
    """The marks at the two ends of each arrow, which must agree."""
    marks = {(e["pid"], e["tid"], e["ts"]): e for e in events if e["name"] in ("send", "receive")}
    ends = {(e["ph"], e["id"]): marks[e["pid"], e["tid"], e["ts"]] for e in events if "id" in e}
    pairs = [(mark, ends["f", number]) for (phase, number), mark in ends.items() if phase == "s"]
    assert 2 * len(pairs) == sum("id" in e for e in events)
    for send, receive in pairs:
        assert (send["name"], receive["name"]) == ("send", "receive")
        assert all(send["args"][key] == receive["args"][key] for key in ("tag", "bytes"))
        assert send["ts"] < receive["ts"]
    return pairs


def names(events: list[Event], kind: str) -> list[str]:
    return sorted(e["args"]["name"] for e in events if e["name"] == kind)


def unfinished(events: list[Event]) -> list[tuple[int, str]]:
    return sorted((e["pid"], e["name"]) for e in events if e.get("args", {}).get("unfinished"))


def test_the_example_has_all_its_messages() -> None:
    run(BIN / "mpicc", "-O1", Path(os.environ["SOURCE"], "examples/heat.c"), "-o", "heat")
    events = trace(4, "./heat")
    assert names(events, "process_name") == [f"rank {rank}" for rank in range(4)]
    assert len(arrows(events)) == 500 * 4 * 2  # steps, ranks, neighbours
    assert sum(e["name"] == "MPI_Sendrecv" for e in events) == 500 * 4 * 4


def test_every_way_of_sending_has_its_arrow() -> None:
    for program in BOTH_ABIS:
        sends = {s["args"]["bytes"]: s for s, _ in arrows(trace(2, program, "every-way"))}
        assert sorted(sends) == [1, 2, 3, 4, 5, 6, 20000, 2**20]
        assert sends[2]["args"]["comm"] == 'a "b"\\\n%s é' + "\ufffd" * 4


def test_the_librarys_own_messages_have_none() -> None:
    assert not arrows(trace(2, SCENES, "buffers"))


def test_each_thread_has_a_track() -> None:
    events = trace(2, SCENES, "threads")
    assert names(events, "thread_name") == ['"talker"'] * 6 + ["scenes"] * 2
    assert len(arrows(events)) == 1200


def test_arrows_reach_spawned_ranks() -> None:
    events = trace(1, SCENES, "spawn")
    assert names(events, "process_name") == ["rank 0", "rank 0 of spawned job 1"]
    assert sorted((s["pid"], r["pid"]) for s, r in arrows(events)) == [(0, 1), (1, 0)]


def test_a_full_ring_loses_nothing() -> None:
    assert len(arrows(trace(3, SCENES, "flood", 6000))) == 18000


def test_a_loop_that_polls_is_not_drawn_call_by_call() -> None:
    runs = [e for e in trace(1, SCENES, "poll", 50000) if "calls" in e.get("args", {})]
    assert sum(e["args"]["calls"] for e in runs) == 100000 and len(runs) < 10000
    assert {"MPI_Iprobe", "polling"} <= {e["name"] for e in runs}


def peak_kilobytes(messages: int) -> int:
    job = start(MPIEXEC, "--trace", "/dev/null", SCENES, "flood", messages)
    _, job.returncode, usage = os.wait4(job.pid, 0)
    assert job.returncode == 0
    return usage.ru_maxrss


def test_memory_is_bounded() -> None:
    if not os.environ["SANITIZE"]:  # which keeps freed memory
        assert peak_kilobytes(150000) < peak_kilobytes(5000) + 2000


def test_a_bad_end_shows_the_calls_under_way() -> None:
    for scene, status, more in ("abort", 3, 0), ("kill", 137, 0), ("deadlock", 1, 1):
        events = trace(2, SCENES, scene, status=status)
        assert unfinished(events) == [(0, "MPI_Sendrecv")] + more * [(1, "MPI_Recv")], scene
        assert len(arrows(events)) == 1


def test_the_file_is_whole_during_the_run_and_after_a_signal() -> None:
    job = start(MPIEXEC, "--trace", FILE, "-n", 2, SCENES, "pause", stderr=subprocess.DEVNULL)
    assert read_line(job) == "ready"
    eventually(lambda: FILE.read_text().count('"id"') == 2 and FILE.read_text().endswith("]}\n"))
    assert len(arrows(load())) == 1
    job.send_signal(signal.SIGTERM)
    assert job.wait() == 128 + signal.SIGTERM
    assert unfinished(load()) == [(0, "MPI_Sendrecv")]


def test_a_bad_file_stops_the_job_from_starting() -> None:
    Path("program").write_text("#!precious")
    for path, why in [
        ("no/folder", "No such file"),
        ("/dev/full", "No space left"),
        ("program", "is a program"),
        ("-n", "name must follow"),
    ]:
        done = mpiexec("--trace", path, "echo", "started", status=2)
        assert "--trace" in done.stderr and why in done.stderr and not done.stdout, done
    assert Path("program").read_text() == "#!precious"


def test_a_file_that_cannot_grow_is_reported_and_stays_valid() -> None:
    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (8 << 20, 8 << 20))

    done = mpiexec("--trace", FILE, SCENES, "flood", 30000, status=1, preexec_fn=limit)
    assert f"{FILE} lacks the end of the run: File too large" in done.stderr, done
    assert len(load()) > 10000


run_tests(globals())
