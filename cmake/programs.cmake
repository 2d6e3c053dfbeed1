# mpiexec, the compiler wrappers and the parcell tool.
