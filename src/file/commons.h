/* An open file's commons: the memory that a site's ranks share, claimed from its leader's segment.
 *
 * It holds a desk for each rank of the file, and all the staging memory that the site ever uses for
 * it. Pages cost memory only once they are touched. Nothing here needs the lane.
 */
#pragma once

#include "file/crew.h"
#include "file/transfer.h"
#include "job/segment.h"

#include <pthread.h>

enum {
    PC_DESK_TRANSFERS = 16,
    PC_OWN_WINDOWS = 4,
    PC_LARGEST_OWN_WINDOW = 256 << 10,
    PC_SHARED_WINDOWS = 2,
    PC_SHARED_COVERAGES = 3,
};

/* What ranks bring to a collective access: their small pieces. */
struct pc_stake {
    int64_t start, end;
    double bytes, spans; /* sums, over the ranks, of the pieces and of the ranges that hold them */
    double ranks;
};

#define PC_NO_STAKE ((struct pc_stake){.start = INT64_MAX})

/* What ranks bring to a meeting. At a step, `start` is the offset of their next byte. */
struct pc_standing {
    struct pc_stake stake;
    int error;
    char failure[PC_ERROR_TEXT];
};

struct pc_desk {
    /* For its threads, while they wait for a transfer or for the other ranks. */
    _Alignas(PC_CACHE_LINE) struct pc_bell bell;

    /* For its workers, if it is a concentrator. */
    struct pc_bell work_bell;
    _Atomic uint64_t inbox; /* the latest transfer to arrive, or 0 */

    struct pc_transfer transfers[PC_DESK_TRANSFERS];

    /* See file/referee.h. */
    int64_t pointer;
    atomic_bool pointer_is_awaited, has_lock;
    bool is_in_line;
    int next_in_line;

    _Alignas(PC_CACHE_LINE) struct pc_standing standing;
};

/* The ranks that want the lock of atomic mode. The first has it. */
struct pc_lock_line {
    pthread_mutex_t guard;
    int first, last, length;
};

struct pc_commons_header {
    /* See file/referee.h. */
    _Atomic int64_t shared_pointer; /* in etypes */
    struct pc_lock_line line;

    /* See file/party.h. */
    _Alignas(PC_CACHE_LINE) _Atomic uint64_t door, held;
    struct pc_standing sum;

    /* See file/turns.h. */
    _Alignas(PC_CACHE_LINE) _Atomic int long_writers;

    struct pc_desk desks[];
};

struct pc_commons {
    struct pc_commons_header *header; /* NULL until it is mapped */
    struct pc_segment *segment;
    uint64_t offset; /* in the segment; also the context of the file's transfers */
    const struct pc_crew *crew;
    int64_t window_size;         /* of the shared windows; whole pages of coverage */
    struct pc_bell **seat_bells; /* of the neighbors */
};

/* The leader passes an offset of 0, and tells the others the one that it got.
 * Returns an MPI error class. Must be left either way. */
int pc_commons_join(struct pc_commons *commons, const struct pc_crew *crew, int64_t window_size,
                    uint64_t offset);

/* The leader leaves only once the others have stopped using it. */
void pc_commons_leave(struct pc_commons *commons);

static inline void *pc_commons_at(const struct pc_commons *commons, uint64_t place)
{
    return pc_offset(commons->header, (int64_t)place);
}

static inline struct pc_desk *pc_commons_desk(const struct pc_commons *commons, int rank)
{
    return &commons->header->desks[rank];
}

static inline struct pc_desk *pc_commons_own_desk(const struct pc_commons *commons)
{
    return pc_commons_desk(commons, commons->crew->rank);
}

/* A staging window mirrors `size` bytes of the file from `base`. Its coverage is clear
 * between uses. */
struct pc_window {
    int64_t base, size, turn;
    uint64_t data, coverage;
};

/* These count round and round the windows that there are. The caller sets the base. */
struct pc_window pc_commons_own_window(const struct pc_commons *commons, int64_t turn);
struct pc_window pc_commons_shared_window(const struct pc_commons *commons, int64_t turn);

/* Sleeps on a bell until `holds`, without advancing messages. */
void pc_sleep_until(struct pc_bell *bell, bool (*holds)(void *argument), void *argument);

/* The same at this rank's desk, for what another rank does, here or at another site. */
void pc_commons_wait(const struct pc_commons *commons, bool (*holds)(void *argument),
                     void *argument);
void pc_commons_wait_for_flag(const struct pc_commons *commons, atomic_bool *flag);
