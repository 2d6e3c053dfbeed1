/* The space that a user attached for buffered sends. It uses no memory but that space.
 *
 * Blocks tile the space in address order, and no two free blocks touch. When the free bytes
 * suffice but lie apart, blocks are moved together. So it takes any set of messages whose sizes,
 * each plus PC_ARENA_OVERHEAD, fit the space: more than the standard's model does.
 * Not thread-safe: the caller holds the lane's lock, or is a cell. For cells on a GPU, arena.c and
 * what it includes are also compiled as CUDA C++.
 */
#pragma once

#include "base/list.h"

enum { PC_ARENA_OVERHEAD = 96 };

struct pc_arena {
    char *start, *end;
    struct pc_list free_blocks;
    int64_t free_bytes;
};

void pc_arena_init(struct pc_arena *arena, void *space, int64_t size);

/* The most bytes that could be taken now, or a negative number. */
int64_t pc_arena_room(const struct pc_arena *arena);

/* Needs room. The block's address is stored in `*owner`, now and each time that it moves. */
void pc_arena_take(struct pc_arena *arena, int64_t bytes, void **owner);
void pc_arena_give_back(struct pc_arena *arena, void *block);
