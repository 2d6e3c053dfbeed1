#include "base/ranges.h"

#include "base/error.h"

#include <search.h>
#include <stdlib.h>

/* Ranges that overlap compare equal, so the tree finds whichever member a key touches. */
static int compare(const void *left, const void *right)
{
    const struct pc_interval *a = left, *b = right;
    return a->end <= b->start ? -1 : b->end <= a->start;
}

bool pc_ranges_add(struct pc_ranges *ranges, struct pc_interval *range)
{
    struct pc_interval **place = tsearch(range, &ranges->root, compare);
    if (!place)
        pc_die("out of memory for the table of address ranges.");
    return *place == range;
}

void pc_ranges_remove(struct pc_ranges *ranges, struct pc_interval *range)
{
    tdelete(range, &ranges->root, compare);
}

struct pc_interval *pc_ranges_find(const struct pc_ranges *ranges, uintptr_t address)
{
    struct pc_interval key = {address, address + 1};
    struct pc_interval **place = key.end ? tfind(&key, &ranges->root, compare) : NULL;
    return place ? *place : NULL;
}

bool pc_ranges_cover(const struct pc_ranges *ranges, uintptr_t address, int64_t bytes)
{
    uintptr_t end;
    if (__builtin_add_overflow(address, bytes, &end))
        return false;
    while (address < end) {
        const struct pc_interval *range = pc_ranges_find(ranges, address);
        if (!range)
            return false;
        address = range->end;
    }
    return true;
}

void pc_ranges_free_all(struct pc_ranges *ranges)
{
    tdestroy(ranges->root, free);
    ranges->root = NULL;
}
