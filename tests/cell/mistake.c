// helper
/* Makes the mistake that its argument names, or none. */
#include "cells.h"

enum mistake {
    NONE,
    ABORT,
    HOST_ABORT,
    DEADLOCK,
    UNRECEIVED,
    TRUNCATED,
    FULL_BUFFER,
    FULL_QUEUE,
    BAD_RANK,
    PENDING,
    MANY_CELLS,
    LARGE_STORE,
    EARLY,
    STACK_DATA,
    OVERRUN,
    MISTAKES
};

static const char *const names[MISTAKES] = {
    "none",       "abort",       "host-abort", "deadlock",   "unreceived",
    "truncated",  "full-buffer", "full-queue", "bad-rank",   "pending",
    "many-cells", "large-store", "early",      "stack-data", "overrun"};

static MOC_CELL void do_nothing(int index, void *data)
{
    (void)index;
    (void)data;
}

/* The last cell errs, while the first polls and the others wait, all for ever. */
static MOC_CELL void err(const MOC_Cell *cell, enum mistake mistake, int rank, int size)
{
    char *bytes = (char *)cell->store;
    MOC_Request request;
    int flag = 0;
    while (rank == cell->hosts && !flag)
        MOC_Iprobe(0, 0, WORLD, &flag, IGNORE);
    if (rank != size - 1)
        MOC_Recv(NULL, 0, MOC_BYTE, 0, 0, WORLD, IGNORE);
    if (mistake == ABORT)
        MOC_Abort(WORLD, 42);
    if (mistake == BAD_RANK)
        MOC_Ssend(bytes, 1, MOC_BYTE, -300, 0, WORLD);
    if (mistake == TRUNCATED)
        MOC_Sendrecv(bytes, 100, MOC_BYTE, rank, 0, bytes + 100, 60, MOC_BYTE, rank, 0, WORLD,
                     IGNORE);
    if (mistake == FULL_BUFFER && !MOC_Buffer_attach(bytes, 1024))
        MOC_Bsend(bytes + 1024, 2000, MOC_BYTE, 0, 0, WORLD);
    if (mistake == PENDING)
        MOC_Irecv(bytes, 1, MOC_BYTE, 0, 0, WORLD, &request);
    if (mistake == STACK_DATA)
        MOC_Parallel_for(1, do_nothing, &flag);
    if (mistake == OVERRUN)
        ((volatile char *)bytes)[cell->store_size] = 1;
}

static MOC_CELL void run_cell(const MOC_Cell *cell)
{
    enum mistake mistake = *(enum mistake *)cell->argument;
    MOC_Request request;
    int rank, size;
    MOC_Comm_rank(WORLD, &rank);
    MOC_Comm_size(WORLD, &size);
    if (mistake == DEADLOCK && cell->index > 0)
        MOC_Ssend(NULL, 0, MOC_BYTE, rank + 1 < size ? rank + 1 : 0, 17, WORLD);
    if (mistake == UNRECEIVED && !MOC_Buffer_attach(cell->store, STORE / 2))
        MOC_Bsend((char *)cell->store + STORE / 2, 10000, MOC_BYTE, 0, 5, WORLD);
    for (int i = 0; mistake == FULL_QUEUE && i < 1000; i++)
        MOC_Isend(cell->store, 10000, MOC_BYTE, 0, 5, WORLD, &request);
    if (mistake == FULL_QUEUE)
        MOC_Wait(&request, IGNORE);
    if (mistake != NONE && mistake != DEADLOCK && mistake != UNRECEIVED)
        err(cell, mistake, rank, size);
}

int main(int argc, char **argv)
{
    int mistake = 0;
    enum mistake *argument;
    while (argc > 1 && mistake < MISTAKES && strcmp(argv[1], names[mistake]) != 0)
        mistake++;
    if (mistake != EARLY)
        MOC_Init(&argc, &argv);
    MOC_Alloc_mem(sizeof *argument, &argument);
    *argument = (enum mistake)mistake;
    MOC_Start_cells(run_cell, mistake == MANY_CELLS ? 100000 : 3,
                    mistake == LARGE_STORE ? 1 << 20 : STORE, argument);
    if (mistake == HOST_ABORT)
        MOC_Abort(WORLD, 43);
    if (mistake == DEADLOCK)
        MOC_Barrier(WORLD);
    MOC_Join_cells();
    MOC_Free_mem(argument);
    return MOC_Finalize();
}
