/* The lane: the one lock over all mutable state of the library.
 *
 * An entry point holds it for the whole call, so the core is written as if it had one thread.
 * It is let go in only two places: while waiting, and around a user's callback. Locking is a
 * run-time flag: without threads, taking the lock is one load.
 */
#pragma once

#include "base/bell.h"

/* The user's call, as reports name it. */
struct pc_user_call {
    const char *name;
    void *caller;     /* its return address */
    uint32_t subject; /* the handle of its communicator, window or file, or 0 */
};

/* In one byte, so that an entry point finds with one test that none applies. */
enum { PC_LANE_LOCKING = 1, PC_LANE_OBSERVED = 2, PC_LANE_STOPPED = 4 };

struct pc_lane {
    atomic_uchar mode;
    bool observed; /* the same as that bit, and cheaper for the holder to test */
    atomic_bool held;
    atomic_int contenders; /* threads waiting for the lock */
    int sleepers;          /* threads asleep on the bell */
    struct pc_bell *bell;

    /* The holder's. Whoever unlocks, and may wait later in the same call, puts it back. */
    struct pc_user_call call;
};

PC_GLOBAL struct pc_lane pc_lane;

static inline unsigned pc_lane_mode(void)
{
    return atomic_load_explicit(&pc_lane.mode, memory_order_relaxed);
}

static inline bool pc_lane_is_locking(void)
{
    return pc_lane_mode() & PC_LANE_LOCKING;
}

void pc_lock_contended(void);

static inline void pc_lock(void)
{
    if (pc_lane_is_locking() && atomic_exchange_explicit(&pc_lane.held, true, memory_order_acquire))
        pc_lock_contended();
}

/* For a holder that has changed nothing that another thread could be waiting for. */
static inline void pc_unlock_quietly(void)
{
    if (pc_lane_is_locking())
        atomic_store_explicit(&pc_lane.held, false, memory_order_release);
}

static inline void pc_unlock(void)
{
    if (!pc_lane_is_locking())
        return;
    if (pc_unlikely(pc_lane.sleepers))
        pc_bell_wake(pc_lane.bell);
    atomic_store_explicit(&pc_lane.held, false, memory_order_release);
}

static inline bool pc_lane_is_wanted(void)
{
    return atomic_load_explicit(&pc_lane.contenders, memory_order_relaxed);
}

/* Called between pc_lock and pc_unlock, while no other thread is in the library. It starts on. */
void pc_lane_set_locking(bool on);

/* While the library is not running, no call may take the fast way in. It starts so. */
void pc_lane_set_stopped(bool stopped);

/* From now on, calls and messages take the paths on which they are profiled or checked. */
void pc_lane_observe(void);
