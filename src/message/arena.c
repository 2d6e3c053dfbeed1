#include "message/arena.h"

#include <string.h>

struct header {
    int64_t size;          /* with this header */
    int64_t previous_size; /* 0 in the first block */
    union {
        struct pc_list node;
        void **owner;
    };
};

/* Sizes are multiples of the alignment, so the lowest bit can mark a block as taken. */
enum { ALIGNMENT = 16, TAKEN = 1, HEADER = sizeof(struct header) };

_Static_assert(HEADER % ALIGNMENT == 0 && HEADER + 4 * ALIGNMENT <= PC_ARENA_OVERHEAD,
               "the overhead covers a header, rounding, a scrap too small to split, and both ends");

static int64_t size_of(const struct header *block)
{
    return block->size & ~(int64_t)TAKEN;
}

/* NULL past the end. */
static struct header *block_at(const struct pc_arena *arena, void *base, int64_t offset)
{
    char *address = (char *)base + offset;
    return address < arena->end ? (struct header *)(void *)address : NULL;
}

static void set_size(struct pc_arena *arena, struct header *block, int64_t size, bool taken)
{
    struct header *next = block_at(arena, block, size);
    block->size = size | (taken ? TAKEN : 0);
    if (next)
        next->previous_size = size;
}

static void add_free(struct pc_arena *arena, struct header *block, int64_t size)
{
    set_size(arena, block, size, false);
    pc_list_append(&arena->free_blocks, &block->node);
}

/* It goes first in the list, so that the next search does not pass the same small holes again. */
static void add_remainder(struct pc_arena *arena, struct header *block, int64_t size)
{
    set_size(arena, block, size, false);
    pc_list_append(arena->free_blocks.next, &block->node);
}

void pc_arena_init(struct pc_arena *arena, void *space, int64_t size)
{
    int64_t skipped = (int64_t)(-(uintptr_t)space % ALIGNMENT);
    int64_t usable = (size - skipped) / ALIGNMENT * ALIGNMENT;
    arena->start = arena->end = NULL;
    arena->free_bytes = 0;
    pc_list_init(&arena->free_blocks);
    if (usable < HEADER)
        return;
    arena->start = (char *)space + skipped;
    arena->end = arena->start + usable;
    arena->free_bytes = usable;
    struct header *whole = (struct header *)(void *)arena->start;
    whole->previous_size = 0;
    add_free(arena, whole, usable);
}

int64_t pc_arena_room(const struct pc_arena *arena)
{
    return arena->free_bytes - HEADER;
}

/* Moves every taken block to the front. Returns the one free block that is left. */
static struct header *compact(struct pc_arena *arena)
{
    struct header *to = (struct header *)(void *)arena->start;
    int64_t previous_size = 0;
    for (struct header *from = to, *next; (char *)from < arena->end; from = next) {
        int64_t size = size_of(from);
        next = (struct header *)pc_offset(from, size);
        if (!(from->size & TAKEN))
            continue;
        if (to != from)
            memmove(to, from, (size_t)size);
        *to->owner = to + 1;
        to->previous_size = previous_size;
        previous_size = size;
        to = (struct header *)pc_offset(to, size);
    }
    to->previous_size = previous_size;
    pc_list_init(&arena->free_blocks);
    add_free(arena, to, arena->free_bytes);
    return to;
}

static struct header *first_fit(struct pc_arena *arena, int64_t size)
{
    struct pc_list *list = &arena->free_blocks;
    for (struct pc_list *node = list->next; node != list; node = node->next) {
        struct header *block = PC_CONTAINER(node, struct header, node);
        if (block->size >= size)
            return block;
    }
    return compact(arena);
}

void pc_arena_take(struct pc_arena *arena, int64_t bytes, void **owner)
{
    int64_t size = HEADER + pc_round_up(bytes, ALIGNMENT);
    struct header *block = first_fit(arena, size);
    int64_t spare = block->size - size;
    pc_list_remove(&block->node);
    if (spare >= HEADER)
        add_remainder(arena, (struct header *)pc_offset(block, size), spare);
    else
        size += spare;
    set_size(arena, block, size, true);
    arena->free_bytes -= size;
    block->owner = owner;
    *owner = block + 1;
}

void pc_arena_give_back(struct pc_arena *arena, void *block)
{
    struct header *freed = (struct header *)block - 1;
    int64_t size = size_of(freed);
    struct header *next = block_at(arena, freed, size);
    struct header *previous = (struct header *)pc_offset(freed, -freed->previous_size);
    arena->free_bytes += size;
    if (next && !(next->size & TAKEN)) {
        pc_list_remove(&next->node);
        size += next->size;
    }
    if (previous != freed && !(previous->size & TAKEN)) {
        pc_list_remove(&previous->node);
        size += previous->size;
        freed = previous;
    }
    add_free(arena, freed, size);
}
