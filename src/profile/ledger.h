/* A ledger: what one rank tells the launcher about its calls, under --profile or --trace.
 *
 * A job's ledgers follow each other in its segment, so they outlive the ranks. The launcher writes
 * `traced`, `abandoned` and `read`, and the rank all the rest. The launcher reads the ring and the
 * names while the rank runs, and the other parts once it has ended.
 */
#pragma once

#include "job/segment.h"

enum {
    PC_LEDGER_NAME = 64,
    PC_LEDGER_TALLIES = 2048,    /* more than there are entry points */
    PC_LEDGER_OPEN_CALLS = 4096, /* over all threads; further ones are not measured */
    PC_LEDGER_RING = 4096,
};

enum pc_record_kind {
    PC_RECORD_NONE,
    PC_RECORD_THREAD, /* comes before the thread's other records, with its name */
    PC_RECORD_CALL,
    PC_RECORD_POLLS, /* calls that test, one straight after the other */
    PC_RECORD_SEND,
    PC_RECORD_CANCEL, /* of a send */
    PC_RECORD_RECEIVE,
};

/* One event. A thread's events are at least PC_RECORD_GAP nanoseconds apart, so they nest. */
struct pc_record {
    uint16_t kind;
    uint16_t tally; /* of a call; PC_MIXED_POLLS for polls of several kinds */
    int32_t thread;
    int64_t time, duration, bytes;
    int64_t polls;  /* how many */
    int64_t waited; /* how long a call waited for its peer, or 0 */

    uint64_t peer_job;
    int32_t peer; /* its rank in that job */
    int32_t tag;
    uint32_t context; /* the receiver's */
    uint64_t send;    /* tells a send from the rank's others that are under way */

    char name[PC_LEDGER_NAME]; /* of the thread or the communicator */
};

enum { PC_RECORD_GAP = 2, PC_MIXED_POLLS = PC_LEDGER_TALLIES };

/* Two tallies may have the same name. */
struct pc_tally {
    char name[PC_LEDGER_NAME];
    int64_t count, bytes, nanoseconds, longest;
};

/* How long the rank has waited for one other rank of its job, in one kind of call. */
struct pc_delay {
    int32_t peer, tally;
    int64_t nanoseconds;
};

struct pc_ledger {
    bool traced;           /* whether the ring is used */
    atomic_bool abandoned; /* nobody empties the ring any more */
    _Alignas(PC_CACHE_LINE) _Atomic uint64_t read;
    _Alignas(PC_CACHE_LINE) _Atomic uint64_t written;

    _Alignas(PC_CACHE_LINE) int64_t began, latest; /* 0 if the rank never started MPI */
    uint32_t tally_count, open_count, delay_count; /* how much of each array has been touched */

    struct pc_tally tallies[PC_LEDGER_TALLIES];
    struct pc_record open[PC_LEDGER_OPEN_CALLS]; /* calls under way, and polls that may go on */
    struct pc_record ring[PC_LEDGER_RING];
    struct pc_delay delays[];
};

static inline uint32_t pc_ledger_most_delays(int ranks)
{
    return 4096 + 32 * (uint32_t)ranks;
}

/* Whole pages on any kernel. */
static inline size_t pc_ledger_bytes(int ranks)
{
    size_t bytes =
        sizeof(struct pc_ledger) + pc_ledger_most_delays(ranks) * sizeof(struct pc_delay);
    return (size_t)pc_round_up((int64_t)bytes, 1 << 16);
}
