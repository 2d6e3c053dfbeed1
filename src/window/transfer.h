/* One operation whose arguments have been checked, and the two ways to carry it out. */
#pragma once

#include "message/request.h"
#include "type/op.h"
#include "window/window.h"

/* Compare-and-swap, in the place of an operation's constant. Its operand is the new element and
 * then the one to compare with. */
enum { PC_SWAP_IF_EQUAL = 0 };

/* For `bytes` of the target's stream: result = target, then target = operand OP target.
 * A put is MPI_REPLACE with no result, and a get is MPI_NO_OP with no operand.
 */
struct pc_transfer {
    struct pc_target *target;
    int64_t offset;        /* of the layout's base, in the target's window */
    struct pc_data layout; /* its base is not used */
    struct pc_run span;    /* of the layout, in the window */
    const struct pc_data *operand, *result;
    int64_t bytes;
    int64_t operand_bytes; /* the rest is only read */
    uint32_t op;
    struct pc_type *element; /* NULL unless the operation is atomic */
};

/* The operand if there is one, or else the result. */
static inline const struct pc_data *pc_transfer_buffer(const struct pc_transfer *transfer)
{
    return transfer->op == PC_NO_OP ? transfer->result : transfer->operand;
}

/* Does it all now. Fails only on a dynamic window, if the memory is not attached. */
int pc_transfer_directly(const struct pc_win *win, const struct pc_transfer *transfer);

/* Sends it. It may wait for the target to catch up. `request`, unless NULL, is completed when the
 * local buffers are done with. */
void pc_transfer_by_packets(struct pc_win *win, const struct pc_transfer *transfer,
                            struct pc_request *request);

/* Fails with MPI_ERR_RMA_RANGE. */
PC_COLD int pc_not_attached(int rank, int64_t address, int64_t bytes);
