#include "file/comb.h"

#include <string.h>

static bool extend(struct pc_comb *comb, uint32_t start, uint32_t length)
{
    if (length != comb->length || start < comb->start + length)
        return false;
    if (comb->count == 1)
        comb->stride = start - comb->start;
    if (start != pc_comb_tooth(comb, comb->count))
        return false;
    comb->count++;
    return true;
}

bool pc_combs_add(struct pc_combs *combs, uint32_t start, uint32_t length, int most)
{
    if (combs->count == 0 || !extend(&combs->items[combs->count - 1], start, length)) {
        if (combs->count == most)
            return false;
        combs->items[combs->count++] = (struct pc_comb){start, length, length, 1};
    }
    combs->bytes += length;
    return true;
}

bool pc_combs_measure(const struct pc_comb *combs, int count, int64_t limit,
                      struct pc_comb_reach *reach)
{
    *reach = (struct pc_comb_reach){.from = count ? limit : 0};
    for (const struct pc_comb *comb = combs; comb < combs + count; comb++) {
        if (comb->length == 0 || comb->stride < comb->length || comb->count == 0 ||
            comb->count > limit)
            return false;
        reach->from = pc_min(reach->from, comb->start);
        reach->to = pc_max(reach->to, pc_comb_tooth(comb, comb->count - 1) + comb->length);
        if (reach->to > limit)
            return false;
        reach->bytes += (int64_t)comb->count * comb->length;
    }
    return true;
}

void pc_combs_pack(const struct pc_comb *combs, int count, const char *window, char *packed)
{
    for (const struct pc_comb *comb = combs; comb < combs + count; comb++)
        for (uint32_t i = 0; i < comb->count; i++, packed += comb->length)
            memcpy(packed, window + pc_comb_tooth(comb, i), comb->length);
}

void pc_combs_unpack(const struct pc_comb *combs, int count, char *window, const char *packed)
{
    for (const struct pc_comb *comb = combs; comb < combs + count; comb++)
        for (uint32_t i = 0; i < comb->count; i++, packed += comb->length)
            memcpy(window + pc_comb_tooth(comb, i), packed, comb->length);
}
