/* Blocks of one size, which are kept for the next use once freed. Not thread-safe.
 *
 * They are cut from slabs, and each starts a cache line. Slabs are never given back.
 */
#pragma once

#include "base/compiler.h"
#include "base/memory.h"

#ifdef __SANITIZE_ADDRESS__
enum { PC_SPARES_ARE_KEPT = false }; /* reuse would hide a use after free */
#else
enum { PC_SPARES_ARE_KEPT = true };
#endif

struct pc_spares {
    size_t size;
    void *first; /* each block starts with a pointer to the next */
};

/* Returns the first block of a new slab, which leads to the others. */
PC_COLD PC_NEVER_NULL void *pc_spares_new_slab(const struct pc_spares *spares);

/* Not zeroed. */
static inline void *pc_spare_take(struct pc_spares *spares)
{
    if (!PC_SPARES_ARE_KEPT)
        return pc_resize(NULL, 1, spares->size);
    void *block = spares->first ? spares->first : pc_spares_new_slab(spares);
    __builtin_memcpy(&spares->first, block, sizeof block);
    return block;
}

static inline void pc_spare_give_back(struct pc_spares *spares, void *block)
{
    if (!PC_SPARES_ARE_KEPT) {
        free(block);
        return;
    }
    __builtin_memcpy(block, &spares->first, sizeof block);
    spares->first = block;
}
