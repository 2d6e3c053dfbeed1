# moc.h, and the CUDA builds of its tests and benchmarks.
