/* MPI_MINLOC and MPI_MAXLOC: the better value wins, and on a tie the lower index. */
#include "type/kernel.h"
#include "type/pair.h"
#include "type/real.h"

enum order { BELOW = -1, SAME = 0, ABOVE = 1, UNORDERED = 2 };

#define ORDER(a, b) ((a) < (b) ? BELOW : (a) > (b) ? ABOVE : (a) == (b) ? SAME : UNORDERED)

union number {
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    __int128 i128;
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
    pc_quad f128;
    long double long_real;
} __attribute__((packed, may_alias));

PC_INLINE enum order compare(enum pc_scalar scalar, const void *left, const void *right)
{
    const union number *a = left, *b = right;
    switch (scalar) {
    case PC_I8:
        return ORDER(a->i8, b->i8);
    case PC_I16:
        return ORDER(a->i16, b->i16);
    case PC_I32:
        return ORDER(a->i32, b->i32);
    case PC_I64:
        return ORDER(a->i64, b->i64);
    case PC_I128:
        return ORDER(a->i128, b->i128);
    case PC_U8:
        return ORDER(a->u8, b->u8);
    case PC_U16:
        return ORDER(a->u16, b->u16);
    case PC_U32:
        return ORDER(a->u32, b->u32);
    case PC_U64:
        return ORDER(a->u64, b->u64);
    case PC_F16:
        return ORDER(pc_half_to_float(a->u16), pc_half_to_float(b->u16));
    case PC_F32:
        return ORDER(a->f32, b->f32);
    case PC_F64:
        return ORDER(a->f64, b->f64);
    case PC_F128:
        return ORDER(a->f128, b->f128);
    default:
        return ORDER(a->long_real, b->long_real);
    }
}

struct half {
    enum pc_scalar scalar;
    int64_t size;
};

struct search {
    enum order better;
    int64_t stride, index_at;
    struct pc_operands operands;
};

PC_INLINE void locate(struct search search, struct half value, struct half index)
{
    const struct pc_operands *operands = &search.operands;
    for (int64_t at = 0; at < operands->count * search.stride; at += search.stride) {
        const char *left = pc_offset(operands->left, at), *right = pc_offset(operands->right, at);
        enum order order = compare(value.scalar, left, right);
        bool left_wins = order == search.better ||
                         (order == SAME && compare(index.scalar, left + search.index_at,
                                                   right + search.index_at) == BELOW);
        const char *winner = left_wins ? left : right;
        char *out = pc_offset(operands->out, at);
        memmove(out, winner, value.size);
        memmove(out + search.index_at, winner + search.index_at, index.size);
    }
}

void pc_kernel_locate(uint32_t op, const struct pc_type *pair, bool packed,
                      const struct pc_operands *operands)
{
    const struct pc_type *value = pc_pair_value(pair), *index = pc_pair_index(pair);
    struct search search = {op == PC_MINLOC ? BELOW : ABOVE, packed ? pair->size : pair->extent,
                            packed ? value->size : pair->last, *operands};
    const struct half int_index = {PC_I32, 4};
    if (index->scalar == PC_I32 && value->scalar == PC_F64)
        locate(search, (struct half){PC_F64, 8}, int_index);
    else if (index->scalar == PC_I32 && value->scalar == PC_F32)
        locate(search, (struct half){PC_F32, 4}, int_index);
    else if (index->scalar == PC_I32 && value->scalar == PC_I64)
        locate(search, (struct half){PC_I64, 8}, int_index);
    else if (index->scalar == PC_I32 && value->scalar == PC_I32)
        locate(search, int_index, int_index);
    else
        locate(search, (struct half){value->scalar, value->size},
               (struct half){index->scalar, index->size});
}
