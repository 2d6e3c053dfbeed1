/* One collective call, and what its ranks must agree on.
 *
 * The calls on a communicator are numbered, alike on all ranks. A call's messages have its number
 * as their tag, so they never meet another call's, and its kind and root as their stamp, so that a
 * rank can tell when the sender is in a different call.
 *
 * Each form is numbered apart. So later calls never wrap around to a persistent one's number, and
 * ranks may order a nonblocking call differently among the blocking ones, as some programs do.
 */
#pragma once

#include "collective/form.h"
#include "collective/hosts.h"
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
    PC_CALL_ALLREDUCE,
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

/* A stamp holds the kind, a flag, and the root plus one. */
enum {
    PC_STAMP_KIND = 31,
    PC_STAMP_SPOILED = 32, /* the sender has had an error, so its data may be wrong */
    PC_STAMP_ROOT_SHIFT = 6
};

/* A tag holds the call's form in its lowest bits, then a flag, then the call's number. */
enum {
    PC_TAG_BLOCKING,
    PC_TAG_NONBLOCKING,
    PC_TAG_PERSISTENT,
    PC_TAG_FORM = 3,
    PC_TAG_INNER = 4, /* an intercommunicator's call, on its inner communicator */
    PC_TAG_STEP = 8
};

struct pc_call {
    struct pc_comm *comm;
    struct pc_form form;
    struct pc_board *board;       /* NULL unless the call is to take a round there */
    const struct pc_hosts *hosts; /* of the local group; NULL unless that uses the network */
    int root;                     /* as passed, or PC_NO_ROOT */
    int tag;
    uint32_t stamp;
};

/* A blocking call may wait here: when its communicator has proved busy, for a board. */
struct pc_call pc_call_begin(enum pc_call_kind kind, int root, struct pc_comm *comm,
                             struct pc_form form);

/* A nonblocking call that is numbered and named like one of the given form, which it goes before.
 */
struct pc_call pc_call_prelude(enum pc_call_kind kind, struct pc_comm *comm, struct pc_form form,
                               struct pc_request **request);

/* Whether its members, in both groups, are known to be on several hosts. */
bool pc_comm_spans_hosts(struct pc_comm *comm);

/* What a rank heard from another, beside what it expected. */
struct pc_arrival {
    int sender;
    uint32_t stamp;
    int64_t bytes, expected_bytes; /* `bytes` is -1 if only known to be too many */
};

static inline bool pc_arrival_agrees(const struct pc_call *call, const struct pc_arrival *arrival)
{
    return call->stamp == arrival->stamp && arrival->bytes == arrival->expected_bytes;
}

/* Describes an arrival that does not agree, and returns the error class. */
PC_COLD int pc_disagreement(const struct pc_call *call, const struct pc_arrival *arrival);

/* The same for a rank that is in the same call, but has given it another number. */
PC_COLD int pc_out_of_order(const struct pc_call *call, int sender);
