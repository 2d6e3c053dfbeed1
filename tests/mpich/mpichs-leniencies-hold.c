// ranks: 2
/* The standard does not promise these, but programs that were tested on MPICH rely on them. */
#include "check.h"

static void nothing_needs_no_type(void)
{
    CHECK_EQ(MPI_Sendrecv(NULL, 0, MPI_DATATYPE_NULL, 0, 0, NULL, 0, MPI_DATATYPE_NULL, 0, 0,
                          MPI_COMM_SELF, MPI_STATUS_IGNORE),
             MPI_SUCCESS);
    CHECK_ERROR(MPI_Send("", 1, MPI_DATATYPE_NULL, 0, 0, MPI_COMM_SELF), MPI_ERR_TYPE, "NULL");
    CHECK_ERROR(MPI_Allreduce(NULL, NULL, 0, MPI_DATATYPE_NULL, MPI_SUM, MPI_COMM_SELF),
                MPI_ERR_TYPE, "NULL");
}

static void bytes_accumulate_as_numbers(void)
{
    unsigned char *cell, added = 200;
    MPI_Win win;
    MPI_Win_allocate(1, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &cell, &win);
    *cell = 1;
    MPI_Win_fence(0, win);
    MPI_Accumulate(&added, 1, MPI_BYTE, 0, 0, 1, MPI_BYTE, MPI_SUM, win);
    MPI_Win_fence(0, win);
    CHECK_EQ(*cell, world_rank() ? 1 : 401 % 256);
    MPI_Win_free(&win);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    nothing_needs_no_type();
    bytes_accumulate_as_numbers();
    return MPI_Finalize();
}
