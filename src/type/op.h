/* Reduction operations, predefined and the user's. */
#pragma once

#include "type/data.h"

/* inout = in OP inout. It is called with the lane locked, and unlocks it around the user's code. */
typedef void pc_user_function(void *context, const void *in, void *inout, int64_t count,
                              struct pc_type *type);

struct pc_op {
    struct pc_object object;
    bool commutes;
    pc_user_function *function; /* NULL for a predefined operation */
    struct pc_closure closure;
};

struct pc_op_callback {
    pc_user_function *function;
    struct pc_closure closure;
};

/* A predefined operation by its constant: pc_builtin_op(PC_SUM). Its object.handle is that. */
static inline struct pc_op *pc_builtin_op(uint32_t handle)
{
    return (struct pc_op *)pc_predefined[handle];
}

/* For messages: "MPI_SUM" and so on, or "a user's operation". */
const char *pc_op_label(const struct pc_op *op);

/* Fails with MPI_ERR_OP unless a reduction may apply the operation to the type. */
int pc_op_check(const struct pc_op *op, const struct pc_type *type);

/* The same for MPI_Accumulate and its kin, which take MPI_REPLACE and MPI_NO_OP but no user's
 * operation. Fails with MPI_ERR_TYPE if the type has several kinds of element. */
int pc_op_check_accumulate(const struct pc_op *op, const struct pc_type *type);

/* out = left OP right, for `count` items laid out as `type` in all three. `out` may be `right`.
 * For a predefined operation it may be `left` too. A user's function runs with the lane unlocked.
 * MPI_REPLACE gives `left` and MPI_NO_OP gives `right`. The buffers need no alignment.
 */
void pc_op_apply(struct pc_op *op, const void *left, const void *right, void *out, int64_t count,
                 struct pc_type *type);

/* target = packed OP target, for `bytes` of the target's stream from `offset`. The operation is
 * predefined, and both numbers are multiples of pc_type_basic(target->type)->size. Not atomic. */
void pc_op_accumulate(const struct pc_op *op, const void *packed, const struct pc_data *target,
                      int64_t offset, int64_t bytes);

void pc_ops_start(void);

int pc_op_create(const struct pc_op_callback *callback, bool commutes, struct pc_op **op);
int pc_op_free(const struct pc_op *op);
int pc_op_commutative(const struct pc_op *op, bool *commutes);
int pc_reduce_local(const struct pc_data *in, const struct pc_data *inout, struct pc_op *op);
