#include "file/coverage.h"

#include <string.h>

/* The first bit in [from, to) that differs from those of `others`, or `to`. */
static int64_t first_unlike(const pc_coverage *coverage, uint64_t others, int64_t from, int64_t to)
{
    uint64_t wanted = UINT64_MAX << from % 64;
    for (int64_t word = from / 64; word * 64 < to; word++, wanted = UINT64_MAX) {
        uint64_t bits = atomic_load_explicit(&coverage[word], memory_order_relaxed) ^ others;
        if (bits & wanted)
            return pc_min(word * 64 + __builtin_ctzll(bits & wanted), to);
    }
    return to;
}

struct pc_run pc_coverage_next(const pc_coverage *coverage, int64_t from, int64_t to)
{
    int64_t start = first_unlike(coverage, 0, from, to);
    return (struct pc_run){start, first_unlike(coverage, UINT64_MAX, start, to) - start};
}

void pc_coverage_clear(pc_coverage *coverage, int64_t from, int64_t to)
{
    memset((void *)&coverage[from / 64], 0,
           (size_t)((to + 63) / 64 - from / 64) * sizeof(uint64_t));
}
