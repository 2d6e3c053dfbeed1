/* A hash table from 64-bit keys to pointers that are not NULL. All zeros is an empty map. */
#pragma once

#include "base/compiler.h"

struct pc_map_slot {
    uint64_t key;
    void *value; /* NULL marks a free slot */
};

struct pc_map {
    struct pc_map_slot *slots;
    size_t capacity; /* a power of two, at least twice the count */
    size_t count;
};

/* Returns NULL for a key that is absent. */
void *pc_map_get(const struct pc_map *map, uint64_t key);

/* Adds the key, or replaces its value. */
void pc_map_put(struct pc_map *map, uint64_t key, void *value);

void pc_map_remove(struct pc_map *map, uint64_t key);

/* Makes room for `count` keys at once, which is cheaper than growing to it. */
void pc_map_reserve(struct pc_map *map, size_t count);

/* Frees the table, not the values, and leaves an empty map. */
void pc_map_clear(struct pc_map *map);
