/* Windows.
 *
 * A rank reaches a target in one of two ways. If the target's memory is `direct`, because it is
 * this process's own or is mapped here, the origin does all the work with loads and stores. If
 * not, it sends packets (origin.c), and the target runs the same code for it (service.c).
 */
#pragma once

#include "base/list.h"
#include "context/comm.h"
#include "object/info.h"

enum pc_epoch {
    PC_EPOCH_NONE,
    PC_EPOCH_MAYBE_FENCE, /* after a fence; the next call shows whether it opened an epoch */
    PC_EPOCH_FENCE,
    PC_EPOCH_START,
    PC_EPOCH_LOCK,
    PC_EPOCH_LOCK_ALL
};

enum pc_hold { PC_HOLD_NONE, PC_HOLD_SHARED, PC_HOLD_EXCLUSIVE };

/* The packets between this origin and a target. See origin.h. */
struct pc_traffic {
    uint64_t sent, asked, confirmed; /* running totals of the cost of packets */
    struct pc_list operations;       /* that are not complete here, oldest first */
    int transfers;                   /* long messages in flight */
    bool answered, granted;          /* the latest request for the lock */
    int error;                       /* that the target reported, and the user has not heard of */
    int64_t bad_address, bad_bytes;
};

/* One member of a window, as this process sees it. */
struct pc_target {
    char *base;                 /* if direct */
    struct pc_control *control; /* if direct */
    int64_t size, unit;
    bool direct;
    bool open;         /* a lock or MPI_Win_start allows access */
    bool changing;     /* a thread is waiting to lock or unlock it */
    enum pc_hold hold; /* the lock that this process must give back */
    int rank;
    int posts; /* its calls of MPI_Win_post that no MPI_Win_start here has matched */
    struct pc_traffic traffic;
};

struct pc_mapping {
    void *start; /* NULL if there is none */
    size_t bytes;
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
    bool all_direct;

    enum pc_epoch epoch; /* of access */
    bool all_open;       /* that epoch allows access to every target */
    int locked;          /* targets, in PC_EPOCH_LOCK */
    int started, *started_ranks;
    bool exposed;
    int completions_due; /* calls of MPI_Win_complete that the exposure epoch waits for */

    uint64_t operations;    /* how many have been given a number */
    struct pc_list waiters; /* other ranks' requests for this rank's lock, oldest first */
    struct pc_list queued;  /* among the windows that have waiters */
    void *regions;          /* of a dynamic window: a tree of what is attached */

    struct pc_mapping mapping; /* of a window that the library allocated */
    uint64_t claim;
};

static inline struct pc_target *pc_win_self(const struct pc_win *win)
{
    return &win->targets[win->comm->rank];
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
