"""h5py: a matrix is written by rows, by columns and compressed, and read back in strides."""

# mypy: disable-error-code=import-not-found

import os

import h5py
import numpy as np
from timing import WORLD, report, timed

SIDE = 1200
CHECKPOINTS = 8
NAME = "checkpoint.h5"

rank, size = WORLD.rank, WORLD.size
whole = np.arange(SIDE**2, dtype="d").reshape(SIDE, SIDE)
mine = slice(rank * SIDE // size, (rank + 1) * SIDE // size)
packed = {"chunks": (128, 128), "compression": "gzip", "compression_opts": 1}
checks = []


def write(values: "np.ndarray") -> None:
    with h5py.File(NAME, "w", driver="mpio", comm=WORLD) as file:
        file.create_dataset("rows", whole.shape, "d")[mine] = values[mine]
        for key, options in ("columns", {}), ("packed", packed):
            dataset = file.create_dataset(key, whole.shape, "d", **options)
            with dataset.collective:
                dataset[:, mine] = values[:, mine]


def read(values: "np.ndarray") -> None:
    with h5py.File(NAME, "r", driver="mpio", comm=WORLD) as file:
        dataset = file["columns"]
        with dataset.collective:
            checks.append((dataset[rank::size] == values[rank::size]).all())


def save_and_restore() -> None:
    for left in reversed(range(CHECKPOINTS)):
        values = whole + left
        write(values)
        read(values)


seconds = timed(save_and_restore)
if rank == 0:
    with h5py.File(NAME) as serial:
        checks += [(serial[key][:] == whole).all() for key in ("rows", "columns", "packed")]
    os.remove(NAME)
report(seconds, all(checks))
