/* Combs: how a memo says which bytes of a window it is about. A comb is equal runs at equal
 * distances, so a regular view takes few. The bytes themselves travel packed, in the combs' order.
 */
#pragma once

#include "base/compiler.h"

struct pc_comb {
    uint32_t start, length, stride, count;
};

enum { PC_MOST_COMBS = 240 };

struct pc_combs {
    int64_t bytes;
    int count;
    struct pc_comb items[PC_MOST_COMBS];
};

/* Returns false, and adds nothing, if that would make more than `most`. */
bool pc_combs_add(struct pc_combs *combs, uint32_t start, uint32_t length, int most);

struct pc_comb_reach {
    int64_t from, to; /* the range that holds the runs */
    int64_t bytes;
};

/* For combs from anywhere. Returns false if one is empty, overlaps itself or passes `limit`. */
bool pc_combs_measure(const struct pc_comb *combs, int count, int64_t limit,
                      struct pc_comb_reach *reach);

void pc_combs_pack(const struct pc_comb *combs, int count, const char *window, char *packed);
void pc_combs_unpack(const struct pc_comb *combs, int count, char *window, const char *packed);

static inline int64_t pc_comb_tooth(const struct pc_comb *comb, uint32_t index)
{
    return comb->start + (int64_t)index * comb->stride;
}
