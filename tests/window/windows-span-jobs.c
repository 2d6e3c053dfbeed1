// ranks: 2
/* Each job has a segment of its own, and either may hold the window's rank 0. */
#include "check.h"

enum { ROUNDS = 200 };

static void count_together(MPI_Comm comm, bool allocated)
{
    int size;
    long *counter, seen;
    MPI_Win win;
    MPI_Comm_size(comm, &size);
    if (allocated) {
        MPI_Win_allocate(sizeof *counter, 1, MPI_INFO_NULL, comm, &counter, &win);
    } else {
        MPI_Alloc_mem(sizeof *counter, MPI_INFO_NULL, &counter);
        MPI_Win_create(counter, sizeof *counter, 1, MPI_INFO_NULL, comm, &win);
    }
    *counter = 0;
    MPI_Barrier(comm);
    for (int i = 0; i < ROUNDS * size; i++) {
        int rank = i % size;
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
        MPI_Get(&seen, 1, MPI_LONG, rank, 0, 1, MPI_LONG, win);
        MPI_Win_flush(rank, win);
        seen++;
        MPI_Put(&seen, 1, MPI_LONG, rank, 0, 1, MPI_LONG, win);
        MPI_Win_unlock(rank, win);
    }
    MPI_Barrier(comm);
    for (int rank = 0; rank < size; rank++) {
        MPI_Aint bytes;
        int unit;
        long *theirs;
        MPI_Win_shared_query(win, rank, &bytes, &unit, &theirs);
        CHECK(bytes == sizeof *theirs || (bytes == 0 && getenv("PARCELL_TRANSPORT")));
        CHECK(bytes == 0 || *theirs == (long)ROUNDS * size);
    }
    CHECK_EQ(*counter, ROUNDS * size);
    MPI_Win_free(&win);
    if (!allocated)
        MPI_Free_mem(counter);
}

int main(int argc, char **argv)
{
    MPI_Comm others, all;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&others);
    bool is_parent = others == MPI_COMM_NULL;
    if (is_parent)
        MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &others,
                       MPI_ERRCODES_IGNORE);
    for (int round = 0; round < 4; round++) {
        MPI_Intercomm_merge(others, is_parent == round % 2, &all);
        count_together(all, round < 2);
        MPI_Comm_free(&all);
    }
    MPI_Comm_disconnect(&others);
    MPI_Finalize();
    return 0;
}
