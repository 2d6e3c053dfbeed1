// ranks: 3 5
// env: PARCELL_COLLECTIVE_ALGORITHM=short
// env: PARCELL_COLLECTIVE_ALGORITHM=long
// env: PARCELL_PRETEND_HOSTS=2
/* An item is a column of a matrix, so one more item than a buffer has would overlap the first. */
#include "check.h"

#define WORLD MPI_COMM_WORLD

enum { ROWS = 3, MOST_COLUMNS = 9001, CALLS_FOR_A_BOARD = 40 };

static int columns, mine[ROWS * MOST_COLUMNS], got[ROWS * MOST_COLUMNS];

static void add(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < *count; column++)
            ((int *)inout)[row * columns + column] += ((int *)in)[row * columns + column];
}

/* The first `count` columns hold the sums over `ranks` ranks, from column `first` on. */
static void expect(int first, int count, int ranks)
{
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < count; column++)
            CHECK_EQ(got[row * columns + column],
                     ranks * (row * columns + first + column) + 50000 * ranks * (ranks - 1));
    memset(got, 0, sizeof got);
}

static void reduce_in_every_way(MPI_Op op)
{
    int rank = world_rank(), size = world_size(), counts[8];
    MPI_Datatype vector, column;
    MPI_Type_vector(ROWS, 1, columns, MPI_INT, &vector);
    MPI_Type_create_resized(vector, 0, sizeof(int), &column);
    MPI_Type_commit(&column);
    for (int at = 0; at < ROWS * columns; at++)
        mine[at] = 100000 * rank + at;
    MPI_Allreduce(mine, got, columns, column, op, WORLD);
    expect(0, columns, size);
    MPI_Reduce(mine, got, columns, column, op, 1, WORLD);
    expect(0, rank == 1 ? columns : 0, size);
    MPI_Scan(mine, got, columns, column, op, WORLD);
    expect(0, columns, rank + 1);
    for (int i = 0; i < size; i++)
        counts[i] = i ? 1 : columns - size + 1;
    MPI_Reduce_scatter(mine, got, counts, column, op, WORLD);
    expect(rank ? counts[0] + rank - 1 : 0, counts[rank], size);
    MPI_Type_free(&vector);
    MPI_Type_free(&column);
}

int main(void)
{
    MPI_Op op;
    MPI_Init(NULL, NULL);
    MPI_Op_create(add, 1, &op);
    for (int round = 0; round < 2; round++) {
        for (columns = 7; columns < 14; columns++)
            reduce_in_every_way(op);
        columns = MOST_COLUMNS;
        reduce_in_every_way(op);
        for (int call = 0; call < CALLS_FOR_A_BOARD; call++)
            MPI_Barrier(WORLD);
    }
    MPI_Op_free(&op);
    MPI_Finalize();
    return 0;
}
