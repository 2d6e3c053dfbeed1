// helper
/* Rank 0 gathers while the others exchange: blocking, or with argv[1] nonblocking. */
#include "check.h"

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int sent[4] = {0}, got[4];
    MPI_Request request = MPI_REQUEST_NULL;
    if (argc > 1)
        (world_rank() ? MPI_Ialltoall : MPI_Iallgather)(sent, 1, MPI_INT, got, 1, MPI_INT,
                                                        MPI_COMM_WORLD, &request);
    else
        (world_rank() ? MPI_Alltoall : MPI_Allgather)(sent, 1, MPI_INT, got, 1, MPI_INT,
                                                      MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
