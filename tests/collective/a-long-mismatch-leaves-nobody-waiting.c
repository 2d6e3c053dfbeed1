// ranks: 2 10
/* On a board, the senders of a long gather or scatter go on to the schedule without hearing the
 * receivers. A receiver that expects another size must join them there. In a long reduce, every
 * rank that would wait for another finds the mismatch first. */
#include "placement.h"

enum { SHORT_COUNT = 2, LONG_COUNT = 30000, BUSY = 40 };

static int all[MOST_RANKS * LONG_COUNT], own[LONG_COUNT + 2], rank;

static int class_of(int sent, int expected)
{
    return sent > expected ? MPI_ERR_TRUNCATE : MPI_ERR_COUNT;
}

static void scatter(MPI_Comm comm, int odd_count)
{
    int count = rank == 1 ? odd_count : LONG_COUNT;
    for (int i = 0; i < MOST_RANKS * LONG_COUNT; i++)
        all[i] = i;
    memset(own, 0, sizeof own);
    int error = MPI_Scatter(all, LONG_COUNT, MPI_INT, own, count, MPI_INT, 0, comm);
    CHECK_EQ(own[count], 0);
    if (rank == 1) {
        CHECK_ERROR(error, class_of(LONG_COUNT, count), "MPI_Scatter with root 0, but rank 0 has");
    } else {
        CHECK_EQ(error, MPI_SUCCESS);
        CHECK_EQ(own[count - 1], (rank + 1) * count - 1);
    }
}

static void gather(MPI_Comm comm, int odd_count, int expected)
{
    int count = rank == 0 ? expected : rank == 1 ? odd_count : LONG_COUNT;
    int error = MPI_Gather(own, count, MPI_INT, all, expected, MPI_INT, 0, comm);
    if (rank == 0)
        CHECK_ERROR(error, class_of(odd_count, expected),
                    expected == LONG_COUNT ? "MPI_Gather with root 0, but rank 1 has" : "has more");
    else
        CHECK_EQ(error, MPI_SUCCESS);
}

static void reduce(MPI_Comm comm, int odd_rank, int odd_count)
{
    int count = rank == odd_rank ? odd_count : LONG_COUNT;
    int error = MPI_Reduce(own, all, count, MPI_INT, MPI_SUM, 0, comm);
    bool only_sends = rank != 0 && count == SHORT_COUNT;
    int other = rank == odd_rank ? LONG_COUNT : odd_count;
    if (only_sends)
        CHECK_EQ(error, MPI_SUCCESS);
    else
        CHECK_ERROR(error, class_of(other, count), "MPI_Reduce with root 0");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    return_errors();
    rank = world_rank();
    const int odd_counts[] = {SHORT_COUNT, LONG_COUNT - 1, LONG_COUNT + 1};
    if (world_is_networked())
        return MPI_Finalize();
    for (int i = 0; i < BUSY; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < 3; i++) {
        scatter(MPI_COMM_WORLD, odd_counts[i]);
        gather(MPI_COMM_WORLD, odd_counts[i], LONG_COUNT);
        reduce(MPI_COMM_WORLD, 0, odd_counts[i]);
        reduce(MPI_COMM_WORLD, 1, odd_counts[i]);
    }
    gather(MPI_COMM_WORLD, LONG_COUNT, SHORT_COUNT);
    CHECK_EQ(MPI_Barrier(MPI_COMM_WORLD), MPI_SUCCESS);
    return MPI_Finalize();
}
