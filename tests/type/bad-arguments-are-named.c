// ranks: 1
// A datatype call that is given a bad argument says which, and changes nothing.
#include "check.h"

#include <stdint.h>

static MPI_Datatype type = MPI_DATATYPE_NULL;
static const int ones[] = {1, 1}, fours[] = {4, 4};

static void blocks(void)
{
    CHECK_ERROR(MPI_Type_contiguous(-1, MPI_INT, &type), MPI_ERR_COUNT, "count is -1");
    CHECK_ERROR(MPI_Type_contiguous(1, MPI_INT, NULL), MPI_ERR_ARG, "newtype is NULL");
    CHECK_ERROR(MPI_Type_dup(MPI_DATATYPE_NULL, &type), MPI_ERR_TYPE, "MPI_DATATYPE_NULL");
    CHECK_ERROR(MPI_Type_vector(1, -2, 1, MPI_INT, &type), MPI_ERR_ARG, "blocklength is -2");
    CHECK_ERROR(MPI_Type_indexed(2, (int[]){1, -3}, ones, MPI_INT, &type), MPI_ERR_ARG,
                "array_of_blocklengths[1] is -3");
    CHECK_ERROR(MPI_Type_indexed(2, ones, NULL, MPI_INT, &type), MPI_ERR_ARG,
                "array_of_displacements is NULL");
    CHECK_ERROR(MPI_Type_create_struct(2, ones, (MPI_Aint[]){0, 4},
                                       (MPI_Datatype[]){MPI_INT, MPI_DATATYPE_NULL}, &type),
                MPI_ERR_TYPE, "array_of_types[1] is MPI_DATATYPE_NULL");
}

static int darray(int size, int rank, int distribution, int darg)
{
    return MPI_Type_create_darray(size, rank, 2, fours, (int[]){MPI_DISTRIBUTE_NONE, distribution},
                                  (int[]){0, darg}, (int[]){1, 2}, MPI_ORDER_C, MPI_INT, &type);
}

static void arrays(void)
{
    CHECK_ERROR(MPI_Type_create_subarray(0, fours, ones, ones, MPI_ORDER_C, MPI_INT, &type),
                MPI_ERR_ARG, "ndims is 0");
    CHECK_ERROR(MPI_Type_create_subarray(2, ones, fours, ones, MPI_ORDER_C, MPI_INT, &type),
                MPI_ERR_ARG, "array_of_subsizes[0] is 4, and must be at most 1");
    CHECK_ERROR(MPI_Type_create_subarray(2, fours, ones, fours, MPI_ORDER_C, MPI_INT, &type),
                MPI_ERR_ARG, "array_of_starts[0] is 4, and must be at most 3");
    CHECK_ERROR(MPI_Type_create_subarray(2, fours, ones, ones, 0, MPI_INT, &type), MPI_ERR_ARG,
                "order is 0");
    CHECK_ERROR(darray(3, 0, MPI_DISTRIBUTE_CYCLIC, 1), MPI_ERR_ARG, "size is 3");
    CHECK_ERROR(darray(2, 2, MPI_DISTRIBUTE_CYCLIC, 1), MPI_ERR_RANK, "rank is 2");
    CHECK_ERROR(darray(2, 0, 99, 1), MPI_ERR_ARG, "array_of_distribs[1] is 99");
    CHECK_ERROR(darray(2, 0, MPI_DISTRIBUTE_CYCLIC, 0), MPI_ERR_ARG, "array_of_dargs[1] is 0");
    CHECK_ERROR(darray(2, 0, MPI_DISTRIBUTE_BLOCK, 1), MPI_ERR_ARG, "must be at least 2");
}

static void check_overflow(int error)
{
    CHECK_ERROR(error, MPI_ERR_COUNT, "overflow");
}

static void overflows(void)
{
    const MPI_Count huge = INT64_MAX / 2, sizes[] = {huge, huge}, small[] = {1, 1};
    check_overflow(MPI_Type_contiguous_c(huge, MPI_INT, &type));
    check_overflow(MPI_Type_vector_c(huge, huge, 0, MPI_CHAR, &type));
    check_overflow(MPI_Type_vector_c(2, 1, huge, MPI_INT, &type));
    check_overflow(MPI_Type_create_hvector(4, 1, -huge, MPI_INT, &type));
    check_overflow(MPI_Type_create_hindexed(2, ones, (MPI_Aint[]){-huge, huge}, MPI_INT, &type));
    check_overflow(MPI_Type_create_resized(MPI_INT, INT64_MAX, 1, &type));
    check_overflow(MPI_Type_create_subarray_c(2, sizes, small, small, MPI_ORDER_C, MPI_INT, &type));
    MPI_Count size;
    check_overflow(MPI_Pack_size_c(huge, MPI_INT, MPI_COMM_SELF, &size));
}

static void large_counts(void)
{
    MPI_Datatype large, member;
    MPI_Count size;
    int small[4];
    MPI_Type_vector_c(1LL << 40, 2, 3, MPI_INT, &large);
    MPI_Type_size_c(large, &size);
    CHECK_EQ(size, 1LL << 43);
    MPI_Type_size(large, small);
    CHECK_EQ(small[0], MPI_UNDEFINED);
    MPI_Pack_size(1, large, MPI_COMM_SELF, small);
    CHECK_EQ(small[0], MPI_UNDEFINED);
    CHECK_ERROR(MPI_Type_get_envelope(large, small, small + 1, small + 2, small + 3), MPI_ERR_TYPE,
                "MPI_Type_get_envelope_c");
    CHECK_ERROR(MPI_Type_get_contents(large, 4, 0, 1, small, NULL, &member), MPI_ERR_TYPE,
                "MPI_Type_get_contents_c");
    CHECK_ERROR(MPI_Type_get_contents_c(large, 0, 0, 1, 1, NULL, NULL, &size, &member), MPI_ERR_ARG,
                "max_large_counts is 1, and the datatype has 3");
    CHECK_ERROR(MPI_Type_get_contents(MPI_INT, 4, 0, 1, small, NULL, &member), MPI_ERR_TYPE,
                "MPI_INT");
    MPI_Type_free(&large);
}

static void packing(void)
{
    int buffer[2] = {7, 7}, position = 1, negative = -1;
    MPI_Comm self = MPI_COMM_SELF;
    CHECK_ERROR(MPI_Pack(ones, 2, MPI_INT, buffer, 8, &position, self), MPI_ERR_TRUNCATE,
                "8 bytes from position 1, and outsize is only 8");
    CHECK_ERROR(MPI_Unpack(ones, 8, &position, buffer, 2, MPI_INT, self), MPI_ERR_TRUNCATE,
                "insize is only 8");
    CHECK_ERROR(MPI_Pack(ones, 1, MPI_INT, buffer, 8, &negative, self), MPI_ERR_ARG,
                "position is -1");
    CHECK_ERROR(MPI_Pack(ones, 1, MPI_INT, NULL, 8, &position, self), MPI_ERR_BUFFER, "outbuf");
    MPI_Datatype uncommitted;
    MPI_Type_contiguous(1, MPI_INT, &uncommitted);
    CHECK_ERROR(MPI_Pack(ones, 1, uncommitted, buffer, 8, &position, self), MPI_ERR_TYPE,
                "not committed");
    MPI_Type_free(&uncommitted);
    CHECK(position == 1 && buffer[0] == 7 && buffer[1] == 7);
}

static void freeing(void)
{
    MPI_Datatype predefined = MPI_INT, made, stale;
    CHECK_ERROR(MPI_Type_free(&predefined), MPI_ERR_TYPE, "MPI_INT, which is predefined");
    CHECK(predefined == MPI_INT);
    MPI_Type_dup(MPI_INT, &made);
    stale = made;
    MPI_Type_free(&made);
    CHECK(made == MPI_DATATYPE_NULL);
    CHECK_ERROR(MPI_Type_free(&stale), MPI_ERR_TYPE, "freed");
    MPI_Op op = MPI_SUM;
    CHECK_ERROR(MPI_Op_free(&op), MPI_ERR_OP, "MPI_SUM, which is predefined");
    CHECK_ERROR(MPI_Op_create(NULL, 1, &op), MPI_ERR_ARG, "user_fn is NULL");
}

int main(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    blocks();
    arrays();
    overflows();
    large_counts();
    packing();
    freeing();
    CHECK(type == MPI_DATATYPE_NULL);
    MPI_Finalize();
    return 0;
}
