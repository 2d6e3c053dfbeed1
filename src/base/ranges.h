/* A set of address ranges, none empty and no two overlapping. All zeros is an empty set.
 *
 * The ranges belong to the caller, and may sit inside larger structs. Each call costs O(log n).
 */
#pragma once

#include "base/compiler.h"

struct pc_interval {
    uintptr_t start, end;
};

struct pc_ranges {
    void *root;
};

/* Returns false, and adds nothing, if the range overlaps a member. */
bool pc_ranges_add(struct pc_ranges *ranges, struct pc_interval *range);
void pc_ranges_remove(struct pc_ranges *ranges, struct pc_interval *range);

/* The member that holds the address, or NULL. */
struct pc_interval *pc_ranges_find(const struct pc_ranges *ranges, uintptr_t address);

/* True if every one of the bytes is in some member. */
bool pc_ranges_cover(const struct pc_ranges *ranges, uintptr_t address, int64_t bytes);

/* Passes each member to free. */
void pc_ranges_free_all(struct pc_ranges *ranges);
