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

static inline size_t pc_map_home(const struct pc_map *map, uint64_t key)
{
    /* Fibonacci hashing: the product's top bits depend on every bit of the key. */
    return (key * 0x9e3779b97f4a7c15U) >> (__builtin_clzll(map->capacity) + 1);
}

/* The key's slot, or the free one where it would go. */
static inline struct pc_map_slot *pc_map_slot(const struct pc_map *map, uint64_t key)
{
    size_t at = pc_map_home(map, key);
    while (map->slots[at].value && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

/* Returns NULL for a key that is absent. */
static inline void *pc_map_get(const struct pc_map *map, uint64_t key)
{
    return map->count ? pc_map_slot(map, key)->value : NULL;
}

/* Adds the key, or replaces its value. */
void pc_map_put(struct pc_map *map, uint64_t key, void *value);

void pc_map_remove(struct pc_map *map, uint64_t key);

/* Makes room for `count` keys at once, which is cheaper than growing to it. */
void pc_map_reserve(struct pc_map *map, size_t count);

/* Frees the table, not the values, and leaves an empty map. */
void pc_map_clear(struct pc_map *map);
