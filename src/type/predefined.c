/* The named datatypes. Their tables hold no pointers, so loading the library relocates nothing. */
#include "base/memory.h"
#include "type/op.h"
#include "type/pair.h"
#include "type/shape.h"

#include <limits.h>
#include <wchar.h>

_Static_assert(sizeof(long) == 8 && sizeof(long double) == 16 && sizeof(wchar_t) == 4,
               "the table below is for 64-bit Linux");

enum { NAME_BYTES = 28 };

struct element {
    uint16_t handle;
    char name[NAME_BYTES];
    uint8_t class, scalar, size, external_size;
};

#define ELEMENT(name, class, scalar, size, external_size)                      \
    {                                                                          \
        PC_##name, "MPI_" #name, PC_CLASS_##class, scalar, size, external_size \
    }

static const struct element elements[] = {
    ELEMENT(BYTE, BYTE, PC_U8, 1, 1),
    ELEMENT(PACKED, NONE, PC_U8, 1, 1),
    ELEMENT(WCHAR, NONE, PC_U32, 4, 2),
    ELEMENT(CHAR, INTEGER, CHAR_MIN < 0 ? PC_I8 : PC_U8, 1, 1),
    ELEMENT(SIGNED_CHAR, INTEGER, PC_I8, 1, 1),
    ELEMENT(SHORT, INTEGER, PC_I16, 2, 2),
    ELEMENT(INT, INTEGER, PC_I32, 4, 4),
    ELEMENT(LONG, INTEGER, PC_I64, 8, 4),
    ELEMENT(LONG_LONG_INT, INTEGER, PC_I64, 8, 8),
    ELEMENT(UNSIGNED_CHAR, INTEGER, PC_U8, 1, 1),
    ELEMENT(UNSIGNED_SHORT, INTEGER, PC_U16, 2, 2),
    ELEMENT(UNSIGNED, INTEGER, PC_U32, 4, 4),
    ELEMENT(UNSIGNED_LONG, INTEGER, PC_U64, 8, 4),
    ELEMENT(UNSIGNED_LONG_LONG, INTEGER, PC_U64, 8, 8),
    ELEMENT(INT8_T, INTEGER, PC_I8, 1, 1),
    ELEMENT(INT16_T, INTEGER, PC_I16, 2, 2),
    ELEMENT(INT32_T, INTEGER, PC_I32, 4, 4),
    ELEMENT(INT64_T, INTEGER, PC_I64, 8, 8),
    ELEMENT(UINT8_T, INTEGER, PC_U8, 1, 1),
    ELEMENT(UINT16_T, INTEGER, PC_U16, 2, 2),
    ELEMENT(UINT32_T, INTEGER, PC_U32, 4, 4),
    ELEMENT(UINT64_T, INTEGER, PC_U64, 8, 8),
    ELEMENT(AINT, INTEGER, PC_I64, 8, 8),
    ELEMENT(COUNT, INTEGER, PC_I64, 8, 8),
    ELEMENT(OFFSET, INTEGER, PC_I64, 8, 8),
    ELEMENT(FLOAT, REAL, PC_F32, 4, 4),
    ELEMENT(DOUBLE, REAL, PC_F64, 8, 8),
    ELEMENT(LONG_DOUBLE, REAL, PC_LONG_REAL, 16, 16),
    ELEMENT(C_COMPLEX, COMPLEX, PC_F32, 8, 8),
    ELEMENT(C_DOUBLE_COMPLEX, COMPLEX, PC_F64, 16, 16),
    ELEMENT(C_LONG_DOUBLE_COMPLEX, COMPLEX, PC_LONG_REAL, 32, 32),
    ELEMENT(C_BOOL, LOGICAL, PC_U8, 1, 1),

    ELEMENT(CXX_FLOAT_COMPLEX, COMPLEX, PC_F32, 8, 8),
    ELEMENT(CXX_DOUBLE_COMPLEX, COMPLEX, PC_F64, 16, 16),
    ELEMENT(CXX_LONG_DOUBLE_COMPLEX, COMPLEX, PC_LONG_REAL, 32, 32),
    ELEMENT(CXX_BOOL, LOGICAL, PC_U8, 1, 1),

    ELEMENT(CHARACTER, INTEGER, PC_U8, 1, 1),
    ELEMENT(INTEGER, INTEGER, PC_I32, 4, 4),
    ELEMENT(INTEGER1, INTEGER, PC_I8, 1, 1),
    ELEMENT(INTEGER2, INTEGER, PC_I16, 2, 2),
    ELEMENT(INTEGER4, INTEGER, PC_I32, 4, 4),
    ELEMENT(INTEGER8, INTEGER, PC_I64, 8, 8),
    ELEMENT(INTEGER16, INTEGER, PC_I128, 16, 16),
    ELEMENT(REAL, REAL, PC_F32, 4, 4),
    ELEMENT(DOUBLE_PRECISION, REAL, PC_F64, 8, 8),
    ELEMENT(REAL2, REAL, PC_F16, 2, 2),
    ELEMENT(REAL4, REAL, PC_F32, 4, 4),
    ELEMENT(REAL8, REAL, PC_F64, 8, 8),
    ELEMENT(REAL16, REAL, PC_F128, 16, 16),
    ELEMENT(COMPLEX, COMPLEX, PC_F32, 8, 8),
    ELEMENT(DOUBLE_COMPLEX, COMPLEX, PC_F64, 16, 16),
    ELEMENT(COMPLEX4, COMPLEX, PC_F16, 4, 4),
    ELEMENT(COMPLEX8, COMPLEX, PC_F32, 8, 8),
    ELEMENT(COMPLEX16, COMPLEX, PC_F64, 16, 16),
    ELEMENT(COMPLEX32, COMPLEX, PC_F128, 32, 32),
    ELEMENT(LOGICAL, LOGICAL, PC_I32, 4, 4),
    ELEMENT(LOGICAL1, LOGICAL, PC_I8, 1, 1),
    ELEMENT(LOGICAL2, LOGICAL, PC_I16, 2, 2),
    ELEMENT(LOGICAL4, LOGICAL, PC_I32, 4, 4),
    ELEMENT(LOGICAL8, LOGICAL, PC_I64, 8, 8),
    ELEMENT(LOGICAL16, LOGICAL, PC_I128, 16, 16),

    /* Only MPICH's ABI names these. */
    {PC_C_FLOAT16, "MPIX_C_FLOAT16", PC_CLASS_REAL, PC_F16, 2, 2},
    {PC_BFLOAT16, "MPIX_BFLOAT16", PC_CLASS_NONE, PC_U16, 2, 2},
};

static const struct {
    uint16_t handle, value, index;
    char name[NAME_BYTES];
} pairs[] = {
    {PC_SHORT_INT, PC_SHORT, PC_INT, "MPI_SHORT_INT"},
    {PC_2INT, PC_INT, PC_INT, "MPI_2INT"},
    {PC_LONG_INT, PC_LONG, PC_INT, "MPI_LONG_INT"},
    {PC_FLOAT_INT, PC_FLOAT, PC_INT, "MPI_FLOAT_INT"},
    {PC_DOUBLE_INT, PC_DOUBLE, PC_INT, "MPI_DOUBLE_INT"},
    {PC_LONG_DOUBLE_INT, PC_LONG_DOUBLE, PC_INT, "MPI_LONG_DOUBLE_INT"},
    {PC_2INTEGER, PC_INTEGER, PC_INTEGER, "MPI_2INTEGER"},
    {PC_2REAL, PC_REAL, PC_REAL, "MPI_2REAL"},
    {PC_2DOUBLE_PRECISION, PC_DOUBLE_PRECISION, PC_DOUBLE_PRECISION, "MPI_2DOUBLE_PRECISION"},
};

static struct pc_type named[PC_COUNT_OF(elements) + PC_COUNT_OF(pairs)];

static void complete(struct pc_type *type)
{
    type->committed = type->ascending = type->disjoint = type->permanent = true;
    pc_type_complete(type);
    type->unit = type;
}

static void element_init(struct pc_type *type, const struct element *element)
{
    type->size = type->extent = type->true_extent = element->size;
    type->alignment = element->class == PC_CLASS_COMPLEX ? element->size / 2 : element->size;
    type->class = element->class;
    type->scalar = element->scalar;
    type->elements = 1;
    type->external_size = element->external_size;
    type->item = pc_piece_of_run(0, element->size);
    complete(type);
}

void pc_pair_init(struct pc_type *pair, struct pc_type *value, struct pc_type *index)
{
    pair->size = value->size + index->size;
    pair->last = pc_round_up(value->size, index->alignment);
    pair->true_extent = pair->last + index->size;
    pair->alignment = (uint8_t)pc_max(value->alignment, index->alignment);
    pair->extent = pc_round_up(pair->true_extent, pair->alignment);
    pair->class = PC_CLASS_PAIR;
    pair->elements = 2;
    pair->external_size = value->external_size + index->external_size;
    struct pc_piece halves[] = {value->item, pc_piece_of_run(pair->last, index->size)};
    pair->item = pc_piece_join(halves, 2);
    pair->signature = pc_signature_new(2);
    pc_signature_add(pair->signature, value, 1);
    pc_signature_add(pair->signature, index, 1);
    complete(pair);
}

struct pc_type *pc_named_pair(const struct pc_type *value, const struct pc_type *index)
{
    for (size_t i = 0; i < PC_COUNT_OF(pairs); i++)
        if (pc_builtin_type(pairs[i].value) == value && pc_builtin_type(pairs[i].index) == index)
            return pc_builtin_type(pairs[i].handle);
    return NULL;
}

static struct pc_type *predefine(struct pc_type *type, uint32_t handle, const char *name)
{
    type->entity.object = (struct pc_object)PC_PREDEFINED_OBJECT(PC_KIND_TYPE, handle);
    type->entity.name = pc_clone_string(name); /* the user may replace it */
    pc_object_predefine(&type->entity.object);
    return type;
}

void pc_types_start(void)
{
    if (pc_builtin_type(PC_BYTE))
        return;
    struct pc_type *next = named;
    for (size_t i = 0; i < PC_COUNT_OF(elements); i++)
        element_init(predefine(next++, elements[i].handle, elements[i].name), &elements[i]);
    for (size_t i = 0; i < PC_COUNT_OF(pairs); i++)
        pc_pair_init(predefine(next++, pairs[i].handle, pairs[i].name),
                     pc_builtin_type(pairs[i].value), pc_builtin_type(pairs[i].index));
    pc_ops_start();
}

const char *pc_type_label(const struct pc_type *type)
{
    const char *name = type->entity.name;
    return name && *name ? name : "a datatype without a name";
}
