#include "collective/blocks.h"

static int64_t count_of(const struct pc_blocks *blocks, int index)
{
    if (blocks->counts.items)
        return pc_number(blocks->counts, index);
    return blocks->count + (index < blocks->longer);
}

static int64_t displacement_of(const struct pc_blocks *blocks, int index)
{
    if (blocks->counts.items)
        return pc_number(blocks->displacements, index);
    return blocks->repeated ? 0 : index * blocks->count + pc_min(index, blocks->longer);
}

struct pc_data pc_block(const struct pc_blocks *blocks, int index)
{
    if (pc_unlikely(blocks->bundles))
        return pc_block_range(blocks, index, index + 1);
    index += blocks->skipped;
    struct pc_data block = {blocks->base, count_of(blocks, index),
                            blocks->types ? blocks->types[index] : blocks->type};
    /* The displacement of an empty block may be anything. */
    if (block.count) {
        int64_t unit = blocks->types ? 1 : block.type->extent;
        block.base = pc_offset(block.base, displacement_of(blocks, index) * unit);
    }
    return block;
}

struct pc_data pc_block_range(const struct pc_blocks *blocks, int first, int end)
{
    first = blocks->bundles ? blocks->bundles[first] : first + blocks->skipped;
    end = blocks->bundles ? blocks->bundles[end] : end + blocks->skipped;
    struct pc_data all = {blocks->base, 0, blocks->type};
    int64_t start = displacement_of(blocks, first);
    int64_t stop = displacement_of(blocks, end - 1) + count_of(blocks, end - 1);
    return pc_items(&all, start, stop - start);
}
