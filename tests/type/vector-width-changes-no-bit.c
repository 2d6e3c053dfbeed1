// unit
// Ranks on different processors must agree on a reduction, so each kernel's widths must too.
#include "model.h"
#include "type/wide.h"
#include "unit.h"

#include "base/memory.h"
#include "type/kernel.h"
#include "type/op.h"
#include "type/real.h"

#include <math.h>

/* Which of two NaNs comes out is the compiler's choice, so the operands are kept finite. */
static void compare_widths(struct random *random, struct pc_op *op, struct pc_type *type, int count)
{
    int64_t bytes = count * type->extent;
    bool floating = type->class == PC_CLASS_REAL || type->class == PC_CLASS_COMPLEX;
    unsigned char *left = random_bytes(random, bytes + 1), *right = random_bytes(random, bytes + 1);
    for (int64_t at = bytes; floating && at > 0; at -= type->alignment) {
        left[at] &= 0xbf;
        right[at] &= 0xbf;
    }
    unsigned char *narrow = pc_clone(right, bytes + 1), *wide = pc_clone(right, bytes + 1);
    pc_vectors_choose(false);
    for (int64_t at = 1; at < bytes + 1; at += type->extent)
        pc_op_apply(op, left + at, narrow + at, narrow + at, 1, type);
    for (int widest = 0; widest <= 1; widest++) {
        pc_vectors_choose(widest);
        pc_op_apply(op, left + 1, right + 1, wide + 1, count, type);
        assert_memory_equal(narrow, wide, bytes + 1);
        memcpy(wide + 1, left + 1, bytes);
        pc_op_apply(op, wide + 1, right + 1, wide + 1, count, type);
        assert_memory_equal(narrow, wide, bytes + 1);
    }
    free(left);
    free(right);
    free(narrow);
    free(wide);
}

static void widths_agree_on_unaligned_operands(void **state)
{
    (void)state;
    struct random random = random_stream(0);
    int compared = 0;
    for (uint32_t op = PC_SUM; op <= PC_LXOR; op++) {
        for (uint32_t handle = 0; pc_builtin_op(op) && handle < PC_PREDEFINED_HANDLES; handle++) {
            struct pc_type *type = pc_object_find(PC_KIND_TYPE, handle);
            if (!type || type->scalar == PC_LONG_REAL || pc_op_check(pc_builtin_op(op), type))
                continue;
            for (int count = 1; count < 300; count += 1 + count / 4)
                compare_widths(&random, pc_builtin_op(op), type, count);
            compared++;
        }
    }
    assert_true(compared > 300);
}

static void halves_round_to_nearest_even(void **state)
{
    (void)state;
    for (uint16_t half = 0; half < 0x7c00; half++) {
        int exponent = half >> 10, fraction = half & 0x3ff;
        float step = ldexpf(1, (exponent ? exponent : 1) - 25);
        float value = (float)(exponent ? fraction + 0x400 : fraction) * step;
        float middle = value + step / 2;
        assert_true(pc_half_to_float(half) == value && pc_half_to_float(half | 0x8000) == -value);
        assert_int_equal(pc_half_from_float(-value), half | 0x8000);
        assert_int_equal(pc_half_from_float(nextafterf(middle, 0)), half);
        assert_int_equal(pc_half_from_float(middle), half + half % 2);
        assert_int_equal(pc_half_from_float(nextafterf(middle, INFINITY)), half + 1);
    }
    assert_int_equal(pc_half_from_float(1e-30F), 0);
    assert_int_equal(pc_half_from_float(-1e30F), 0xfc00);
    assert_true(isinf(pc_half_to_float(0x7c00)) &&
                isnan(pc_half_to_float(pc_half_from_float(NAN))));
}

int main(void)
{
    pc_types_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(widths_agree_on_unaligned_operands),
        cmocka_unit_test(halves_round_to_nearest_even),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
