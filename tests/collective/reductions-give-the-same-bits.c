// ranks: 2 3 7
// env: PARCELL_COLLECTIVE_ALGORITHM=short
// env: PARCELL_COLLECTIVE_ALGORITHM=long
/* Sums whose rounding depends on the order equal those of the documented tree, whichever call,
 * root, length or algorithm makes them. */
#include "check.h"
#include "random.h"

#include <math.h>

enum { LONGEST = 70001, MOST_RANKS = 8 };

static double mine[LONGEST], got[LONGEST], wanted[LONGEST];

static double addend(int rank, int index)
{
    struct random random = random_stream((uint64_t)rank << 32 | (uint64_t)index);
    double fraction = (double)(int64_t)random_bits(&random);
    return ldexp(fraction, random_between(&random, -70, -60));
}

static double tree_sum(int size, int index)
{
    double sums[MOST_RANKS];
    int leaves = 1;
    while (2 * leaves <= size)
        leaves *= 2;
    for (int leaf = 0, rank = 0; leaf < leaves; leaf++) {
        sums[leaf] = addend(rank++, index);
        if (leaf < size - leaves)
            sums[leaf] += addend(rank++, index);
    }
    for (int width = 1; width < leaves; width *= 2)
        for (int leaf = 0; leaf < leaves; leaf += 2 * width)
            sums[leaf] += sums[leaf + width];
    return sums[0];
}

static void expect(int first, int count)
{
    for (int i = 0; i < count; i++) {
        if (got[i] != wanted[first + i])
            FAIL("item %d of %d is %a, and should be %a", i, count, got[i], wanted[first + i]);
        got[i] = 0;
    }
}

static void sum_in_every_way(int count)
{
    int rank = world_rank(), size = world_size();
    MPI_Request request;
    MPI_Allreduce(mine, got, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    expect(0, count);
    MPI_Iallreduce(mine, got, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect(0, count);
    for (int root = 0; root < size; root++) {
        MPI_Reduce(mine, got, count, MPI_DOUBLE, MPI_SUM, root, MPI_COMM_WORLD);
        expect(0, rank == root ? count : 0);
    }
    MPI_Reduce_scatter_block(mine, got, count / size, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    expect(rank * (count / size), count / size);
}

static void sum_as_one_huge_item(void)
{
    MPI_Datatype all;
    MPI_Type_contiguous(LONGEST, MPI_DOUBLE, &all);
    MPI_Type_commit(&all);
    MPI_Allreduce(mine, got, 1, all, MPI_SUM, MPI_COMM_WORLD);
    expect(0, LONGEST);
    MPI_Type_free(&all);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int i = 0; i < LONGEST; i++) {
        mine[i] = addend(world_rank(), i);
        wanted[i] = tree_sum(world_size(), i);
    }
    /* The first lengths run before the communicator has a board, and again after. */
    static const int counts[] = {LONGEST, 14, 3000, 1, 14, 15, 500, 3000, 8192, 8193, LONGEST, 14};
    for (int i = 0; i < COUNT_OF(counts); i++)
        sum_in_every_way(counts[i]);
    sum_as_one_huge_item();
    return MPI_Finalize();
}
