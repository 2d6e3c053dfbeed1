// ranks: 2 3 7
// env: PARCELL_COLLECTIVE_ALGORITHM=short
// env: PARCELL_COLLECTIVE_ALGORITHM=long
// env: PARCELL_PRETEND_HOSTS=3
/* Sums whose rounding depends on the order equal those of the documented tree, whichever call,
 * root, length or algorithm makes them. */
#include "placement.h"
#include "random.h"

#include <math.h>

enum { LONGEST = 140001 };

static MPI_Comm comm;
static double mine[LONGEST], got[LONGEST], wanted[LONGEST];

static double addend(int rank, int index)
{
    struct random random = random_stream((uint64_t)rank << 32 | (uint64_t)index);
    double fraction = (double)(int64_t)random_bits(&random);
    return ldexp(fraction, random_between(&random, -70, -60));
}

static double tree_sum(const double *addends, int size)
{
    double sums[MOST_RANKS];
    int leaves = 1;
    while (2 * leaves <= size)
        leaves *= 2;
    for (int leaf = 0; leaf < leaves; leaf++) {
        sums[leaf] = *addends++;
        if (leaf < size - leaves)
            sums[leaf] += *addends++;
    }
    for (int width = 1; width < leaves; width *= 2)
        for (int leaf = 0; leaf < leaves; leaf += 2 * width)
            sums[leaf] += sums[leaf + width];
    return sums[0];
}

static double sum_by_host(const struct placement *placement, int index)
{
    double addends[MOST_RANKS] = {0}, sums[MOST_RANKS] = {0};
    for (int host = 0; host < placement->hosts; host++) {
        int count = 0;
        for (int rank = 0; rank < placement->size; rank++)
            if (placement->host_of[rank] == host)
                addends[count++] = addend(rank, index);
        sums[host] = tree_sum(addends, count);
    }
    return tree_sum(sums, placement->hosts);
}

static void expect(int first, int count)
{
    for (int i = 0; i < count; i++) {
        if (got[i] != wanted[first + i])
            FAIL("item %d of %d is %a, and should be %a", i, count, got[i], wanted[first + i]);
        got[i] = 0;
    }
}

static void sum_in_every_way(int count, int rank)
{
    int size = world_size();
    MPI_Request request;
    MPI_Allreduce(mine, got, count, MPI_DOUBLE, MPI_SUM, comm);
    expect(0, count);
    MPI_Iallreduce(mine, got, count, MPI_DOUBLE, MPI_SUM, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect(0, count);
    for (int root = 0; root < size; root++) {
        MPI_Reduce(mine, got, count, MPI_DOUBLE, MPI_SUM, root, comm);
        expect(0, rank == root ? count : 0);
    }
    MPI_Reduce_scatter_block(mine, got, count / size, MPI_DOUBLE, MPI_SUM, comm);
    expect(rank * (count / size), count / size);
}

/* One may run on the board, and the other runs by schedule. */
static void scan_both_ways(int count, int rank)
{
    static double other[LONGEST];
    for (int exclusive = 0; exclusive < 2; exclusive++) {
        MPI_Request request;
        (exclusive ? MPI_Exscan : MPI_Scan)(mine, got, count, MPI_DOUBLE, MPI_SUM, comm);
        (exclusive ? MPI_Iexscan : MPI_Iscan)(mine, other, count, MPI_DOUBLE, MPI_SUM, comm,
                                              &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        for (int i = 0; i < count && rank >= exclusive; i++)
            CHECK(got[i] == other[i]);
    }
}

static void sum_as_one_huge_item(void)
{
    MPI_Datatype all;
    MPI_Type_contiguous(LONGEST, MPI_DOUBLE, &all);
    MPI_Type_commit(&all);
    MPI_Allreduce(mine, got, 1, all, MPI_SUM, comm);
    expect(0, LONGEST);
    MPI_Reduce(mine, got, 1, all, MPI_SUM, 0, comm);
    expect(0, world_rank() == 0 ? LONGEST : 0);
    MPI_Type_free(&all);
}

static void sum_on(MPI_Comm placed)
{
    comm = placed;
    struct placement placement = placement_of(comm);
    for (int i = 0; i < LONGEST; i++) {
        mine[i] = addend(placement.rank, i);
        wanted[i] = sum_by_host(&placement, i);
    }
    /* The first lengths run before the communicator has a board, and again after. */
    static const int counts[] = {LONGEST, 14, 3000, 1, 14, 15, 500, 3000, 8192, 8193, LONGEST, 14};
    for (int i = 0; i < COUNT_OF(counts); i++)
        sum_in_every_way(counts[i], placement.rank);
    scan_both_ways(500, placement.rank);
    sum_as_one_huge_item();
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm mixed = dealt_over_hosts();
    sum_on(MPI_COMM_WORLD);
    if (placement_of(mixed).hosts > 1)
        sum_on(mixed);
    MPI_Comm_free(&mixed);
    return MPI_Finalize();
}
