"""usage: with_h5py.py write|read|read-serially FILE"""

# mypy: disable-error-code=import-not-found

import sys

import h5py
import numpy as np

action, name = sys.argv[1:]
whole = np.arange(600 * 600, dtype="d").reshape(600, 600)
layouts = {"plain": {}, "packed": {"chunks": (64, 64), "compression": "gzip"}}

if action == "read-serially":
    with h5py.File(name) as file:
        assert all((file[key][:] == whole).all() for key in layouts)
    print(f"ok: h5py, {action} {name}")
    sys.exit()

from mpi4py import MPI  # noqa: E402

world = MPI.COMM_WORLD
assert MPI.Get_library_version().startswith("Parcell") and world.size > 1
mine = np.s_[:, world.rank * 600 // world.size : (world.rank + 1) * 600 // world.size]
with h5py.File(name, action[0], driver="mpio", comm=world) as file:
    for key, options in layouts.items():
        if action == "write":
            file.create_dataset(key, whole.shape, "d", **options)
        data = file[key]
        with data.collective:
            if action == "write":
                data[mine] = whole[mine]
            else:
                assert (data[mine] == whole[mine]).all()
if world.rank == 0:
    print(f"ok: h5py, {action} {name} on {world.size} ranks")
