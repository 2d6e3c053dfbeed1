#include "type/shape.h"

#include "base/memory.h"
#include "object/entity.h"
#include "type/recipe.h"

static void destroy(struct pc_object *object)
{
    struct pc_type *type = PC_CONTAINER(object, struct pc_type, entity.object);
    pc_entity_clear(&type->entity);
    pc_piece_release(type->item);
    pc_piece_release(type->items);
    pc_recipe_free(type->recipe);
    free(type->signature);
    free(type);
}

struct pc_type *pc_type_new(void)
{
    struct pc_type *type = pc_alloc(sizeof *type);
    pc_object_init(&type->entity.object, PC_KIND_TYPE, destroy);
    type->ascending = type->disjoint = true;
    type->alignment = 1;
    return type;
}

void pc_type_complete(struct pc_type *type)
{
    type->dense = pc_piece_is_run(&type->item);
    type->contiguous = type->dense && (type->size == type->extent || type->size == 0);
    type->items = pc_piece_endless(type->item, type->extent);
}

struct pc_shape pc_shape_begin(int64_t most)
{
    return (struct pc_shape){.type = pc_type_new(),
                             .pieces = pc_resize(NULL, most, sizeof(struct pc_piece))};
}

/* The displacements of the first, the last, the lowest and the highest of some copies. */
struct copies {
    int64_t count, stride, first, last, low, high;
};

static int64_t narrow(struct pc_shape *shape, pc_wide value)
{
    shape->overflowed |= value < -INT64_MAX || value > INT64_MAX;
    return shape->overflowed ? 0 : (int64_t)value;
}

/* Bounds that were set are sticky: once a part has them, those of other parts do not count. */
static void add_bounds(struct pc_shape *shape, const struct pc_type *old,
                       const struct copies *copies)
{
    struct pc_type *type = shape->type;
    if (type->resized && !old->resized)
        return;
    int64_t lb = narrow(shape, (pc_wide)copies->low + old->lb);
    int64_t ub = narrow(shape, (pc_wide)copies->high + old->lb + old->extent);
    bool replaces = !type->resized && (old->resized || type->size == 0);
    type->lb = replaces ? lb : pc_min(type->lb, lb);
    shape->ub = replaces ? ub : pc_max(shape->ub, ub);
    type->resized = old->resized;
}

static void add_order(struct pc_shape *shape, const struct pc_type *old,
                      const struct copies *copies)
{
    struct pc_type *type = shape->type;
    pc_wide start = (pc_wide)copies->first + old->true_lb;
    bool alone = copies->count == 1, first = type->size == 0;
    type->ascending &= old->ascending && (first || type->last <= start) &&
                       (alone || old->last - old->true_lb <= copies->stride);
    type->disjoint &= old->disjoint && (first || shape->true_ub <= start) &&
                      (alone || old->true_extent <= copies->stride);
    type->last = narrow(shape, (pc_wide)copies->last + old->last);
}

static void add_data(struct pc_shape *shape, const struct pc_type *old, const struct copies *copies)
{
    struct pc_type *type = shape->type;
    int64_t low = narrow(shape, (pc_wide)copies->low + old->true_lb);
    int64_t high = narrow(shape, (pc_wide)copies->high + old->true_lb + old->true_extent);
    type->true_lb = type->size ? pc_min(type->true_lb, low) : low;
    shape->true_ub = type->size ? pc_max(shape->true_ub, high) : high;
    type->true_extent = narrow(shape, (pc_wide)shape->true_ub - type->true_lb);
    type->size = narrow(shape, type->size + (pc_wide)copies->count * old->size);
    if (shape->overflowed)
        return;
    type->elements += copies->count * old->elements;
    type->external_size += copies->count * old->external_size;
    type->alignment = (uint8_t)pc_max(type->alignment, old->alignment);
    type->unit = old->unit;
    struct pc_piece piece = copies->count > 1 && copies->stride == old->extent
                                ? pc_piece_times(old->items, copies->count)
                                : pc_piece_repeat(old->item, copies->count, copies->stride);
    piece.offset += copies->first;
    shape->pieces[shape->count++] = piece;
}

void pc_shape_add(struct pc_shape *shape, const struct pc_type *old, int64_t count, pc_wide at,
                  pc_wide stride)
{
    if (count == 0 || (old && old->size == 0 && !old->resized))
        return;
    shape->overflowed |= !old;
    struct copies copies = {.count = count, .first = narrow(shape, at)};
    copies.stride = count > 1 ? narrow(shape, stride) : 0;
    copies.last = narrow(shape, copies.first + (pc_wide)(count - 1) * copies.stride);
    copies.low = pc_min(copies.first, copies.last);
    copies.high = pc_max(copies.first, copies.last);
    if (!old || shape->overflowed)
        return;
    add_bounds(shape, old, &copies);
    if (old->size > 0) {
        add_order(shape, old, &copies);
        add_data(shape, old, &copies);
    }
}

static struct pc_type *end_with(struct pc_shape *shape, pc_wide extent)
{
    struct pc_type *type = shape->type;
    type->extent = narrow(shape, extent);
    narrow(shape, (pc_wide)type->lb + type->extent);
    type->item = pc_piece_join(shape->pieces, shape->count);
    free(shape->pieces);
    if (shape->overflowed) {
        pc_release(type);
        return NULL;
    }
    pc_type_complete(type);
    return type;
}

struct pc_type *pc_shape_end(struct pc_shape *shape)
{
    const struct pc_type *type = shape->type;
    pc_wide extent = (pc_wide)shape->ub - type->lb;
    return end_with(shape,
                    type->resized ? extent : (extent + type->alignment - 1) & -type->alignment);
}

struct pc_type *pc_shape_end_resized(struct pc_shape *shape, int64_t lb, pc_wide extent)
{
    shape->type->resized = true;
    shape->type->lb = lb;
    return end_with(shape, extent);
}

struct pc_type *pc_shape_repeat(const struct pc_type *old, int64_t count, pc_wide stride)
{
    struct pc_shape shape = pc_shape_begin(1);
    pc_shape_add(&shape, old, count, 0, stride);
    return pc_shape_end(&shape);
}
