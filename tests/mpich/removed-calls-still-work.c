// ranks: 1
#include "check.h"

static int last_error;

static void remember(MPI_Comm *comm, int *code, ...)
{
    CHECK_EQ(*comm, MPI_COMM_WORLD);
    last_error = *code;
}

/* It frees the type. */
static void check_bounds(MPI_Datatype type, MPI_Aint lower, MPI_Aint upper)
{
    MPI_Aint lb, ub, extent;
    MPI_Type_lb(type, &lb);
    MPI_Type_ub(type, &ub);
    MPI_Type_extent(type, &extent);
    CHECK_EQ(lb, lower);
    CHECK_EQ(ub, upper);
    CHECK_EQ(extent, upper - lower);
    MPI_Type_free(&type);
}

static void constructors(void)
{
    MPI_Datatype type;
    MPI_Aint address;
    MPI_Address(&type, &address);
    CHECK_EQ(address, (MPI_Aint)&type);
    MPI_Type_hvector(3, 2, 20, MPI_INT, &type);
    check_bounds(type, 0, 48);
    MPI_Type_hindexed(2, (int[]){1, 2}, (MPI_Aint[]){-8, 16}, MPI_INT, &type);
    check_bounds(type, -8, 24);
    MPI_Type_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8}, (int[]){MPI_DOUBLE, MPI_CHAR}, &type);
    check_bounds(type, 0, 16);
}

static void markers(void)
{
    int ones[] = {1, 1, 1};
    MPI_Datatype type, pair;
    MPI_Type_struct(3, ones, (MPI_Aint[]){-3, 0, 6}, (int[]){MPI_LB, MPI_INT, MPI_UB}, &type);
    MPI_Type_contiguous(2, type, &pair);
    check_bounds(type, -3, 6);
    check_bounds(pair, -3, 15);
    MPI_Type_struct(2, ones, (MPI_Aint[]){-4, 0}, (int[]){MPI_LB, MPI_INT}, &type);
    check_bounds(type, -4, 4);
    MPI_Type_struct(3, ones, (MPI_Aint[]){0, 40, 12}, (int[]){MPI_INT, MPI_UB, MPI_UB}, &type);
    check_bounds(type, 0, 40);

    int spread[] = {1, 2, 3, 4, 5, 6}, got[2];
    MPI_Type_create_struct(2, ones, (MPI_Aint[]){4, 16}, (int[]){MPI_INT, MPI_UB}, &type);
    MPI_Type_commit(&type);
    MPI_Sendrecv(spread, 2, type, 0, 0, got, 2, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    CHECK(got[0] == 2 && got[1] == 5);
    check_bounds(type, 4, 16);

    CHECK_ERROR(MPI_Type_struct(2, ones, (MPI_Aint[]){0, 0}, (int[]){MPI_LB, 5}, &type),
                MPI_ERR_TYPE, "array_of_types[1]");
    CHECK_ERROR(MPI_Type_struct(2, ones, (MPI_Aint[]){INT64_MIN / 2 - 9, INT64_MAX / 2 + 9},
                                (int[]){MPI_LB, MPI_UB}, &type),
                MPI_ERR_ARG, "");
}

static void handlers(void)
{
    MPI_Errhandler made, got;
    MPI_Errhandler_create(remember, &made);
    MPI_Errhandler_set(MPI_COMM_WORLD, made);
    MPI_Errhandler_get(MPI_COMM_WORLD, &got);
    CHECK_EQ(got, made);
    MPI_Bcast(&got, 1, MPI_INT, 5, MPI_COMM_WORLD);
    CHECK_EQ(last_error, MPI_ERR_ROOT);
    MPI_Errhandler_free(&made);
    MPI_Errhandler_free(&got);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    constructors();
    markers();
    handlers();
    return MPI_Finalize();
}
