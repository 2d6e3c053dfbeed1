/* The CPU back end: a cell is a thread, and its local store a mapping between two guard pages. */
#pragma once

#include "cell/world.h"

PC_GLOBAL const struct pc_moc_backend pc_moc_threads;

/* Before a world starts, on any back end: makes the bells, and decides how cells wait. */
void pc_moc_platform_start(const struct pc_moc_world *world, int cells_on_machine);
void pc_moc_platform_stop(void);

/* Ends every wait of the cells, now and later. */
void pc_moc_stop_cells(const struct pc_moc_world *world);

/* The cell that this thread is. */
struct pc_moc_thread {
    struct pc_moc_rank *rank; /* NULL in any other thread */
    uintptr_t store_start, store_size, stack_start, stack_size;
    bool shares_core;                /* someone else ran during its last yield */
    int64_t yields_are_costly_until; /* someone kept the core for long */
};

PC_GLOBAL _Thread_local struct pc_moc_thread pc_moc_thread;
