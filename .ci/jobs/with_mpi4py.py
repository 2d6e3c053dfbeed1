"""Objects, arrays, a window and a spawned child. The argument is the job's size."""

# mypy: disable-error-code=import-not-found

import sys

import numpy as np
from mpi4py import MPI

world, parent = MPI.COMM_WORLD, MPI.Comm.Get_parent()
assert MPI.Get_library_version().startswith("Parcell") and world.size == int(sys.argv[1])

if parent:
    parent.gather(parent.bcast(None) + world.rank)
    parent.Disconnect()
    sys.exit()

assert world.allgather({"rank": world.rank}) == [{"rank": rank} for rank in range(world.size)]
total = np.full(100_000, world.rank + 1.0)
world.Allreduce(MPI.IN_PLACE, total)
assert (total == world.size * (world.size + 1) / 2).all()

cells = np.zeros(world.size, "i8")
window = MPI.Win.Create(cells, cells.itemsize, comm=world)
mine = np.array([10 + world.rank])
window.Fence()
for target in range(world.size):
    window.Put(mine, target, target=world.rank)
window.Fence()
window.Free()
assert (cells == 10 + np.arange(world.size)).all()

children = world.Spawn(sys.executable, ["-m", "mpi4py", __file__, "2"], 2)
root = MPI.PROC_NULL if world.rank else MPI.ROOT
children.bcast(40, root)
answers = children.gather(None, root)
children.Disconnect()
if world.rank == 0:
    assert answers == [40, 41]
    print(f"ok: mpi4py on {world.size} ranks")
