/* A job's shared memory on this host: one sparse memfd with no name.
 *
 * It opens with a header and a seat per rank. Beyond those, any process that has the descriptor
 * may claim pages. Offsets are never used twice: a claim that is given back becomes a hole.
 * The segment holds offsets, never pointers into it.
 */
#pragma once

#include "base/bell.h"

enum { PC_SEGMENT_VERSION = 2 };

#define PC_SEGMENT_LARGEST_CLAIM ((size_t)1 << 46)

enum pc_seat_state { PC_SEAT_EMPTY, PC_SEAT_ACTIVE, PC_SEAT_FINALIZED, PC_SEAT_ABORTED };

/* Set in a doorbell, below the offset, when the launcher wants a statement. */
enum { PC_DOORBELL_ASKED = 1 };

/* What the host's other processes know of one rank. Each part has a cache line of its own. */
struct pc_seat {
    _Alignas(PC_CACHE_LINE) struct pc_bell bell;

    /* The transport's: a stack of the rings that ask for attention. */
    _Alignas(PC_CACHE_LINE) _Atomic uint64_t doorbell;

    /* Written by the rank, before it sends anything. */
    _Alignas(PC_CACHE_LINE) _Atomic uint32_t state;
    int32_t exit_status;           /* when aborted */
    int32_t pid;                   /* as the rank sees it, which may be in another namespace */
    uint64_t nonce, nonce_address; /* reading one at the other proves that the pid is right */
    uint64_t pool;
    _Atomic uint64_t card; /* see directory.h */

    /* For reports on what the rank waits for; see statement.h. */
    uint64_t statement;
    _Atomic uint32_t stuck_at; /* the value of the bell */
    atomic_bool asked;

    /* Set only in a job that a process manager started. */
    bool is_local, is_exiting;
};

struct pc_segment_header {
    uint32_t version;
    int32_t size;       /* ranks */
    uint64_t job_id;    /* random */
    uint64_t secret;    /* likewise, but part of no socket's name */
    int32_t cores;      /* that the job may use on this host, by affinity and cgroup quota */
    int32_t local_size; /* the ranks that have this segment */
    _Atomic uint64_t unclaimed;
    _Atomic uint64_t length; /* the file is at least this long */
    uint64_t ledgers;        /* under --profile or --trace; see profile/ledger.h */
    struct pc_seat seats[];
};

struct pc_segment {
    int fd;
    struct pc_segment_header *header;
};

static inline bool pc_segment_serves(const struct pc_segment_header *header, int rank)
{
    return header->local_size == header->size || header->seats[rank].is_local;
}

/* These return false, 0 or NULL on failure, with pc_failure() set. */
bool pc_segment_create(struct pc_segment *segment, int size, int cores);

/* Takes over the descriptor, also on failure. */
bool pc_segment_open(struct pc_segment *segment, int fd);
void pc_segment_close(struct pc_segment *segment);

/* Returns the offset of zeroed, page-aligned space. Pages cost memory only once touched. */
uint64_t pc_segment_claim(struct pc_segment *segment, size_t bytes);

/* Unmap with munmap. */
void *pc_segment_map(struct pc_segment *segment, uint64_t offset, size_t bytes);

/* Returns a claim's memory to the system. Mappings of it then read zeros. */
void pc_segment_give_back(struct pc_segment *segment, uint64_t offset, size_t bytes);
