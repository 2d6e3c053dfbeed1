/* The arithmetic of the predefined operations, on arrays that need no alignment.
 *
 * The width of the vectors changes no result: each comes from one pair of operands, and no
 * multiplication is fused with an addition.
 */
#pragma once

#include "type/type.h"

/* out[i] = left[i] OP right[i]. `out` is one of the others, or overlaps neither. */
struct pc_operands {
    const void *left, *right;
    void *out;
    int64_t count;
};

/* The operation, given by its constant, suits the type, which is predefined and not a pair. */
void pc_kernel_run(uint32_t op, const struct pc_type *type, const struct pc_operands *operands);

/* MPI_MINLOC or MPI_MAXLOC, on pairs as in memory, or packed without their padding. */
void pc_kernel_locate(uint32_t op, const struct pc_type *pair, bool packed,
                      const struct pc_operands *operands);
