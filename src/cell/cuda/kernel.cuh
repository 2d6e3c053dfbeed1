/* The kernel. It is outside the namespace, where nvcc would look up the program's name first. */
template <void (*program)(const MOC_Cell *)>
__global__ void __launch_bounds__(parcell::THREADS, 2) parcell_kernel(parcell::pc_moc_world world)
{
#ifdef __CUDA_ARCH__
    parcell::clear_block();
    if (threadIdx.x != 0) {
        parcell::serve();
        return;
    }
    parcell::pc_moc_rank *me = parcell::start_block(&world);
    program(&me->cell);
    parcell::pc_moc_linger(me);
#endif
}

/* A kernel is made for each program, so that must be the name of a function. */
#define MOC_Start_cells(program, ...)                                                       \
    parcell::parcell_start_cells(parcell::backend(), (const void *)parcell_kernel<program>, \
                                 __VA_ARGS__)
#define MOC_Alloc_mem(...) parcell::parcell_alloc_cell_memory(parcell::backend(), __VA_ARGS__)
