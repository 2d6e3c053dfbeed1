/* The CPU back end: a cell is a thread, and its local store a mapping between two guard pages. */
#pragma once

#include "cell/world.h"
#include "message/patience.h"

#include <setjmp.h>

PC_GLOBAL const struct pc_moc_backend pc_moc_threads;

/* Before a world starts, on any back end: makes the bells, and decides how cells wait. */
void pc_moc_platform_start(const struct pc_moc_world *world, int cells_on_machine);
void pc_moc_platform_stop(void);

/* Ends every wait of the cells, now and later. */
void pc_moc_stop_cells(const struct pc_moc_world *world);

/* The cell that this thread is. */
struct pc_moc_thread {
    struct pc_moc_rank *rank; /* NULL in any other thread */
    jmp_buf *end;             /* where it goes when it is halted */
    uintptr_t store_start, store_size, stack_start, stack_size;
    struct pc_turns turns;
};

PC_GLOBAL _Thread_local struct pc_moc_thread pc_moc_thread;
