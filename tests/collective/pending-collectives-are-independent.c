// ranks: 3
#include "check.h"

enum { MANY = 20000, FEW = 8 };

static int rank, size;

static void thousands_finish_in_any_order(void)
{
    int *sums = allocate(MANY * sizeof *sums);
    MPI_Request *requests = allocate(MANY * sizeof(MPI_Request));
    /* The last rank starts only when the others have all of theirs pending. */
    for (int other = 0; rank == size - 1 && other < rank; other++)
        MPI_Recv(NULL, 0, MPI_INT, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < MANY; i++) {
        sums[i] = i;
        MPI_Iallreduce(MPI_IN_PLACE, &sums[i], 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &requests[i]);
    }
    if (rank < size - 1)
        MPI_Send(NULL, 0, MPI_INT, size - 1, 0, MPI_COMM_WORLD);
    for (int turn = 0; turn < MANY; turn++) {
        int i = rank % 2 ? turn : MANY - 1 - turn;
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        CHECK_EQ(sums[i], i * size);
    }
    free(sums);
    free(requests);
}

static void persistent_ones_start_in_any_order(void)
{
    MPI_Comm comm;
    MPI_Request requests[FEW];
    int values[FEW];
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    for (int i = 0; i < FEW; i++)
        MPI_Bcast_init(&values[i], 1, MPI_INT, 0, comm, MPI_INFO_NULL, &requests[i]);
    MPI_Comm_free(&comm);
    for (int round = 0; round < 50; round++) {
        for (int turn = 0; turn < FEW; turn++) {
            int i = (turn + rank * round) % FEW;
            values[i] = rank ? -1 : round * FEW + i;
            MPI_Start(&requests[i]);
        }
        MPI_Waitall(FEW, requests, MPI_STATUSES_IGNORE);
        for (int i = 0; i < FEW; i++)
            CHECK_EQ(values[i], round * FEW + i);
    }
    for (int i = 0; i < FEW; i++)
        MPI_Request_free(&requests[i]);
}

/* Rank 0 needs the others' later steps before it enters the barrier that they wait in. */
static void they_advance_while_a_rank_waits_on_a_board(void)
{
    for (int i = 0; i < 100; i++) {
        int sum = 1;
        MPI_Request request;
        MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
        if (rank == 0)
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK_EQ(sum, size);
    }
}

/* The standard forbids this, but other libraries let it pass, and so programs do it. */
static void a_nonblocking_call_may_cross_a_blocking_one(void)
{
    for (int i = 0; i < 50; i++) {
        int sum = 1;
        MPI_Request request;
        if (rank != 0)
            MPI_Barrier(MPI_COMM_WORLD);
        MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
        if (rank == 0)
            MPI_Barrier(MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK_EQ(sum, size);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    rank = world_rank();
    size = world_size();
    thousands_finish_in_any_order();
    persistent_ones_start_in_any_order();
    a_nonblocking_call_may_cross_a_blocking_one();
    they_advance_while_a_rank_waits_on_a_board();
    return MPI_Finalize();
}
