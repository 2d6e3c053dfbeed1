#include "base/map.h"

#include "base/memory.h"

enum { SMALLEST_CAPACITY = 16 };

void pc_map_reserve(struct pc_map *map, size_t count)
{
    if (2 * count <= map->capacity)
        return;
    struct pc_map old = *map;
    map->capacity = SMALLEST_CAPACITY;
    while (map->capacity < 2 * count)
        map->capacity *= 2;
    map->slots = pc_alloc_array(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value)
            *pc_map_slot(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

void pc_map_put(struct pc_map *map, uint64_t key, void *value)
{
    if (pc_unlikely(2 * (map->count + 1) > map->capacity))
        pc_map_reserve(map, map->count + 1);
    struct pc_map_slot *slot = pc_map_slot(map, key);
    map->count += !slot->value;
    *slot = (struct pc_map_slot){key, value};
}

void pc_map_remove(struct pc_map *map, uint64_t key)
{
    struct pc_map_slot *slot = map->count ? pc_map_slot(map, key) : NULL;
    if (!slot || !slot->value)
        return;
    /* Later entries of the run move up, so that no search stops early at the hole. */
    size_t mask = map->capacity - 1, hole = (size_t)(slot - map->slots);
    for (size_t at = (hole + 1) & mask; map->slots[at].value; at = (at + 1) & mask) {
        size_t displaced = (at - pc_map_home(map, map->slots[at].key)) & mask;
        if (displaced >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].value = NULL;
    map->count--;
}

void pc_map_clear(struct pc_map *map)
{
    free(map->slots);
    *map = (struct pc_map){0};
}
