/* Before a checked collective, its ranks tell each other their terms, and each judges what it
 * hears.
 *
 * That is a collective of its own, of the same kind, so ranks in different calls notice as usual.
 * A blocking call waits for it, and so for all ranks, as the standard allows any collective to.
 * Where there is a board, the ranks first compare a hash of their terms, which mostly settles it.
 */
#pragma once

#include "check/finding.h"
#include "collective/blocks.h"
#include "collective/call.h"
#include "type/op.h"

/* A send or a receive buffer, with a block for each peer. One that is not used is all zeros. */
static inline bool pc_side_is_used(const struct pc_blocks *side)
{
    return side->type || side->counts.items;
}

struct pc_collective {
    enum pc_call_kind kind;
    struct pc_comm *comm;
    struct pc_form form;
    int root;         /* or PC_NO_ROOT */
    struct pc_op *op; /* or NULL */
    uint64_t counts;  /* a checksum of any list that all ranks must pass alike */
    struct pc_blocks send, receive;
};

static inline const struct pc_neighbors *pc_neighbors_in(const struct pc_collective *collective)
{
    if (collective->kind < PC_CALL_NEIGHBOR_ALLGATHER)
        return NULL;
    return (const struct pc_neighbors *)collective->comm->attached[PC_SLOT_TOPOLOGY];
}

/* Ends the job, now or later, if the ranks disagree. Nothing is in place in `collective`. */
void pc_agree(const struct pc_user_call *call, const struct pc_collective *collective);

/* Waits for those that nonblocking calls began on a session's communicators. */
void pc_agreements_settle(const struct pc_session *session);
