/* One collective call, and what its ranks must agree on.
 *
 * The calls on a communicator are numbered, alike on all ranks. A call's messages have its number
 * as their tag, so they never meet another call's, and its kind and root as their stamp, so that a
 * rank can tell when the sender is in a different call.
 */
#pragma once

#include "collective/form.h"
#include "context/comm.h"

enum pc_call_kind {
    PC_CALL_BARRIER,
    PC_CALL_FINALIZE,
    PC_CALL_BCAST,
    PC_CALL_GATHER,
    PC_CALL_SCATTER,
    PC_CALL_ALLGATHER,
    PC_CALL_ALLTOALL,
    PC_CALL_REDUCE,
    PC_CALL_ALLREDUCE, /* the last that can run on a board */
    PC_CALL_GATHERV,
    PC_CALL_SCATTERV,
    PC_CALL_ALLGATHERV,
    PC_CALL_ALLTOALLV,
    PC_CALL_ALLTOALLW,
    PC_CALL_REDUCE_SCATTER,
    PC_CALL_REDUCE_SCATTER_BLOCK,
    PC_CALL_SCAN,
    PC_CALL_EXSCAN,
    PC_CALL_NEIGHBOR_ALLGATHER, /* from here on, a rank deals only with its neighbours */
    PC_CALL_NEIGHBOR_ALLGATHERV,
    PC_CALL_NEIGHBOR_ALLTOALL,
    PC_CALL_NEIGHBOR_ALLTOALLV,
    PC_CALL_NEIGHBOR_ALLTOALLW,
};

enum { PC_NO_ROOT = -1 };

/* A stamp holds the kind, two flags, and the root plus one. */
enum {
    PC_STAMP_KIND = 31,
    PC_STAMP_REQUEST = 32, /* a nonblocking or persistent call; only for naming it */
    PC_STAMP_SPOILED = 64, /* the sender has had an error, so its data may be wrong */
    PC_STAMP_ROOT_SHIFT = 7
};

/* A tag holds the call's number above two flags. */
enum {
    PC_TAG_INNER = 1,      /* an intercommunicator's call, on its inner communicator */
    PC_TAG_PERSISTENT = 2, /* numbered apart, so that later calls never wrap around to it */
    PC_TAG_STEP = 4
};

struct pc_call {
    struct pc_comm *comm;
    struct pc_form form;
    struct pc_board *board; /* NULL unless the call is to take a round there */
    int root;               /* as passed, or PC_NO_ROOT */
    int tag;
    uint32_t stamp;
};

/* A blocking call may wait here: when its communicator has proved busy, for a board. */
struct pc_call pc_call_begin(enum pc_call_kind kind, int root, struct pc_comm *comm,
                             struct pc_form form);

/* What a rank heard from another, beside what it expected. */
struct pc_arrival {
    int sender;
    uint32_t stamp;
    int64_t bytes, expected_bytes; /* `bytes` is -1 if only known to be too many */
};

static inline bool pc_arrival_agrees(const struct pc_call *call, const struct pc_arrival *arrival)
{
    return !((call->stamp ^ arrival->stamp) & ~(uint32_t)PC_STAMP_REQUEST) &&
           arrival->bytes == arrival->expected_bytes;
}

/* Describes an arrival that does not agree, and returns the error class. */
PC_COLD int pc_disagreement(const struct pc_call *call, const struct pc_arrival *arrival);

/* The same for a rank that is in the same call, but has given it another number. */
PC_COLD int pc_out_of_order(const struct pc_call *call, int sender);
