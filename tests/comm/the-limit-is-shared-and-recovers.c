// ranks: 3
// alone
/* Rank 1 makes as many communicators as a process can have. */
#include "members.h"

enum { LIMIT = 1 << 22, PREDEFINED = 2 };

static void check_no_room(int error)
{
    CHECK_ERROR(error, MPI_ERR_NO_MEM, world_rank() == 1 ? "can have no more" : "rank 1 has as");
}

static void fail_in_every_way(MPI_Comm half)
{
    MPI_Comm comm;
    MPI_Request request;
    struct members world = members_from(0, world_size(), 1);
    MPI_Group group = group_of(&world);
    check_no_room(MPI_Comm_dup(MPI_COMM_WORLD, &comm));
    check_no_room(MPI_Comm_split(MPI_COMM_WORLD, world_rank(), 0, &comm));
    check_no_room(MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &comm));
    check_no_room(MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - world_rank() % 2, 0, &comm));
    int error = MPI_Comm_idup(MPI_COMM_WORLD, &comm, &request);
    check_no_room(error ? error : MPI_Wait(&request, MPI_STATUS_IGNORE));
    MPI_Group_free(&group);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    MPI_Comm half, comm, *held = allocate(LIMIT * sizeof *held);
    MPI_Comm_split(MPI_COMM_WORLD, world_rank() % 2, 0, &half);
    int count = 0;
    if (world_rank() == 1) {
        while (count < LIMIT && MPI_Comm_dup(MPI_COMM_SELF, &held[count]) == MPI_SUCCESS)
            count++;
        CHECK_EQ(count, LIMIT - PREDEFINED - 1);
    }
    fail_in_every_way(half);
    while (count)
        MPI_Comm_free(&held[--count]);
    struct members world = members_from(0, world_size(), 1);
    CHECK_EQ(MPI_Comm_dup(MPI_COMM_WORLD, &comm), MPI_SUCCESS);
    check_and_free(&comm, &world, NULL);
    MPI_Comm_free(&half);
    free(held);
    MPI_Finalize();
    return 0;
}
