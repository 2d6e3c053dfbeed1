/* A table that gives items 32-bit names: a fixed prefix, a generation and an index.
 *
 * A slot's generation changes each time it is used again, so an old name finds nothing.
 * Adding an item may move the slots. Not thread-safe.
 */
#pragma once

#include "base/compiler.h"

struct pc_handle_slot {
    void *item; /* NULL while the slot is free */
    uint32_t handle;
    uint32_t next_free;
};

struct pc_handles {
    uint32_t prefix, index_mask, fields_mask;
    uint32_t slots;      /* how many have ever been used */
    uint32_t first_free; /* an index plus one, or 0 */
    struct pc_handle_slot *array;
};

/* The prefix is not 0, and lies above the two fields. */
#define PC_HANDLES(prefix_, generation_bits, index_bits)              \
    {                                                                 \
        .prefix = (prefix_), .index_mask = (1U << (index_bits)) - 1,  \
        .fields_mask = (1U << ((generation_bits) + (index_bits))) - 1 \
    }

static inline struct pc_handle_slot *pc_handle_slot(const struct pc_handles *table, uint32_t index)
{
    return &table->array[index];
}

/* Returns NULL unless the handle, which may be any number, is in use in this table. */
static inline void *pc_handle_find(const struct pc_handles *table, uint64_t handle)
{
    uint32_t index = handle & table->index_mask;
    if (pc_unlikely(index >= table->slots))
        return NULL;
    const struct pc_handle_slot *slot = pc_handle_slot(table, index);
    return pc_likely(slot->handle == handle) ? slot->item : NULL;
}

uint32_t pc_handle_add_new_slot(struct pc_handles *table, void *item);

/* Returns 0 when the table is full. */
static inline uint32_t pc_handle_add(struct pc_handles *table, void *item)
{
    if (pc_unlikely(!table->first_free))
        return pc_handle_add_new_slot(table, item);
    struct pc_handle_slot *slot = pc_handle_slot(table, table->first_free - 1);
    table->first_free = slot->next_free;
    slot->item = item;
    slot->handle = ((slot->handle + table->index_mask + 1) & table->fields_mask) | table->prefix;
    return slot->handle;
}

static inline void pc_handle_remove(struct pc_handles *table, uint32_t handle)
{
    uint32_t index = handle & table->index_mask;
    struct pc_handle_slot *slot = pc_handle_slot(table, index);
    slot->item = NULL;
    slot->next_free = table->first_free;
    table->first_free = index + 1;
}

static inline bool pc_handles_are_full(const struct pc_handles *table)
{
    return !table->first_free && table->slots > table->index_mask;
}
