/* Each kernel is a plain loop that the compiler vectorises, once for each width. */
#include "type/kernel.h"

#include "type/real.h"
#include "type/wide.h"

/* INDEPENDENT tells the compiler that a loop's rounds may run at once, though `out` may be an
 * input too. */
#ifdef __clang__
#pragma clang fp contract(off)
#pragma clang diagnostic ignored "-Wpass-failed"
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#pragma GCC optimize("tree-vectorize", "vect-cost-model=dynamic", "fp-contract=off")
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

typedef void kernel(const void *left, const void *right, void *out, int64_t count);

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and attributes */

/* Defines a kernel whose result is an expression of `a` and `b`. */
#define KERNEL(attributes, name, type, result)                                                 \
    attributes static void name(const void *left, const void *right, void *out, int64_t count) \
    {                                                                                          \
        typedef type loose __attribute__((aligned(1), may_alias));                             \
        INDEPENDENT for (int64_t i = 0; i < count; i++)                                        \
        {                                                                                      \
            type a = ((const loose *)left)[i], b = ((const loose *)right)[i];                  \
            ((loose *)out)[i] = (type)(result);                                                \
        }                                                                                      \
    }

#define PRODUCT_OF_COMPLEX(attributes, name, type, load, store)                                \
    attributes static void name(const void *left, const void *right, void *out, int64_t count) \
    {                                                                                          \
        typedef type loose __attribute__((aligned(1), may_alias));                             \
        const loose *a = left, *b = right;                                                     \
        INDEPENDENT for (int64_t i = 0; i < 2 * count; i += 2)                                 \
        {                                                                                      \
            type real = store(load(a[i]) * load(b[i]) - load(a[i + 1]) * load(b[i + 1]));      \
            type imaginary = store(load(a[i]) * load(b[i + 1]) + load(a[i + 1]) * load(b[i])); \
            ((loose *)out)[i] = real;                                                          \
            ((loose *)out)[i + 1] = imaginary;                                                 \
        }                                                                                      \
    }

/* clang-format off */
#define ONE_WIDTH(define, name, ...) define(, name, __VA_ARGS__)
#define TWO_WIDTHS(define, name, ...) \
    define(, name, __VA_ARGS__)       \
    define(PC_WIDE, name##_wide, __VA_ARGS__)

#define ORDERED(widths, name, type)                 \
    widths(KERNEL, min_##name, type, a < b ? a : b) \
    widths(KERNEL, max_##name, type, a > b ? a : b)

/* Signed integers use these too, and so wrap. `1U *` keeps short ones from becoming int. */
#define WRAPPING(widths, name, type)                       \
    widths(KERNEL, sum_##name, type, a + b)                \
    widths(KERNEL, prod_##name, type, 1U * a * b)          \
    widths(KERNEL, land_##name, type, (a != 0) & (b != 0)) \
    widths(KERNEL, lor_##name, type, (a | b) != 0)         \
    widths(KERNEL, lxor_##name, type, (a != 0) ^ (b != 0))

#define REAL(widths, name, type)             \
    ORDERED(widths, name, type)              \
    widths(KERNEL, sum_##name, type, a + b)  \
    widths(KERNEL, prod_##name, type, a * b) \
    widths(PRODUCT_OF_COMPLEX, complex_##name, type, , )

/* NOLINTEND(bugprone-macro-parentheses) */

TWO_WIDTHS(KERNEL, band, uint8_t, a & b)
TWO_WIDTHS(KERNEL, bor, uint8_t, a | b)
TWO_WIDTHS(KERNEL, bxor, uint8_t, a ^ b)

WRAPPING(TWO_WIDTHS, u8, uint8_t)
WRAPPING(TWO_WIDTHS, u16, uint16_t)
WRAPPING(TWO_WIDTHS, u32, uint32_t)
WRAPPING(TWO_WIDTHS, u64, uint64_t)
WRAPPING(ONE_WIDTH, u128, unsigned __int128)

ORDERED(TWO_WIDTHS, u8, uint8_t)
ORDERED(TWO_WIDTHS, u16, uint16_t)
ORDERED(TWO_WIDTHS, u32, uint32_t)
ORDERED(TWO_WIDTHS, u64, uint64_t)
ORDERED(TWO_WIDTHS, i8, int8_t)
ORDERED(TWO_WIDTHS, i16, int16_t)
ORDERED(TWO_WIDTHS, i32, int32_t)
ORDERED(TWO_WIDTHS, i64, int64_t)
ORDERED(ONE_WIDTH, i128, __int128)

REAL(TWO_WIDTHS, f32, float)
REAL(TWO_WIDTHS, f64, double)
REAL(ONE_WIDTH, f128, pc_quad)
REAL(ONE_WIDTH, long_real, long double)

/* A float has over twice a half's digits, so rounding twice gives the same as rounding once. */
KERNEL(, min_f16, uint16_t, pc_half_to_float(a) < pc_half_to_float(b) ? a : b)
KERNEL(, max_f16, uint16_t, pc_half_to_float(a) > pc_half_to_float(b) ? a : b)
KERNEL(, sum_f16, uint16_t, pc_half_from_float(pc_half_to_float(a) + pc_half_to_float(b)))
KERNEL(, prod_f16, uint16_t, pc_half_from_float(pc_half_to_float(a) * pc_half_to_float(b)))
PRODUCT_OF_COMPLEX(, complex_f16, uint16_t, pc_half_to_float, pc_half_from_float)

/* A real type has no logical operations, and keeps its complex product in their place. */
enum column { MIN, MAX, SUM, PROD, LAND, LOR, LXOR, COLUMNS, COMPLEX_PROD = LAND };

#define INTEGERS(own, bits, width) \
    {min_##own##width, max_##own##width, sum_##bits##width, prod_##bits##width, \
     land_##bits##width, lor_##bits##width, lxor_##bits##width}
#define REALS(own, width) \
    {min_##own##width, max_##own##width, sum_##own##width, prod_##own##width, complex_##own##width}

static kernel *const kernels[][2][COLUMNS] = {
    [PC_I8] = {INTEGERS(i8, u8, ), INTEGERS(i8, u8, _wide)},
    [PC_I16] = {INTEGERS(i16, u16, ), INTEGERS(i16, u16, _wide)},
    [PC_I32] = {INTEGERS(i32, u32, ), INTEGERS(i32, u32, _wide)},
    [PC_I64] = {INTEGERS(i64, u64, ), INTEGERS(i64, u64, _wide)},
    [PC_I128] = {INTEGERS(i128, u128, ), INTEGERS(i128, u128, )},
    [PC_U8] = {INTEGERS(u8, u8, ), INTEGERS(u8, u8, _wide)},
    [PC_U16] = {INTEGERS(u16, u16, ), INTEGERS(u16, u16, _wide)},
    [PC_U32] = {INTEGERS(u32, u32, ), INTEGERS(u32, u32, _wide)},
    [PC_U64] = {INTEGERS(u64, u64, ), INTEGERS(u64, u64, _wide)},
    [PC_F16] = {REALS(f16, ), REALS(f16, )},
    [PC_F32] = {REALS(f32, ), REALS(f32, _wide)},
    [PC_F64] = {REALS(f64, ), REALS(f64, _wide)},
    [PC_F128] = {REALS(f128, ), REALS(f128, )},
    [PC_LONG_REAL] = {REALS(long_real, ), REALS(long_real, )},
};
/* clang-format on */

/* `scale` gets how many of the kernel's operands make one element. */
static kernel *find_kernel(uint32_t op, const struct pc_type *type, int64_t *scale)
{
    kernel *const *row = kernels[type->scalar][pc_vectors_are_wide()];
    bool is_complex = type->class == PC_CLASS_COMPLEX;
    *scale = 1;
    switch (op) {
    case PC_SUM:
        *scale = is_complex ? 2 : 1;
        return row[SUM];
    case PC_PROD:
        return row[is_complex ? COMPLEX_PROD : PROD];
    case PC_MIN:
        return row[MIN];
    case PC_MAX:
        return row[MAX];
    case PC_LAND:
        return row[LAND];
    case PC_LOR:
        return row[LOR];
    case PC_LXOR:
        return row[LXOR];
    default:
        *scale = type->size;
        if (pc_vectors_are_wide())
            return op == PC_BAND ? band_wide : op == PC_BOR ? bor_wide : bxor_wide;
        return op == PC_BAND ? band : op == PC_BOR ? bor : bxor;
    }
}

void pc_kernel_run(uint32_t op, const struct pc_type *type, const struct pc_operands *operands)
{
    int64_t scale;
    kernel *run = find_kernel(op, type, &scale);
    run(operands->left, operands->right, operands->out, operands->count * scale);
}
