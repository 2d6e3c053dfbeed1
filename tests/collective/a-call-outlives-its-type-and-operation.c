// ranks: 3
// env: MALLOC_PERTURB_=165
/* The operation's first run frees the operation and the type, as another thread might. */
#include "check.h"

enum { RANKS = 3, LONGEST = 30000 };

static MPI_Op add;
static MPI_Datatype every_other;
static int given[2 * RANKS * LONGEST], got[2 * RANKS * LONGEST];

static void free_both(void)
{
    if (add == MPI_OP_NULL)
        return;
    MPI_Op_free(&add);
    MPI_Type_free(&every_other);
}

static void add_and_free(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    free_both();
    for (int i = 0; i < 2 * *count; i += 2)
        ((int *)inout)[i] += ((int *)in)[i];
}

static void reduce(int count, bool scatters)
{
    MPI_Op_create(add_and_free, false, &add);
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &every_other);
    MPI_Type_commit(&every_other);
    for (int i = 0; i < 2 * RANKS * count; i++) {
        given[i] = i + world_rank();
        got[i] = -1;
    }
    if (scatters)
        MPI_Reduce_scatter(given, got, (int[]){count, count, count}, every_other, add,
                           MPI_COMM_WORLD);
    else
        MPI_Allreduce(given, got, count, every_other, add, MPI_COMM_WORLD);
    free_both();
    int first = scatters ? 2 * count * world_rank() : 0;
    for (int i = 0; i < 2 * count; i++)
        CHECK_EQ(got[i], i % 2 ? -1 : RANKS * (first + i) + 3);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    for (int round = 0; round < 12; round++) { /* the later ones have a board */
        reduce(1, round % 2);
        reduce(300, round % 2);
        reduce(LONGEST, round % 2);
        for (int i = 0; i < 4; i++)
            MPI_Barrier(MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
