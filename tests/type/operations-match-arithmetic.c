// ranks: 1
// Each predefined operation computes the right values on each type that it suits, and refuses
// the others.
#include "named.h"
#include "random.h"

typedef __int128 number;
typedef unsigned __int128 bits;

enum { COUNT = 77, LARGEST = 32 };

static const MPI_Op ops[] = {MPI_SUM, MPI_PROD, MPI_MIN,  MPI_MAX, MPI_LAND,
                             MPI_LOR, MPI_LXOR, MPI_BAND, MPI_BOR, MPI_BXOR};

static bool suits(MPI_Op op, enum form form)
{
    if (form == SIGNED || form == UNSIGNED)
        return true;
    if (op == MPI_SUM || op == MPI_PROD)
        return form == REAL || form == COMPLEX;
    if (op == MPI_MIN || op == MPI_MAX)
        return form == REAL;
    return form == (op == MPI_LAND || op == MPI_LOR || op == MPI_LXOR ? LOGICAL : BYTE);
}

/* Integers take their whole range, so that sums and products wrap. Reals are never 0, whose sign
 * whole numbers cannot model. */
static number draw(struct random *random, const struct named *type)
{
    if (is_floating(type))
        return (number)random_between(random, 1, 30) * (random_bits(random) % 2 ? 1 : -1);
    if (random_bits(random) % 3 == 0)
        return 0;
    int unused = 128 - 8 * type->size;
    bits value = (bits)random_bits(random) << 64 | random_bits(random);
    if (type->form == LOGICAL)
        return 1;
    return type->form == SIGNED ? (number)value >> unused : (number)(value >> unused);
}

static number combine(MPI_Op op, number a, number b)
{
    if (op == MPI_SUM || op == MPI_PROD)
        return (number)(op == MPI_SUM ? (bits)a + (bits)b : (bits)a * (bits)b);
    if (op == MPI_MIN || op == MPI_MAX)
        return (a < b) == (op == MPI_MIN) ? a : b;
    if (op == MPI_BAND || op == MPI_BOR || op == MPI_BXOR)
        return op == MPI_BAND ? a & b : op == MPI_BOR ? a | b : a ^ b;
    return op == MPI_LAND ? a && b : op == MPI_LOR ? a || b : !a != !b;
}

static void check_op(struct random *random, MPI_Op op, const struct named *type)
{
    unsigned char in[COUNT * LARGEST] = {0}, inout[sizeof in] = {0}, wanted[sizeof in] = {0};
    for (int at = 0; at < COUNT * type->size; at += type->size) {
        number a[] = {draw(random, type), draw(random, type)};
        number b[] = {draw(random, type), draw(random, type)};
        number result[] = {combine(op, a[0], b[0]), combine(op, a[1], b[1])};
        if (type->form == COMPLEX && op == MPI_PROD) {
            result[0] -= result[1];
            result[1] = a[0] * b[1] + a[1] * b[0];
        }
        for (int part = 0, to = at; to < at + type->size; part++, to += width_of(type)) {
            store_number(type, in + to, a[part % 2]);
            store_number(type, inout + to, b[part % 2]);
            store_number(type, wanted + to, result[part % 2]);
        }
    }
    if (!suits(op, type->form)) {
        CHECK_ERROR(MPI_Reduce_local(in, inout, COUNT, type->type, op), MPI_ERR_OP, type->name);
        return;
    }
    CHECK_EQ(MPI_Reduce_local_c(in, inout, COUNT, type->type, op), MPI_SUCCESS);
    if (memcmp(inout, wanted, sizeof wanted) != 0)
        FAIL("operation %d is wrong on %s", MPI_Op_toint(op), type->name);
}

static int round_up(int value, int unit)
{
    return (value + unit - 1) / unit * unit;
}

static void check_pairs(struct random *random, MPI_Op op, MPI_Datatype pair,
                        const struct named *value, const struct named *index)
{
    int index_at = round_up(value->size, index->size);
    int extent = round_up(index_at + index->size, value->size);
    unsigned char in[COUNT * LARGEST], inout[sizeof in], wanted[sizeof in];
    memset(in, 0x11, sizeof in);
    memset(inout, 0x22, sizeof in);
    memset(wanted, 0x22, sizeof in);
    for (int at = 0; at < COUNT * extent; at += extent) {
        number a = draw(random, value), b = random_bits(random) % 2 ? a : draw(random, value);
        number i = draw(random, index), k = draw(random, index);
        number best = combine(op == MPI_MINLOC ? MPI_MIN : MPI_MAX, a, b);
        store_number(value, in + at, a);
        store_number(index, in + at + index_at, i);
        store_number(value, inout + at, b);
        store_number(index, inout + at + index_at, k);
        store_number(value, wanted + at, best);
        store_number(index, wanted + at + index_at,
                     a == b      ? combine(MPI_MIN, i, k)
                     : best == a ? i
                                 : k);
    }
    CHECK_EQ(MPI_Reduce_local(in, inout, COUNT, pair, op), MPI_SUCCESS);
    if (memcmp(inout, wanted, sizeof wanted) != 0)
        FAIL("pairs of %s and %s come out wrong", value->name, index->name);
}

static void check_pair_type(struct random *random, const struct named *value,
                            const struct named *index)
{
    MPI_Datatype pair;
    CHECK_EQ(MPI_Type_get_value_index(value->type, index->type, &pair), MPI_SUCCESS);
#ifndef MPI_ABI_VERSION /* MPICH's ABI has only the named pairs */
    if (pair == MPI_DATATYPE_NULL && !(value->type == MPI_DOUBLE && index->type == MPI_INT))
        return;
#endif
    bool fortran =
        value == index && (value->type == MPI_REAL || value->type == MPI_DOUBLE_PRECISION);
    bool integer_index = index->form == SIGNED || index->form == UNSIGNED;
    CHECK_EQ(pair != MPI_DATATYPE_NULL, fortran || (integer_index && suits(MPI_MIN, value->form)));
    if (pair == MPI_DATATYPE_NULL)
        return;
    check_pairs(random, MPI_MINLOC, pair, value, index);
    check_pairs(random, MPI_MAXLOC, pair, value, index);
}

static void check_refusals(void)
{
    int in[4] = {0}, inout[4] = {0};
    MPI_Datatype mixed;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 4},
                           (MPI_Datatype[]){MPI_INT, MPI_FLOAT}, &mixed);
    MPI_Type_commit(&mixed);
    CHECK_ERROR(MPI_Reduce_local(in, inout, 1, mixed, MPI_SUM), MPI_ERR_OP, "several kinds");
    MPI_Type_free(&mixed);
    CHECK_ERROR(MPI_Reduce_local(in, inout, 1, MPI_INT, MPI_MINLOC), MPI_ERR_OP, "MPI_MINLOC");
    CHECK_ERROR(MPI_Reduce_local(in, inout, 1, MPI_2INT, MPI_SUM), MPI_ERR_OP, "MPI_2INT");
    CHECK_ERROR(MPI_Reduce_local(in, inout, 1, MPI_INT, MPI_REPLACE), MPI_ERR_OP, "one-sided");
    CHECK_ERROR(MPI_Reduce_local(in, inout, 1, MPI_INT, MPI_OP_NULL), MPI_ERR_OP, "MPI_OP_NULL");
    CHECK_ERROR(MPI_Reduce_local(in, in, 1, MPI_INT, MPI_SUM), MPI_ERR_BUFFER, "overlap");
    CHECK_ERROR(MPI_Reduce_local(MPI_IN_PLACE, inout, 1, MPI_INT, MPI_SUM), MPI_ERR_BUFFER,
                "MPI_IN_PLACE");
}

int main(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    struct random random = random_stream(0);
    for (const struct named *type = named; type < named + COUNT_OF(named); type++) {
        for (int i = 0; i < COUNT_OF(ops); i++)
            check_op(&random, ops[i], type);
        for (int i = 0; i < COUNT_OF(named); i++)
            check_pair_type(&random, type, &named[i]);
    }
    check_refusals();
    MPI_Finalize();
    return 0;
}
