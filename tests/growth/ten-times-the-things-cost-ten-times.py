"""GROWTH_THINGS sets the smaller number of things, up to 1000."""

import os
import sys

from counting import instructions, prepare

FEW = int(os.environ.get("GROWTH_THINGS", "200"))
STEEPEST = 15  # n log n gives 14, and n squared 100

prepare()
# The first play takes the costs of first use, which would flatter the ratio.
counts = instructions(2, "many-things", FEW, FEW, 10 * FEW)
scenes = dict.fromkeys(name.split()[0] for name in counts)
assert len(scenes) > 20
faults = []
for scene in scenes:
    few, many = counts[f"{scene} {FEW}"], counts[f"{scene} {10 * FEW}"]
    print(f"{scene:36} {few // FEW:7} {many // (10 * FEW):7} instructions each: x{many / few:.1f}")
    if many > STEEPEST * few:
        faults.append(f"{scene} grows too fast")
sys.exit("\n".join(faults) or 0)
