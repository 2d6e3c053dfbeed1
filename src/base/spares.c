#include "base/spares.h"

#include "base/error.h"

#include <string.h>

enum { BLOCKS_PER_SLAB = 64 };

/* Each slab ends with the address of the one before, so that no leak checker thinks it lost. */
static void *latest_slab;

void *pc_spares_new_slab(const struct pc_spares *spares)
{
    size_t stride = (size_t)pc_round_up((int64_t)spares->size, PC_CACHE_LINE);
    size_t bytes = BLOCKS_PER_SLAB * stride;
    char *slab = aligned_alloc(PC_CACHE_LINE, bytes + PC_CACHE_LINE);
    if (!slab)
        pc_die("out of memory: cannot allocate %d times %zu bytes", BLOCKS_PER_SLAB, stride);
    for (size_t at = 0; at < bytes; at += stride) {
        void *next = at + stride < bytes ? slab + at + stride : NULL;
        memcpy(slab + at, &next, sizeof next);
    }
    memcpy(slab + bytes, &latest_slab, sizeof latest_slab);
    return latest_slab = slab;
}
