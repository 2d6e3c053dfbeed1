"""PETSc: Poisson's equation on the unit square, by conjugate gradients with algebraic multigrid.

The five-point stencil is exact for u = x(1-x)y(1-y), so the solution is known.
"""

# mypy: disable-error-code=import-not-found

import numpy as np
from petsc4py import PETSc
from timing import report, timed

SIDE = 300
SOLVES = 18

matrix = PETSc.Mat().createAIJ(SIDE**2, nnz=(5, 2))
points = np.arange(*matrix.getOwnershipRange(), dtype=PETSc.IntType)
row, column = divmod(points, SIDE)
columns = points[:, None] + np.array([-SIDE, -1, 0, 1, SIDE], dtype=PETSc.IntType)
inside = np.stack([row > 0, column > 0, row >= 0, column < SIDE - 1, row < SIDE - 1], axis=1)
starts = np.concatenate([[0], inside.sum(axis=1).cumsum()]).astype(PETSc.IntType)
weights = np.broadcast_to([-1.0, -1.0, 4.0, -1.0, -1.0], inside.shape)
matrix.setValuesCSR(starts, columns[inside], weights[inside])
matrix.assemble()

spacing = 1 / (SIDE + 1)
x, y = (row + 1) * spacing, (column + 1) * spacing
solution, source = matrix.createVecs()
source.array[:] = 2 * spacing**2 * (x * (1 - x) + y * (1 - y))

solver = PETSc.KSP().create()
solver.setOperators(matrix)
solver.setType("cg")
solver.getPC().setType("gamg")
solver.setTolerances(rtol=1e-11)


def solve() -> None:
    for _ in range(SOLVES):
        solver.solve(source, solution)


seconds = timed(solve)
error = abs(solution.array - x * (1 - x) * y * (1 - y)).max()
report(seconds, solver.getConvergedReason() > 0 and error < 1e-10)
