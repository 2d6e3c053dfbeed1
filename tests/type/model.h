/* Random nested datatypes, each with its type map written out element by element. */
#pragma once

#include "random.h"

#include <stdbool.h>
#include <string.h>

enum constructor {
    ELEMENT,
    DUP,
    CONTIGUOUS,
    VECTOR,
    HVECTOR,
    INDEXED,
    HINDEXED,
    INDEXED_BLOCK,
    HINDEXED_BLOCK,
    STRUCT,
    RESIZED,
    SUBARRAY,
    DARRAY,
    CONSTRUCTORS
};

/* The last two are pairs, of a short or a double and an int. */
enum element { CHAR, SHORT, INT, DOUBLE, COMPLEX, SHORT_INT, DOUBLE_INT, ELEMENTS };

static const int element_sizes[] = {1, 2, 4, 8, 16}, element_alignments[] = {1, 2, 4, 8, 8};

enum { MOST_BLOCKS = 40, MOST_DIMENSIONS = 3, MOST_ENTRIES = 4000, MOST_SPAN = 100000 };
enum distribution { WHOLE, BLOCK, CYCLIC };

struct entry {
    enum element element;
    int64_t at;
};

struct model {
    enum constructor constructor;
    enum element element;
    bool large, fortran_order;
    int count; /* of blocks, or of dimensions */
    int lengths[MOST_BLOCKS], places[MOST_BLOCKS];
    int stride, new_lb, new_extent;
    int sizes[MOST_DIMENSIONS], grid[MOST_DIMENSIONS], processes, rank;
    enum distribution distributions[MOST_DIMENSIONS]; /* `lengths` has the dargs, 0 for default */
    int member_count;
    struct model *members[MOST_BLOCKS];

    struct entry *entries;
    int64_t entry_count, size, lb, ub, true_lb, true_ub, alignment;
    bool marked, too_big;
};

struct model_rules {
    struct random random;
    enum element only; /* ELEMENTS for a mixture */
};

static inline int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t greater(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t model_extent(const struct model *model)
{
    return model->ub - model->lb;
}

static inline void model_free(struct model *model)
{
    for (int i = 0; i < model->member_count; i++)
        model_free(model->members[i]);
    free(model->entries);
    free(model);
}

static inline void add_entry(struct model *model, enum element element, int64_t at)
{
    int64_t end = at + element_sizes[element], count = model->entry_count;
    model->too_big |= count == MOST_ENTRIES || llabs(at) > MOST_SPAN;
    if (model->too_big)
        return;
    if ((count & (count - 1)) == 0) {
        struct entry *more = realloc(model->entries, (2 * count + 1) * sizeof *more);
        if (!more)
            abort();
        model->entries = more;
    }
    model->entries[model->entry_count++] = (struct entry){element, at};
    model->true_lb = count ? lesser(model->true_lb, at) : at;
    model->true_ub = count ? greater(model->true_ub, end) : end;
    model->size += element_sizes[element];
    model->alignment = greater(model->alignment, element_alignments[element]);
}

static inline void add_copy(struct model *model, const struct model *old, int64_t at)
{
    bool counts = old->marked || (old->size > 0 && !model->marked);
    bool first = !model->marked && (old->marked || model->size == 0);
    if (counts) {
        model->lb = first ? at + old->lb : lesser(model->lb, at + old->lb);
        model->ub = first ? at + old->ub : greater(model->ub, at + old->ub);
        model->marked = old->marked;
    }
    for (int64_t i = 0; i < old->entry_count && !model->too_big; i++)
        add_entry(model, old->entries[i].element, at + old->entries[i].at);
}

static inline void set_bounds(struct model *model, int64_t lb, int64_t extent)
{
    model->lb = lb;
    model->ub = lb + extent;
    model->marked = true;
}

static inline void map_element(struct model *model)
{
    if (model->element >= SHORT_INT) {
        add_entry(model, model->element == SHORT_INT ? SHORT : DOUBLE, 0);
        add_entry(model, INT, model->element == SHORT_INT ? 4 : 8);
    } else {
        add_entry(model, model->element, 0);
    }
    model->ub = model->true_ub;
}

static inline void map_blocks(struct model *model)
{
    enum constructor how = model->constructor;
    bool strided = how == VECTOR || how == HVECTOR;
    bool own_lengths = how == INDEXED || how == HINDEXED || how == STRUCT;
    bool in_items = how == VECTOR || how == INDEXED || how == INDEXED_BLOCK;
    for (int i = 0; i < model->count; i++) {
        const struct model *old = model->members[how == STRUCT ? i : 0];
        int64_t place = strided ? i * model->stride : model->places[i];
        for (int k = 0; k < model->lengths[own_lengths ? i : 0]; k++)
            add_copy(model, old,
                     place * (in_items ? model_extent(old) : 1) + k * model_extent(old));
    }
}

static inline bool is_chosen(const struct model *model, int dimension, int index)
{
    int length = model->lengths[dimension], processes = model->grid[dimension];
    if (model->constructor == SUBARRAY)
        return index >= model->places[dimension] && index < model->places[dimension] + length;
    int place = model->rank;
    for (int later = model->count - 1; later > dimension; later--)
        place /= model->grid[later];
    if (model->distributions[dimension] == WHOLE)
        return place % processes == 0;
    if (length == 0 && model->distributions[dimension] == BLOCK)
        length = (model->sizes[dimension] + processes - 1) / processes;
    return index / (length ? length : 1) % processes == place % processes;
}

static inline void map_array(struct model *model)
{
    int64_t total = 1, extent = model_extent(model->members[0]);
    for (int i = 0; i < model->count; i++)
        total *= model->sizes[i];
    for (int cell = 0; cell < total; cell++) {
        bool chosen = true;
        for (int step = 0, rest = cell; step < model->count; step++) {
            int dimension = model->fortran_order ? step : model->count - 1 - step;
            chosen &= is_chosen(model, dimension, rest % model->sizes[dimension]);
            rest /= model->sizes[dimension];
        }
        if (chosen)
            add_copy(model, model->members[0], cell * extent);
    }
    set_bounds(model, 0, total * extent);
}

static inline void map_model(struct model *model)
{
    enum constructor how = model->constructor;
    if (how == ELEMENT)
        map_element(model);
    else if (how == SUBARRAY || how == DARRAY)
        map_array(model);
    else if (how == DUP || how == RESIZED || how == CONTIGUOUS)
        for (int i = 0; i < (how == CONTIGUOUS ? model->count : 1); i++)
            add_copy(model, model->members[0], i * model_extent(model->members[0]));
    else
        map_blocks(model);
    if (how == RESIZED)
        set_bounds(model, model->new_lb, model->new_extent);
    while (!model->marked && model_extent(model) % model->alignment)
        model->ub++;
    model->too_big |= llabs(model->lb) > MOST_SPAN || llabs(model->ub) > MOST_SPAN;
}

static inline void draw_array(struct random *random, struct model *model)
{
    model->count = random_between(random, 1, MOST_DIMENSIONS);
    model->fortran_order = random_between(random, 0, 1);
    model->processes = 1;
    for (int i = 0; i < model->count; i++) {
        int size = model->sizes[i] = random_between(random, 1, 9);
        model->processes *= model->grid[i] = random_between(random, 1, 3);
        model->distributions[i] = random_between(random, WHOLE, CYCLIC);
        int length = model->lengths[i] = random_between(random, size < 3 ? 0 : 1, size);
        model->places[i] = random_between(random, 0, size - length);
        bool too_short = model->distributions[i] == BLOCK && length * model->grid[i] < size;
        if (model->constructor == DARRAY && (too_short || length == size))
            model->lengths[i] = 0;
    }
    model->rank = random_between(random, 0, model->processes - 1);
}

/* Often the blocks touch, or are evenly spaced, since the library treats those apart. */
static inline void draw_blocks(struct random *random, struct model *model)
{
    enum constructor how = model->constructor;
    bool in_items = how == VECTOR || how == INDEXED || how == INDEXED_BLOCK;
    int manner = random_between(random, 0, 3), longest = random_between(random, 0, 5) ? 3 : 40;
    int length = random_between(random, 1, longest), gap = random_between(random, 0, 9), next = 0;
    for (int i = 0; i < greater(model->count, 1) && model->member_count > 0; i++) {
        int unit = in_items ? 1 : (int)model_extent(model->members[how == STRUCT ? i : 0]);
        model->lengths[i] = manner == 0 ? length : random_between(random, 0, longest);
        model->places[i] = manner == 1 ? random_between(random, -60, 60) : next;
        next += model->lengths[how == INDEXED_BLOCK || how == HINDEXED_BLOCK ? 0 : i] * unit;
        next += manner == 0 || random_between(random, 0, 1) ? gap : 0;
        model->stride = i == 0 ? (manner == 1 ? model->places[0] : next) : model->stride;
    }
}

static inline struct model *random_model(struct model_rules *rules, int depth);

static inline void draw_model(struct model_rules *rules, struct model *model, int depth)
{
    struct random *random = &rules->random;
    enum constructor how = depth ? random_between(random, DUP, CONSTRUCTORS - 1) : ELEMENT;
    model->constructor = how;
    model->element = rules->only < ELEMENTS ? (int)rules->only : random_between(random, 0, 6);
    model->large = random_between(random, 0, 1) && how > DUP;
    model->alignment = 1;
    bool many = random_between(random, 0, 3) == 0 && (how != STRUCT || depth == 1);
    model->count = random_between(random, 0, 30) ? random_between(random, 1, many ? 40 : 4) : 0;
    model->member_count = how == ELEMENT ? 0 : how == STRUCT ? model->count : 1;
    for (int i = 0; i < model->member_count; i++)
        model->members[i] = random_model(rules, depth - 1 - (depth > 1 && i % 2));
    if (how == SUBARRAY || how == DARRAY) {
        draw_array(random, model);
    } else if (how == RESIZED) {
        int extent = (int)(model->members[0]->true_ub - model->members[0]->true_lb);
        int extents[] = {extent, extent + 3, 2 * extent, -extent, extent / 2, 0};
        model->new_lb = random_between(random, -9, 9);
        model->new_extent = extents[random_between(random, 0, 5)];
    } else {
        draw_blocks(random, model);
    }
}

static inline struct model *random_model(struct model_rules *rules, int depth)
{
    for (;;) {
        struct model *model = calloc(1, sizeof *model);
        if (!model)
            abort();
        draw_model(rules, model, depth);
        map_model(model);
        if (!model->too_big)
            return model;
        model_free(model);
    }
}

/* A buffer for `count` items, and where each byte of their stream is in it. */
struct map {
    int64_t size, span, base; /* the items' base is this far into the buffer */
    int64_t *bytes;           /* each is from 0 to span - 1 */
    bool overlaps;
};

static inline struct map model_map(const struct model *model, int64_t count)
{
    int64_t reach = greater(count - 1, 0) * model_extent(model);
    struct map map = {.base = -model->true_lb - lesser(reach, 0),
                      .span = model->true_ub - model->true_lb + llabs(reach),
                      .bytes = calloc(count * model->size + 1, sizeof *map.bytes)};
    bool *taken = calloc(map.span + 1, sizeof *taken);
    if (!map.bytes || !taken)
        abort();
    for (int64_t item = 0; item < count; item++) {
        for (int64_t i = 0; i < model->entry_count; i++) {
            int64_t at = map.base + item * model_extent(model) + model->entries[i].at;
            for (int k = 0; k < element_sizes[model->entries[i].element]; k++) {
                map.overlaps |= taken[at + k];
                taken[at + k] = true;
                map.bytes[map.size++] = at + k;
            }
        }
    }
    free(taken);
    return map;
}

/* Exactly that long, so that a sanitizer sees any byte too many. */
static inline unsigned char *random_bytes(struct random *random, int64_t count)
{
    unsigned char *bytes = calloc(count ? count : 1, 1);
    if (!bytes)
        abort();
    for (int64_t at = 0; at < count; at += 8) {
        uint64_t bits = random_bits(random);
        memcpy(bytes + at, &bits, count - at >= 8 ? 8 : count - at);
    }
    return bytes;
}

static inline void *base_in(const struct map *map, const void *buffer)
{
    return (void *)((uintptr_t)buffer + (uintptr_t)map->base);
}
