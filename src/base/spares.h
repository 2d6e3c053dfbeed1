/* Freed blocks of one size, kept for the next use. Not thread-safe. */
#pragma once

#include "base/compiler.h"
#include "base/memory.h"

#ifdef __SANITIZE_ADDRESS__
enum { PC_SPARES_MOST = 0 }; /* reuse would hide a use after free */
#else
enum { PC_SPARES_MOST = 8192 };
#endif

struct pc_spares {
    size_t size;
    int count;
    void *first; /* each block starts with a pointer to the next */
};

/* Not zeroed. */
static inline void *pc_spare_take(struct pc_spares *spares)
{
    void *block = spares->first;
    if (pc_unlikely(!block))
        return pc_resize(NULL, 1, spares->size);
    __builtin_memcpy(&spares->first, block, sizeof block);
    spares->count--;
    return block;
}

static inline void pc_spare_give_back(struct pc_spares *spares, void *block)
{
    if (pc_unlikely(spares->count == PC_SPARES_MOST)) {
        free(block);
        return;
    }
    __builtin_memcpy(block, &spares->first, sizeof block);
    spares->first = block;
    spares->count++;
}
