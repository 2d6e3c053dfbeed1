// ranks: 1
// Names, sizes and alignments of the predefined types, and finding one by its properties.
#include "named.h"

static void check_layout(MPI_Datatype type, int size, MPI_Aint true_extent, MPI_Aint extent)
{
    int got;
    MPI_Aint lb, span;
    MPI_Type_size(type, &got);
    CHECK_EQ(got, size);
    MPI_Type_get_extent(type, &lb, &span);
    CHECK(lb == 0 && span == extent);
    MPI_Type_get_true_extent(type, &lb, &span);
    CHECK(lb == 0 && span == true_extent);
}

static void check_name(MPI_Datatype type, const char *wanted)
{
    char name[MPI_MAX_OBJECT_NAME];
    int length;
    MPI_Type_get_name(type, name, &length);
    CHECK_TEXT(name, wanted);
}

static void check_named(const struct named *type)
{
    check_name(type->type, type->name);
    check_layout(type->type, type->size, type->size, type->size);
    MPI_Datatype padded;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, type->size},
                           (MPI_Datatype[]){type->type, MPI_CHAR}, &padded);
    check_layout(padded, type->size + 1, type->size + 1, type->size + width_of(type));
    check_name(padded, "");
    MPI_Type_free(&padded);
}

static void check_pair(MPI_Datatype pair, const char *name, MPI_Datatype value, MPI_Datatype index,
                       const int layout[3])
{
    MPI_Datatype found;
    MPI_Type_get_value_index(value, index, &found);
    CHECK(found == pair);
    check_name(pair, name);
    check_layout(pair, layout[0], layout[1], layout[2]);
}

static void check_pairs(void)
{
    check_pair(MPI_SHORT_INT, "MPI_SHORT_INT", MPI_SHORT, MPI_INT, (int[]){6, 8, 8});
    check_pair(MPI_2INT, "MPI_2INT", MPI_INT, MPI_INT, (int[]){8, 8, 8});
    check_pair(MPI_LONG_INT, "MPI_LONG_INT", MPI_LONG, MPI_INT, (int[]){12, 12, 16});
    check_pair(MPI_FLOAT_INT, "MPI_FLOAT_INT", MPI_FLOAT, MPI_INT, (int[]){8, 8, 8});
    check_pair(MPI_DOUBLE_INT, "MPI_DOUBLE_INT", MPI_DOUBLE, MPI_INT, (int[]){12, 12, 16});
    check_pair(MPI_LONG_DOUBLE_INT, "MPI_LONG_DOUBLE_INT", MPI_LONG_DOUBLE, MPI_INT,
               (int[]){20, 20, 32});
    check_pair(MPI_2INTEGER, "MPI_2INTEGER", MPI_INTEGER, MPI_INTEGER, (int[]){8, 8, 8});
    check_pair(MPI_2REAL, "MPI_2REAL", MPI_REAL, MPI_REAL, (int[]){8, 8, 8});
    check_pair(MPI_2DOUBLE_PRECISION, "MPI_2DOUBLE_PRECISION", MPI_DOUBLE_PRECISION,
               MPI_DOUBLE_PRECISION, (int[]){16, 16, 16});
}

/* Gives its integer arguments in `integers`, and its types in `types`. */
static void check_unnamed(MPI_Datatype type, int combiner, int integers[2], MPI_Datatype types[2])
{
    int counts[3], got;
    MPI_Type_get_envelope(type, &counts[0], &counts[1], &counts[2], &got);
    CHECK_EQ(got, combiner);
    CHECK_EQ(MPI_Type_get_contents(type, 2, 0, 2, integers, NULL, types), MPI_SUCCESS);
    CHECK_ERROR(MPI_Type_free(&type), MPI_ERR_TYPE, "predefined");
}

static void check_unnamed_pair(void)
{
    MPI_Datatype pair, again, halves[2];
    MPI_Type_get_value_index(MPI_FLOAT, MPI_UINT64_T, &pair);
    MPI_Type_get_value_index(MPI_FLOAT, MPI_UINT64_T, &again);
    CHECK(pair == again);
#ifndef MPI_ABI_VERSION /* MPICH's ABI has only the named pairs */
    CHECK_EQ(pair, MPI_DATATYPE_NULL);
    return;
#endif
    check_layout(pair, 12, 16, 16);
    check_unnamed(pair, MPI_COMBINER_VALUE_INDEX, NULL, halves);
    CHECK(halves[0] == MPI_FLOAT && halves[1] == MPI_UINT64_T);
}

static void check_fortran_integers(void)
{
    for (int range = 0; range <= 38; range++) {
        MPI_Datatype type, again;
        int size = range <= 2 ? 1 : range <= 4 ? 2 : range <= 9 ? 4 : range <= 18 ? 8 : 16, got[2];
        MPI_Type_create_f90_integer(range, &type);
        MPI_Type_create_f90_integer(range, &again);
        CHECK(type == again);
        check_layout(type, size, size, size);
        check_unnamed(type, MPI_COMBINER_F90_INTEGER, got, NULL);
        CHECK_EQ(got[0], range);
        __int128 in = 3, inout = 4;
        MPI_Reduce_local(&in, &inout, 1, type, MPI_PROD);
        CHECK_EQ(inout, 12);
    }
    MPI_Datatype type;
    CHECK_ERROR(MPI_Type_create_f90_integer(39, &type), MPI_ERR_ARG, "r is 39");
}

static void check_fortran_reals(void)
{
    const int kinds[][3] = {
        {6, 37, 4},  {MPI_UNDEFINED, 38, 8}, {7, MPI_UNDEFINED, 8}, {15, 307, 8},
        {16, 1, 16}, {33, 4931, 16}};
    MPI_Datatype real, complex;
    for (int i = 0; i < COUNT_OF(kinds); i++) {
        int size = kinds[i][2], got[2];
        MPI_Type_create_f90_real(kinds[i][0], kinds[i][1], &real);
        MPI_Type_create_f90_complex(kinds[i][0], kinds[i][1], &complex);
        check_layout(real, size, size, size);
        check_layout(complex, 2 * size, 2L * size, 2L * size);
        check_unnamed(real, MPI_COMBINER_F90_REAL, got, NULL);
        CHECK(got[0] == kinds[i][0] && got[1] == kinds[i][1]);
        check_unnamed(complex, MPI_COMBINER_F90_COMPLEX, got, NULL);
    }
    CHECK_ERROR(MPI_Type_create_f90_real(34, 1, &real), MPI_ERR_ARG, "p is 34");
    CHECK_ERROR(MPI_Type_create_f90_complex(MPI_UNDEFINED, MPI_UNDEFINED, &real), MPI_ERR_ARG,
                "both");
}

static void check_matching(void)
{
    MPI_Datatype type;
    MPI_Type_match_size(MPI_TYPECLASS_INTEGER, 2, &type);
    CHECK(type == MPI_INTEGER2);
    MPI_Type_match_size(MPI_TYPECLASS_REAL, 16, &type);
    CHECK(type == MPI_REAL16);
    MPI_Type_match_size(MPI_TYPECLASS_COMPLEX, 8, &type);
    CHECK(type == MPI_COMPLEX8);
    CHECK_ERROR(MPI_Type_match_size(MPI_TYPECLASS_REAL, 3, &type), MPI_ERR_ARG, "size is 3");
    CHECK_ERROR(MPI_Type_match_size(-7, 4, &type), MPI_ERR_ARG, "typeclass is -7");
}

int main(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    for (int i = 0; i < COUNT_OF(named); i++)
        check_named(&named[i]);
    check_pairs();
    check_unnamed_pair();
    check_fortran_integers();
    check_fortran_reals();
    check_matching();
    MPI_Finalize();
    return 0;
}
