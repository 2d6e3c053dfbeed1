// ranks: 3
/* A copy callback that fails on one rank makes the call fail on all, and leaves nothing behind. */
#include "members.h"

static int live_copies;

static int copy_counted(MPI_Comm comm, int key, void *state, void *value, void *copy, int *keep)
{
    (void)comm, (void)key, (void)state;
    *(void **)copy = value;
    *keep = 1;
    live_copies++;
    return MPI_SUCCESS;
}

static int delete_counted(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    live_copies--;
    return MPI_SUCCESS;
}

static int copy_unless_rank_1(MPI_Comm comm, int key, void *state, void *value, void *copy,
                              int *keep)
{
    (void)comm, (void)key, (void)state, (void)value, (void)copy;
    *keep = 0;
    return world_rank() == 1 ? MPI_ERR_INTERN : MPI_SUCCESS;
}

static void check_failure(int error)
{
    if (world_rank() == 1)
        CHECK_ERROR(error, MPI_ERR_INTERN, "");
    else
        CHECK_ERROR(error, MPI_ERR_OTHER, "rank 1 had an attribute whose copy callback failed");
    CHECK_EQ(live_copies, 0);
}

static void fail_to_duplicate(MPI_Comm parent, int counted, int failing)
{
    MPI_Comm copy;
    MPI_Request request;
    int size;
    MPI_Comm_set_attr(parent, counted, NULL);
    MPI_Comm_set_attr(parent, failing, NULL);
    live_copies = 0;
    check_failure(MPI_Comm_dup(parent, &copy));

    int error = MPI_Comm_idup(parent, &copy, &request);
    check_failure(error ? error : MPI_Wait(&request, MPI_STATUS_IGNORE));
    if (!error)
        CHECK_ERROR(MPI_Comm_size(copy, &size), MPI_ERR_COMM, "stale");

    MPI_Comm_delete_attr(parent, failing);
    CHECK_EQ(MPI_Comm_dup(parent, &copy), MPI_SUCCESS);
    CHECK_EQ(MPI_Barrier(copy), MPI_SUCCESS);
    CHECK_EQ(live_copies, 1);
    MPI_Comm_free(&copy);
    MPI_Comm_delete_attr(parent, counted);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    int counted, failing;
    MPI_Comm_create_keyval(copy_counted, delete_counted, &counted, NULL);
    MPI_Comm_create_keyval(copy_unless_rank_1, MPI_COMM_NULL_DELETE_FN, &failing, NULL);
    MPI_Comm inter = even_and_odd();
    fail_to_duplicate(MPI_COMM_WORLD, counted, failing);
    fail_to_duplicate(inter, counted, failing);
    MPI_Comm_free(&inter);
    MPI_Comm_free_keyval(&counted);
    MPI_Comm_free_keyval(&failing);
    MPI_Finalize();
    return 0;
}
