/* For noticing that a buffer has changed, without keeping a copy of it. */
#pragma once

#include "type/data.h"

uint64_t pc_checksum(const struct pc_data *data);

/* Adds a word to a hash. */
static inline uint64_t pc_mix(uint64_t hash, uint64_t word)
{
    hash = (hash + word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}
