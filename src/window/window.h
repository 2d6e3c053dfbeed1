/* Windows.
 *
 * A rank reaches a target in one of two ways. If the target's memory is `direct`, because it is
 * this process's own or is mapped here, the origin does all the work with loads and stores. If
 * not, it sends packets (origin.c), and the target does the work (service.c) under the same
 * lock and guards (control.h). Only ranks on one host share memory, so in a window over several
 * hosts a target serves both kinds of origin at once.
 */
#pragma once

#include "base/list.h"
#include "base/ranges.h"
#include "context/comm.h"
#include "object/info.h"
#include "window/pages.h"

enum pc_epoch {
    PC_EPOCH_NONE,
    PC_EPOCH_MAYBE_FENCE, /* after a fence; the next call shows whether it opened an epoch */
    PC_EPOCH_FENCE,
    PC_EPOCH_START,
    PC_EPOCH_LOCK,
    PC_EPOCH_LOCK_ALL
};

enum pc_hold { PC_HOLD_NONE, PC_HOLD_SHARED, PC_HOLD_EXCLUSIVE };

/* A request for a lock. One made ahead has let MPI_Win_lock return, so a flush waits for it. */
enum pc_asking { PC_ASKING_NOT, PC_ASKING_TO_WAIT, PC_ASKING_AHEAD, PC_ASKING_TO_TRY };

/* The packets between this origin and a target. See origin.h. */
struct pc_traffic {
    uint64_t sent, asked, confirmed; /* running totals of the cost of packets */
    struct pc_list operations;       /* that are not complete here, oldest first */
    struct pc_list fetches, stores;  /* the answers that are due, oldest first */
    int messages;                    /* long runs in flight */
    enum pc_asking asking;           /* a request for the lock that has no answer yet */
    bool refused;                    /* the target refused an access, and the user does not know */
    int64_t bad_address, bad_bytes;
};

/* An origin's use of this rank's lock, by packets. See service.c. */
struct pc_guest {
    enum pc_hold hold;            /* what it has asked for, and not given back */
    struct pc_win_waiter *waiter; /* until that is granted */
};

/* One member of a window, as this process sees it. */
struct pc_target {
    char *base;                 /* if direct */
    struct pc_control *control; /* if direct */
    int64_t size, unit, units;  /* units: size / unit, rounded up */
    bool direct;
    bool open;            /* the epoch allows access; in a fence epoch, set on first use */
    bool locked_directly; /* it is direct, and open in a passive epoch */
    uint64_t reach;       /* how many displacements are inside it, if it is direct and open; or 0 */
    enum pc_hold hold;    /* the lock that this process must give back */
    int rank;
    bool in_line;      /* it is direct, and this process waits for its lock */
    bool remote;       /* packets reach it through the network */
    int64_t posts;     /* its calls of MPI_Win_post that no MPI_Win_start here has matched */
    int64_t completes; /* and of MPI_Win_complete, that no exposure epoch has */
    struct pc_traffic traffic;
    struct pc_guest guest;
    struct pc_bundle *bundle;  /* the orders that have yet to leave for it, or NULL */
    struct pc_mapping mapping; /* of its memory, if that came from its own MPI_Alloc_mem */
};

struct pc_win {
    struct pc_entity entity;

    /* The predefined attributes, in the core's values. They never change or move. */
    void *base;
    intptr_t size;
    int disp_unit, flavor, model;

    int ranks;
    struct pc_target *targets;
    struct pc_comm *comm; /* private */
    struct pc_attachment service;
    bool parted; /* MPI_Win_free has passed its barrier */

    /* See pc_win_tick. */
    uint32_t calls;
    uint32_t calls_between_serving; /* a mask; 0 unless every target is direct */
    uintptr_t trail, earlier_trail;

    enum pc_epoch epoch;       /* of access */
    int locked;                /* targets, in PC_EPOCH_LOCK */
    int opened, *opened_ranks; /* the open targets, in PC_EPOCH_FENCE and PC_EPOCH_START */
    struct pc_group *exposed;  /* the origins of the exposure epoch, held; or NULL */
    int completed;             /* how many of them, from the first on, have ended their access */

    uint64_t operations;    /* how many have been given a number */
    struct pc_list waiters; /* other ranks' requests for this rank's lock, oldest first */
    struct pc_list queued;  /* among the windows that have waiters */

    struct pc_ranges regions; /* attached to a dynamic window */
    int64_t empty_regions;

    /* The ranks with which this one shares control blocks, and its own place among them. */
    int *sharers, sharer_count, place;

    /* Those blocks, and the sharers' memory in an allocated window. See sharing.c. */
    struct pc_mapping mapping;
    uint64_t claim;
};

enum { PC_WIN_PATIENCE = 64 };

void pc_win_serve(struct pc_win *win);

/* Ends each call that a rank might repeat while it waits for another rank, which may need this one
 * to advance. It may unlock. A write changes `trail` and a read sets it to its address, so that a
 * loop that gets nowhere can be told from work, and can give up a crowded core. */
static inline void pc_win_tick(struct pc_win *win)
{
    if (pc_unlikely(!(++win->calls & win->calls_between_serving)))
        pc_win_serve(win);
}

static inline struct pc_target *pc_win_self(const struct pc_win *win)
{
    return &win->targets[win->comm->rank];
}

static inline int pc_win_process(const struct pc_win *win, int rank)
{
    return pc_group_process(win->comm->local, rank);
}

static inline bool pc_win_uses_packets(const struct pc_win *win)
{
    return win->calls_between_serving == 0;
}

static inline bool pc_win_is_dynamic(const struct pc_win *win)
{
    return win->flavor == PC_WIN_FLAVOR_DYNAMIC;
}

static inline bool pc_win_is_allocated(const struct pc_win *win)
{
    return win->flavor == PC_WIN_FLAVOR_ALLOCATE || win->flavor == PC_WIN_FLAVOR_SHARED;
}

/* Fails with MPI_ERR_RMA_SYNC between MPI_Win_post and MPI_Win_wait. */
int pc_win_require_unexposed(const struct pc_win *win);

/* Fails with MPI_ERR_RMA_SYNC, saying which epoch is open and then what is `wanted`. */
PC_COLD int pc_win_wrong_epoch(const struct pc_win *win, const char *wanted);

/* True if an access epoch may begin. */
static inline bool pc_win_is_idle(const struct pc_win *win)
{
    return win->epoch == PC_EPOCH_NONE || win->epoch == PC_EPOCH_MAYBE_FENCE;
}

static inline bool pc_win_is_passive(const struct pc_win *win)
{
    return win->epoch == PC_EPOCH_LOCK || win->epoch == PC_EPOCH_LOCK_ALL;
}

/* Call once the epoch is set. */
static inline void pc_target_open(struct pc_win *win, struct pc_target *target)
{
    target->open = true;
    target->locked_directly = target->direct && pc_win_is_passive(win);
    target->reach = target->direct ? (uint64_t)target->units : 0;
    if (!pc_win_is_passive(win))
        win->opened_ranks[win->opened++] = target->rank;
}

static inline void pc_target_close(struct pc_target *target)
{
    target->open = target->locked_directly = false;
    target->reach = 0;
}

int pc_win_create(void *base, int64_t size, int64_t unit, const struct pc_info *info,
                  struct pc_comm *comm, struct pc_win **win);
int pc_win_create_dynamic(const struct pc_info *info, struct pc_comm *comm, struct pc_win **win);
int pc_win_allocate(int64_t size, int64_t unit, const struct pc_info *info, struct pc_comm *comm,
                    void **base, struct pc_win **win);
int pc_win_allocate_shared(int64_t size, int64_t unit, const struct pc_info *info,
                           struct pc_comm *comm, void **base, struct pc_win **win);
int pc_win_free(struct pc_win *win);

int pc_win_get_group(const struct pc_win *win, struct pc_group **group);
int pc_win_shared_query(const struct pc_win *win, int rank, int64_t *size, int64_t *unit,
                        void **base);

int pc_win_attach(struct pc_win *win, void *base, int64_t size);
int pc_win_detach(struct pc_win *win, const void *base);
