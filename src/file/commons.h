/* An open file's commons: the memory that its ranks share, claimed from the first one's segment.
 *
 * It holds the shared file pointer, a desk for each rank, and all the staging memory that the file
 * ever uses. Pages cost memory only once they are touched. Nothing here needs the lane.
 */
#pragma once

#include "context/group.h"
#include "file/transfer.h"
#include "job/segment.h"

#include <pthread.h>

enum {
    PC_DESK_TRANSFERS = 16,
    PC_OWN_WINDOWS = 4,
    PC_SHARED_WINDOWS = 2,
    PC_SHARED_COVERAGES = 3,
};

/* What a rank brings to a collective access: where its small pieces lie, and their total. */
struct pc_stake {
    int64_t start, end, bytes;
};

/* Where a rank stands at one step of a collective access. */
struct pc_standing {
    int64_t next; /* the offset of its next byte, or INT64_MAX */
    int error;
};

struct pc_desk {
    /* For its threads, while they wait for a transfer or for the other ranks. */
    _Alignas(PC_CACHE_LINE) struct pc_bell bell;

    /* For its workers, if it is a concentrator. */
    struct pc_bell work_bell;
    _Atomic uint64_t inbox; /* the latest transfer to arrive, or 0 */

    struct pc_transfer transfers[PC_DESK_TRANSFERS];

    struct pc_stake stake;
    struct pc_standing standings[2]; /* by the parity of the step */
    char failure[PC_ERROR_TEXT];
};

/* How a collective access is to be done. */
struct pc_plan {
    bool gathers;
    int64_t start, end;
};

struct pc_commons_header {
    _Atomic int64_t shared_pointer; /* in etypes */
    pthread_mutex_t atomicity;      /* held throughout each access in atomic mode */

    /* See file/party.h. */
    _Alignas(PC_CACHE_LINE) _Atomic uint64_t door, steps;
    _Atomic uint64_t planned;
    struct pc_plan plan;

    struct pc_desk desks[];
};

struct pc_commons {
    struct pc_commons_header *header; /* NULL until it is mapped */
    struct pc_segment *segment;
    uint64_t offset; /* in the segment; also the context of the file's transfers */
    int rank, size;
    int64_t window_size;         /* of the shared windows; whole pages of coverage */
    struct pc_bell **seat_bells; /* by rank */
};

/* Rank 0 passes an offset of 0, and tells the others the one that it got.
 * Returns an MPI error class. Must be left either way. */
int pc_commons_join(struct pc_commons *commons, const struct pc_group *group, int64_t window_size,
                    uint64_t offset);

/* Rank 0 leaves only once the others have stopped using it. */
void pc_commons_leave(struct pc_commons *commons);

static inline void *pc_commons_at(const struct pc_commons *commons, uint64_t place)
{
    return pc_offset(commons->header, (int64_t)place);
}

static inline struct pc_desk *pc_commons_desk(const struct pc_commons *commons, int rank)
{
    return &commons->header->desks[rank];
}

/* A staging window mirrors `size` bytes of the file from `base`. Its coverage is clear
 * between uses. */
struct pc_window {
    int64_t base, size;
    uint64_t data, coverage;
};

/* These count round and round the windows that there are. The caller sets the base. */
struct pc_window pc_commons_own_window(const struct pc_commons *commons, int64_t turn);
struct pc_window pc_commons_shared_window(const struct pc_commons *commons, int64_t turn);

/* Sleeps on a bell until `holds`, without advancing messages. */
void pc_sleep_until(struct pc_bell *bell, bool (*holds)(void *argument), void *argument);
