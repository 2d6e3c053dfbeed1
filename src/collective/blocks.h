/* A buffer that holds one block for each rank, or for each neighbour. */
#pragma once

#include "base/numbers.h"
#include "type/data.h"

struct pc_blocks {
    void *base;
    struct pc_type *type;

    /* Listed blocks. Displacements count extents of `type`, or bytes if each block has a type. */
    struct pc_numbers counts, displacements;
    struct pc_type *const *types;

    /* Without lists, each block has `count` items and the first `longer` have one more. They
     * follow each other, unless one block is `repeated` for all. */
    int64_t count, longer;
    bool repeated;

    /* A view of the blocks above: without the first `skipped`, or with each run of them as one
     * block, from bundles[i] to bundles[i + 1] - 1. */
    int skipped;
    const int *bundles;
};

/* Blocks that follow each other, like the first. */
static inline struct pc_blocks pc_blocks_like(const struct pc_data *first)
{
    return (struct pc_blocks){.base = first->base, .type = first->type, .count = first->count};
}

static inline struct pc_blocks pc_blocks_repeating(const struct pc_data *block)
{
    struct pc_blocks blocks = pc_blocks_like(block);
    blocks.repeated = true;
    return blocks;
}

/* Cuts a buffer as evenly as whole items allow. */
static inline struct pc_blocks pc_blocks_dividing(const struct pc_data *whole, int parts)
{
    struct pc_blocks blocks = pc_blocks_like(whole);
    blocks.count = whole->count / parts;
    blocks.longer = whole->count % parts;
    return blocks;
}

static inline struct pc_data pc_items(const struct pc_data *data, int64_t first, int64_t count)
{
    return (struct pc_data){pc_offset(data->base, first * data->type->extent), count, data->type};
}

/* The same, but it stops at the buffer's end, and so may be empty. */
static inline struct pc_data pc_items_up_to(const struct pc_data *data, int64_t first, int64_t most)
{
    return pc_items(data, first, pc_max(pc_min(data->count - first, most), 0));
}

struct pc_data pc_block(const struct pc_blocks *blocks, int index);

/* Blocks first to end - 1, at least one, which must follow each other. */
struct pc_data pc_block_range(const struct pc_blocks *blocks, int first, int end);

/* Of the first `count`, which must follow each other. */
static inline int64_t pc_mean_block_bytes(const struct pc_blocks *blocks, int count)
{
    struct pc_data all = pc_block_range(blocks, 0, count);
    return pc_data_size(&all) / count;
}
