// ranks: 1 3
// A user's function gets its operands in order, counts that fit, and a handle that works.
#include "check.h"

#include <limits.h>

static MPI_Datatype expected;
static MPI_Count items_seen;
static int calls;

/* Appends the right operand's decimal digits to the left one's. */
static void append(void *in, void *inout, int *count, MPI_Datatype *type)
{
    MPI_Aint lb, extent;
    CHECK(*type == expected);
    CHECK_EQ(MPI_Type_get_extent(*type, &lb, &extent), MPI_SUCCESS);
    for (MPI_Aint i = 0; i < *count; i++) {
        int *right = (int *)((char *)inout + i * extent), scale = 10;
        while (scale <= *right)
            scale *= 10;
        *right += *(int *)((char *)in + i * extent) * scale;
    }
}

static void count_narrow(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)in, (void)inout;
    CHECK(*type == expected && *count > 0);
    items_seen += *count;
    calls++;
    *count = 0;
    *type = MPI_DATATYPE_NULL;
}

static void count_large(void *in, void *inout, MPI_Count *count, MPI_Datatype *type)
{
    (void)in, (void)inout;
    CHECK(*type == expected);
    items_seen += *count;
    calls++;
}

static void check_commutes(MPI_Op op, int wanted)
{
    int commutes;
    MPI_Op_commutative(op, &commutes);
    CHECK_EQ(commutes, wanted);
}

/* With an extent of 0, any number of items fit in one byte. */
static void huge_counts_are_split(void)
{
    const MPI_Count count = 2LL * INT_MAX + 5;
    char in = 0, inout = 0;
    MPI_Op ops[2];
    MPI_Type_create_resized(MPI_CHAR, 0, 0, &expected);
    MPI_Type_commit(&expected);
    MPI_Op_create(count_narrow, 5, &ops[0]);
    MPI_Op_create_c(count_large, 1, &ops[1]);
    for (int i = 0; i < 2; i++) {
        check_commutes(ops[i], 1);
        items_seen = calls = 0;
        MPI_Reduce_local_c(&in, &inout, count, expected, ops[i]);
        CHECK_EQ(items_seen, count);
        CHECK_EQ(calls, i == 0 ? 3 : 1);
        MPI_Op_free(&ops[i]);
        CHECK(ops[i] == MPI_OP_NULL);
    }
    MPI_Type_free(&expected);
}

static void freed_handles_still_work(void)
{
    MPI_Op op;
    MPI_Datatype type;
    MPI_Op_create(append, 0, &op);
    check_commutes(op, 0);
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &type);
    MPI_Type_commit(&type);
    expected = type;
    int mine[] = {world_rank() + 1, -1, world_rank() + 4}, all[] = {7, 0, 8};
    MPI_Reduce_local(mine, all, 2, type, op);
    CHECK(all[0] == 10 * mine[0] + 7 && all[1] == 0 && all[2] == 10 * mine[2] + 8);

    MPI_Request request;
    MPI_Iallreduce(mine, all, 2, type, op, MPI_COMM_WORLD, &request);
    MPI_Type_free(&type);
    MPI_Op_free(&op);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQ(all[0], world_size() == 1 ? 1 : 123);
    CHECK_EQ(all[1], 0);
    CHECK_EQ(all[2], world_size() == 1 ? 4 : 456);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    check_commutes(MPI_MAXLOC, 1);
    check_commutes(MPI_REPLACE, 0);
    huge_counts_are_split();
    freed_handles_still_work();
    MPI_Finalize();
    return 0;
}
