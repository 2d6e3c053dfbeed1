// helper
/* Rank 0 waits in a window call for rank 2, which waits for a message instead. */
#include "check.h"

int main(int argc, char **argv)
{
    MPI_Win win;
    MPI_Group all, first, others;
    CHECK_EQ(argc, 2);
    bool starts = strcmp(argv[1], "start") == 0;
    MPI_Init(NULL, NULL);
    MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_get_group(win, &all);
    MPI_Group_incl(all, 1, (int[]){0}, &first);
    MPI_Group_excl(all, 1, (int[]){0}, &others);
    if (world_rank() == 2) {
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (starts == (world_rank() == 0)) {
        MPI_Win_start(world_rank() ? first : others, 0, win);
        MPI_Win_complete(win);
    } else {
        MPI_Win_post(world_rank() ? first : others, 0, win);
        MPI_Win_wait(win);
    }
    MPI_Finalize();
    return 0;
}
