/* The keeper: the thread that serves the network while the lane sleeps, computes or is elsewhere.
 *
 * While the lane polls, the keeper only looks in now and then, and takes no lock. Otherwise it
 * waits on libfabric's descriptor. One lock covers the endpoint and all the state of this folder.
 */
#pragma once

#include "base/error.h"
#include "base/lane.h"

#include <pthread.h>

struct pc_keeper {
    pthread_mutex_t lock;
    atomic_bool is_running;
    atomic_bool has_news;                     /* since the lane cleared it, with the lock */
    atomic_bool lane_has_polled, beat_is_due; /* a lane that polls also beats */
};

PC_GLOBAL struct pc_keeper pc_keeper;

static inline void pc_net_lock(void)
{
    pthread_mutex_lock(&pc_keeper.lock);
}

static inline void pc_net_unlock(void)
{
    pthread_mutex_unlock(&pc_keeper.lock);
}

/* From any thread, without the lock. Starting returns false with pc_failure() set. */
bool pc_keeper_start(void);
void pc_keeper_stop(void);

/* Before relying on the keeper: exit() stops it, but a later exit handler may still call MPI. */
static inline void pc_keeper_resume(void)
{
    if (pc_unlikely(!pc_keeper.is_running) && !pc_keeper_start())
        pc_die("%s", pc_failure());
}

/* With the lock: something that the lane may be waiting for has happened. */
static inline void pc_keeper_announce(void)
{
    atomic_store_explicit(&pc_keeper.has_news, true, memory_order_relaxed);
    pc_bell_ring(pc_lane.bell);
}

/* With the lock: there is work of which the descriptor will not tell. */
void pc_keeper_nudge(void);
