"""GROWTH_RANKS sets the size of the larger all-to-all, which needs about 20 MiB a rank."""

import os
import sys

from counting import instructions, prepare
from jobs import HELPERS, lines, run_tests

FEW, MANY = 16, 160


def kib(ranks: int, scene: str) -> int:
    return max(int(line) for line in lines("-n", ranks, HELPERS / "many-ranks", scene))


def test_a_send_and_a_poll_take_no_more_instructions() -> None:
    few, many = (instructions(ranks, "many-ranks", "calls") for ranks in (FEW, MANY))
    assert len(few) == 2
    for name, count in few.items():
        print(f"  {name}: {count} on {FEW} ranks, {many[name]} on {MANY}")
        assert many[name] < 1.1 * count


def test_a_halo_exchange_takes_no_more_memory() -> None:
    few, many = kib(FEW, "halo"), kib(MANY, "halo")
    print(f"  resident KiB: {few} on {FEW} ranks, {many} on {MANY}")
    assert many < 1.25 * few


def test_an_all_to_all_keeps_to_its_bound() -> None:
    page = os.sysconf("SC_PAGESIZE") // 1024
    ring = -(-20 // page) * page
    for ranks in FEW, int(os.environ.get("GROWTH_RANKS", "32")):
        used, bound = kib(ranks, "all-to-all"), 3 * 1024 + ring * ranks
        print(f"  shared KiB a rank: {used} on {ranks} ranks, of at most {bound}")
        assert used <= bound


if os.environ.get("PARCELL_TRANSPORT") == "net":
    sys.exit(77)
prepare()
os.environ["PARCELL_SINGLE_COPY"] = "off"  # which would spare the pools
run_tests(globals())
