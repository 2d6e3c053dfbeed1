// helper
/* Rank 0 waits in a window call for rank 2, which waits for a message instead. */
#include "check.h"

static void wait_for_no_message(void)
{
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void miss_a_call(MPI_Win win, bool starts)
{
    MPI_Group all, first, others;
    MPI_Win_get_group(win, &all);
    MPI_Group_incl(all, 1, (int[]){0}, &first);
    MPI_Group_excl(all, 1, (int[]){0}, &others);
    if (world_rank() == 2) {
        wait_for_no_message();
    } else if (starts == (world_rank() == 0)) {
        MPI_Win_start(world_rank() ? first : others, 0, win);
        MPI_Win_complete(win);
    } else {
        MPI_Win_post(world_rank() ? first : others, 0, win);
        MPI_Win_wait(win);
    }
}

/* The call that asks for a lock need not wait for it, but a flush of an access must. */
static void lock(MPI_Win win, bool on_all)
{
    char byte;
    if (on_all)
        MPI_Win_lock_all(0, win);
    else
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
    MPI_Get(&byte, 1, MPI_CHAR, 1, 0, 1, MPI_CHAR, win);
    MPI_Win_flush(1, win);
}

static void keep_a_lock(MPI_Win win, bool on_all)
{
    if (world_rank() == 2)
        lock(win, on_all);
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank() == 2)
        wait_for_no_message();
    else if (world_rank() == 0)
        lock(win, !on_all);
}

int main(int argc, char **argv)
{
    MPI_Win win;
    char own, *mapped;
    CHECK_EQ(argc, 3);
    MPI_Init(NULL, NULL);
    if (strcmp(argv[2], "mapped") == 0)
        MPI_Win_allocate(1, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &mapped, &win);
    else
        MPI_Win_create(&own, 1, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_set_name(win, "halo");
    if (strstr(argv[1], "lock"))
        keep_a_lock(win, strcmp(argv[1], "lock-all") == 0);
    else
        miss_a_call(win, strcmp(argv[1], "start") == 0);
    MPI_Finalize();
    return 0;
}
