/* Reduction operations, predefined and the user's. */
#pragma once

#include "type/type.h"

struct pc_op {
    struct pc_object object;
    bool commutes;
};

/* A predefined operation by its constant: pc_builtin_op(PC_SUM). */
static inline struct pc_op *pc_builtin_op(uint32_t handle)
{
    return (struct pc_op *)pc_predefined[handle];
}

/* Fails with MPI_ERR_OP unless a reduction may apply the operation to the type. */
int pc_op_check(const struct pc_op *op, const struct pc_type *type);

/* out = left OP right, for `count` items laid out as `type` in all three. `out` may be `right`.
 * For a predefined operation it may be `left` too. A user's function runs with the lane unlocked.
 */
void pc_op_apply(struct pc_op *op, const void *left, const void *right, void *out, int64_t count,
                 struct pc_type *type);
