#include "cell/protocol/share.h"

/* Loads that a thread has in flight at once. A GPU needs many to hide the latency of memory. */
enum { BATCH = 8 };

struct __attribute__((aligned(16), may_alias)) unit {
    uint64_t low, high;
};

typedef uint64_t __attribute__((may_alias)) any64;
typedef uint32_t __attribute__((may_alias)) any32;
typedef uint16_t __attribute__((may_alias)) any16;

PC_INLINE struct unit load_unit(const void *items, int64_t index, int width)
{
    if (width == 16)
        return ((const struct unit *)items)[index];
    struct unit unit = {width == 8   ? ((const any64 *)items)[index]
                        : width == 4 ? ((const any32 *)items)[index]
                        : width == 2 ? ((const any16 *)items)[index]
                                     : ((const uint8_t *)items)[index],
                        0};
    return unit;
}

PC_INLINE void store_unit(void *items, int64_t index, int width, struct unit unit)
{
    if (width == 16)
        ((struct unit *)items)[index] = unit;
    else if (width == 8)
        ((any64 *)items)[index] = unit.low;
    else if (width == 4)
        ((any32 *)items)[index] = (uint32_t)unit.low;
    else if (width == 2)
        ((any16 *)items)[index] = (uint16_t)unit.low;
    else
        ((uint8_t *)items)[index] = (uint8_t)unit.low;
}

/* Neighbouring threads take neighbouring units, so that a warp's accesses merge. */
PC_INLINE void copy_units(char *to, const char *from, int64_t count, int width, int64_t thread,
                          int64_t threads)
{
    int64_t at = thread;
    for (; at + (BATCH - 1) * threads < count; at += BATCH * threads) {
        struct unit units[BATCH];
        for (int i = 0; i < BATCH; i++)
            units[i] = load_unit(from, at + i * threads, width);
        for (int i = 0; i < BATCH; i++)
            store_unit(to, at + i * threads, width, units[i]);
    }
    for (; at < count; at += threads)
        store_unit(to, at, width, load_unit(from, at, width));
}

PC_NOINLINE void pc_moc_copy_share(void *to, const void *from, int64_t bytes, int thread,
                                   int threads)
{
    char *target = (char *)to;
    const char *source = (const char *)from;
    uintptr_t skew = (uintptr_t)to ^ (uintptr_t)from;
    int64_t width = skew % 16 == 0 ? 16 : skew % 8 == 0 ? 8 : skew % 4 == 0 ? 4 : 1;
    int64_t head = pc_min(bytes, (int64_t)(0 - (uintptr_t)to) & (width - 1));
    int64_t body = (bytes - head) & -width;
    if (width == 16)
        copy_units(target + head, source + head, body / 16, 16, thread, threads);
    else if (width == 8)
        copy_units(target + head, source + head, body / 8, 8, thread, threads);
    else if (width == 4)
        copy_units(target + head, source + head, body / 4, 4, thread, threads);
    else
        copy_units(target + head, source + head, body, 1, thread, threads);
    for (int64_t loose = thread; loose < bytes - body; loose += threads) {
        int64_t at = loose < head ? loose : loose + body;
        target[at] = source[at];
    }
}

/* Flipping the sign bit orders signed numbers as unsigned ones. The rest wraps alike for both. */
static uint64_t combine_integers(uint64_t a, uint64_t b, MOC_Op op, uint64_t sign)
{
    switch (op) {
    case MOC_MAX:
        return (a ^ sign) > (b ^ sign) ? a : b;
    case MOC_MIN:
        return (a ^ sign) < (b ^ sign) ? a : b;
    case MOC_SUM:
        return a + b;
    case MOC_PROD:
        return a * b;
    case MOC_LAND:
        return a && b;
    case MOC_LOR:
        return a || b;
    case MOC_LXOR:
        return !a != !b;
    case MOC_BAND:
        return a & b;
    case MOC_BOR:
        return a | b;
    default:
        return a ^ b;
    }
}

/* For two floats, rounding this gives the same bits as arithmetic on floats. */
static double combine_reals(double a, double b, MOC_Op op)
{
    return op == MOC_SUM ? a + b : op == MOC_PROD ? a * b : (op == MOC_MAX ? b > a : b < a) ? b : a;
}

PC_NOINLINE void pc_moc_combine_share(void *sums, const void *terms, int count, MOC_Datatype type,
                                      MOC_Op op, int thread, int threads)
{
    int width = pc_moc_size_of(type);
    uint64_t sign = (uint64_t)(pc_moc_family_of(type) == PC_MOC_SIGNED) << (8 * width - 1);
    for (int at = thread; at < count; at += threads) {
        if (type == MOC_DOUBLE) {
            double *sum = (double *)sums + at;
            *sum = combine_reals(*sum, ((const double *)terms)[at], op);
        } else if (type == MOC_FLOAT) {
            float *sum = (float *)sums + at;
            *sum = (float)combine_reals(*sum, ((const float *)terms)[at], op);
        } else {
            struct unit sum = load_unit(sums, at, width);
            sum.low = combine_integers(sum.low, load_unit(terms, at, width).low, op, sign);
            store_unit(sums, at, width, sum);
        }
    }
}
