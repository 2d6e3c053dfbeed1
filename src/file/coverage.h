/* A bit for each byte of a staging window, set where someone has put data.
 *
 * Ranks may mark at the same time, even the same bytes. Reading and clearing wait for a barrier.
 */
#pragma once

#include "type/layout.h"

#include <stdatomic.h>

typedef _Atomic uint64_t pc_coverage;

/* Gathers the marks that fall into one word, since sharing a word takes a locked instruction. */
struct pc_marker {
    pc_coverage *coverage;
    uint64_t word, bits;
};

static inline void pc_marker_finish(struct pc_marker *marker)
{
    if (marker->bits == UINT64_MAX)
        atomic_store_explicit(&marker->coverage[marker->word], UINT64_MAX, memory_order_relaxed);
    else if (marker->bits)
        atomic_fetch_or_explicit(&marker->coverage[marker->word], marker->bits,
                                 memory_order_relaxed);
    marker->bits = 0;
}

/* Marks [from, to), which is not empty. */
static inline void pc_marker_add(struct pc_marker *marker, uint64_t from, uint64_t to)
{
    uint64_t word = from / 64, last = (to - 1) / 64, bits = UINT64_MAX << from % 64;
    if (word != marker->word)
        pc_marker_finish(marker);
    if (word != last) {
        marker->word = word;
        marker->bits |= bits;
        pc_marker_finish(marker);
        while (++word < last)
            atomic_store_explicit(&marker->coverage[word], UINT64_MAX, memory_order_relaxed);
        bits = UINT64_MAX;
    }
    marker->word = last;
    marker->bits |= bits & UINT64_MAX >> (63 - (to - 1) % 64);
}

/* The first run of marks within [from, to). Its length is 0 if there is none. */
struct pc_run pc_coverage_next(const pc_coverage *coverage, int64_t from, int64_t to);

/* Clears at least [from, to). */
void pc_coverage_clear(pc_coverage *coverage, int64_t from, int64_t to);
