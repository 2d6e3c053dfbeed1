"""FFTW: a plane wave in a cube is transformed forth and back. It must end as a single spike."""

# mypy: disable-error-code=import-not-found

import sys
from ctypes import CDLL, RTLD_GLOBAL, byref, c_ssize_t, c_void_p

import numpy as np
from timing import WORLD, report, timed

SIDE = 96
WAVE = (70, 5, 7)
TRIPS = 30
FORWARD, BACKWARD, ESTIMATE = -1, 1, 64  # a measured plan would differ from library to library

CDLL("libmpi.so.12", RTLD_GLOBAL)  # mpi4py has loaded it; FFTW leaves that to the program
fftw = CDLL(f"{sys.prefix}/lib/libfftw3_mpi.so")
fftw.fftw_mpi_local_size_3d.restype = c_ssize_t
fftw.fftw_mpi_plan_dft_3d.restype = c_void_p
fftw.fftw_mpi_init()

shape = [c_ssize_t(SIDE)] * 3
count, first = c_ssize_t(), c_ssize_t()
room = fftw.fftw_mpi_local_size_3d(*shape, WORLD.handle, byref(count), byref(first))
space = np.zeros(room, dtype=complex)
address = c_void_p(space.ctypes.data)
forth, back = (
    c_void_p(fftw.fftw_mpi_plan_dft_3d(*shape, address, address, WORLD.handle, sign, ESTIMATE))
    for sign in (FORWARD, BACKWARD)
)

slab = space[: count.value * SIDE**2].reshape(-1, SIDE, SIDE)
i, j, k = np.ogrid[first.value : first.value + count.value, :SIDE, :SIDE]
slab[:] = np.exp(2j * np.pi * ((WAVE[0] * i + WAVE[1] * j + WAVE[2] * k) % SIDE) / SIDE)


def transform() -> None:
    for _ in range(TRIPS):
        fftw.fftw_execute(forth)
        fftw.fftw_execute(back)
    fftw.fftw_execute(forth)


seconds = timed(transform)
spike = (i == WAVE[0]) & (j == WAVE[1]) & (k == WAVE[2])
scale = float(SIDE**3) ** (TRIPS + 1)  # FFTW does not normalise
report(seconds, (abs(slab / scale - spike) < 1e-10).all())
