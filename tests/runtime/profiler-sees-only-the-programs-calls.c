// ranks: 2
#include "check.h"

static int barriers, gathers, sends, controls;

int MPI_Barrier(MPI_Comm comm)
{
    barriers++;
    return PMPI_Barrier(comm);
}

int MPI_Allgather(const void *out, int out_count, MPI_Datatype out_type, void *in, int in_count,
                  MPI_Datatype in_type, MPI_Comm comm)
{
    gathers++;
    return PMPI_Allgather(out, out_count, out_type, in, in_count, in_type, comm);
}

int MPI_Send(const void *data, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm)
{
    sends++;
    return PMPI_Send(data, count, type, dest, tag, comm);
}

int MPI_Pcontrol(const int level, ...)
{
    controls += level;
    return PMPI_Pcontrol(level);
}

int main(void)
{
    MPI_Comm comm;
    MPI_Init(NULL, NULL);
    int rank = world_rank(), value = 7 * rank;
    MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &comm);
    MPI_Sendrecv_replace(&value, 1, MPI_INT, 1 - rank, 0, 1 - rank, 0, comm, MPI_STATUS_IGNORE);
    if (rank == 0)
        MPI_Send(&value, 1, MPI_INT, 1, 0, comm);
    else
        MPI_Recv(&value, 1, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
    CHECK_EQ(value, 7);
    MPI_Barrier(comm);
    CHECK_EQ(MPI_Pcontrol(2, "more"), MPI_SUCCESS);
    MPI_Comm_free(&comm);
    MPI_Finalize();
    CHECK(barriers == 1 && gathers == 0 && sends == (rank == 0) && controls == 2);
}
