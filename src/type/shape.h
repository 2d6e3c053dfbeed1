/* Putting a type together from copies of others: its bounds, its order and its layout.
 *
 * Every constructor comes down to these few steps. The types that they make have no recipe, and
 * so do not keep their `unit` alive. NULL stands for a type whose size or bounds overflow, both as
 * an argument and as a result, so a chain of steps needs only one check.
 */
#pragma once

#include "type/type.h"

/* Wide enough for any product of two 64-bit numbers. */
typedef __int128 pc_wide;

struct pc_shape {
    struct pc_type *type;
    int64_t ub, true_ub;
    struct pc_piece *pieces;
    int64_t count;
    bool overflowed;
};

/* `most` is how often pc_shape_add will be called. */
struct pc_shape pc_shape_begin(int64_t most);

/* Appends `count` copies of `old`, `stride` bytes apart. */
void pc_shape_add(struct pc_shape *shape, const struct pc_type *old, int64_t count, pc_wide at,
                  pc_wide stride);

/* With the bounds that follow from the parts, or with these. */
struct pc_type *pc_shape_end(struct pc_shape *shape);
struct pc_type *pc_shape_end_resized(struct pc_shape *shape, int64_t lb, pc_wide extent);

/* One call of pc_shape_add, from offset 0. */
struct pc_type *pc_shape_repeat(const struct pc_type *old, int64_t count, pc_wide stride);

/* An empty type, and setting what follows from its size, extent and `item`. */
struct pc_type *pc_type_new(void);
void pc_type_complete(struct pc_type *type);
