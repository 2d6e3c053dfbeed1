#include "file/view.h"

/* Weaker than `ascending`: a block may begin within the one before, as programs that read expect.
 */
static bool runs_ascend(struct pc_type *type)
{
    struct pc_view_walk walk;
    struct pc_run run, before = {0, 0};
    pc_view_walk_start(&walk, &(struct pc_view){.tile = type}, 0, type->size);
    for (; pc_view_walk_next(&walk, &run); before = run)
        if (run.offset < before.offset)
            return false;
    return true;
}

/* The class is the one that other libraries give. */
static int check_order(const char *name, struct pc_type *type, bool writable)
{
    if (type->size == 0)
        return 0;
    if (type->true_lb < 0)
        return pc_fail(PC_ERR_IO, "%s has data at displacement %lld, which must not be negative.",
                       name, (long long)type->true_lb);
    if (!type->ascending && !runs_ascend(type))
        return pc_fail(PC_ERR_IO, "%s has displacements that decrease.", name);
    if (writable && !type->disjoint)
        return pc_fail(PC_ERR_IO, "%s overlaps itself, and the file is open for writing.", name);
    return 0;
}

static int take_shapes(struct pc_view *view)
{
    struct pc_type *etype;
    int error = pc_representation_shape(view->representation, view->etype, &etype);
    if (error)
        return error;
    view->etype_size = etype->size;
    pc_release(etype);
    error = pc_representation_shape(view->representation, view->filetype, &view->tile);
    if (error || pc_view_is_empty(view))
        return error;
    if (view->etype_size == 0 || view->tile->size % view->etype_size != 0)
        return pc_fail(PC_ERR_TYPE,
                       "filetype holds %lld bytes, which is not a whole number of etypes of %lld.",
                       (long long)view->tile->size, (long long)view->etype_size);
    return 0;
}

int pc_view_init(struct pc_view *view, struct pc_type *etype, struct pc_type *filetype,
                 const char *representation, bool writable)
{
    *view = (struct pc_view){.etype = pc_hold(etype), .filetype = pc_hold(filetype)};
    int error = pc_representation_find(representation, &view->representation);
    if (!error)
        error = check_order("etype", etype, writable);
    if (!error)
        error = check_order("filetype", filetype, writable);
    return error ? error : take_shapes(view);
}

void pc_view_clear(struct pc_view *view)
{
    pc_release(view->etype);
    pc_release(view->filetype);
    pc_release(view->tile);
    *view = (struct pc_view){0};
}

static bool tile_fits(const struct pc_view *view, int64_t position)
{
    const struct pc_type *tile = view->tile;
    int64_t start, end;
    return !__builtin_mul_overflow(position / tile->size, tile->extent, &start) &&
           !__builtin_add_overflow(start, tile->true_lb, &start) &&
           !__builtin_add_overflow(start, view->displacement, &start) &&
           !__builtin_add_overflow(start, tile->true_extent, &end) && start >= 0 &&
           end <= PC_LARGEST_OFFSET;
}

int pc_view_locate(const struct pc_view *view, int64_t etypes, int64_t bytes, int64_t *position)
{
    int64_t last;
    if (etypes < 0)
        return pc_fail(PC_ERR_ARG, "offset is %lld, and must not be negative.", (long long)etypes);
    if (__builtin_mul_overflow(etypes, view->etype_size, position) ||
        __builtin_add_overflow(*position, pc_max(bytes - 1, 0), &last) ||
        last > PC_LARGEST_OFFSET ||
        (bytes && !pc_view_is_empty(view) &&
         !(tile_fits(view, *position) && tile_fits(view, last))))
        return pc_fail(PC_ERR_ARG, "%lld bytes at offset %lld of this view lie outside any file.",
                       (long long)bytes, (long long)etypes);
    return 0;
}

struct pc_data pc_view_in_memory(const struct pc_view *view, void *memory, int64_t offset)
{
    /* A walk goes on past the count, provided that is not 1. */
    return (struct pc_data){pc_offset(memory, view->displacement - offset), 2, view->tile};
}

int64_t pc_view_offset(const struct pc_view *view, int64_t position)
{
    struct pc_data stream = pc_view_in_memory(view, NULL, 0);
    struct pc_run run = {0, 0};
    int64_t covered;
    if (!pc_view_is_empty(view))
        pc_data_runs(&stream, position, 1, &run, 1, &covered);
    return view->displacement + run.offset;
}

void pc_view_walk_start(struct pc_view_walk *walk, const struct pc_view *view, int64_t position,
                        int64_t bytes)
{
    walk->view = view;
    walk->position = position;
    walk->bytes = bytes;
    walk->next = walk->count = 0;
}

bool pc_view_walk_refill(struct pc_view_walk *walk)
{
    struct pc_data stream = pc_view_in_memory(walk->view, NULL, 0);
    int64_t covered;
    walk->next = 0;
    walk->count = pc_data_runs(&stream, walk->position, walk->bytes, walk->runs,
                               PC_COUNT_OF(walk->runs), &covered);
    walk->position += covered;
    walk->bytes -= covered;
    return walk->count > 0;
}

bool pc_view_rises(const struct pc_view *view, int64_t position, int64_t bytes)
{
    const struct pc_type *tile = view->tile;
    return pc_type_tiles_disjoint(tile) ||
           (tile->disjoint && position % tile->size + bytes <= tile->size);
}

int64_t pc_view_bytes_below(const struct pc_view *view, int64_t position, int64_t bytes,
                            int64_t size)
{
    if (bytes == 0 ||
        (pc_view_rises(view, position, bytes) && pc_view_offset(view, position + bytes - 1) < size))
        return bytes;
    struct pc_view_walk walk;
    int64_t below = 0;
    pc_view_walk_start(&walk, view, position, bytes);
    for (struct pc_run run; pc_view_walk_next(&walk, &run); below += run.length)
        if (run.offset + run.length > size)
            return below + pc_max(size - run.offset, 0);
    return below;
}

int64_t pc_view_end(const struct pc_view *view, int64_t size)
{
    const struct pc_type *tile = view->tile;
    if (pc_view_is_empty(view) || size <= view->displacement)
        return 0;
    int64_t spare = size - view->displacement - (tile->true_lb + tile->true_extent), position;
    int64_t whole = spare < 0 || tile->extent <= 0 ? 0 : spare / tile->extent + 1;
    if (__builtin_mul_overflow(whole, tile->size, &position) || !tile_fits(view, position))
        return INT64_MAX / view->etype_size;
    position += pc_view_bytes_below(view, position, tile->size, size);
    return (position + view->etype_size - 1) / view->etype_size;
}

int64_t pc_view_typical_run(const struct pc_view *view, int64_t position, int64_t bytes)
{
    struct pc_view_walk walk;
    pc_view_walk_start(&walk, view, position, bytes);
    pc_view_walk_refill(&walk);
    return (bytes - walk.bytes) / pc_max(walk.count, 1);
}
