/* The lane: the one lock over all mutable state of the library.
 *
 * An entry point holds it for the whole call, so the core is written as if it had one thread.
 * It is let go only while waiting, and around a user's callback or blocking I/O. Locking is a
 * run-time flag: without threads, taking the lock is one load.
 *
 * Many programs ask for threads and then make all calls from one. The first thread to take the
 * lock many times in a row becomes the favourite, and takes it with plain stores from then on.
 * The next other thread to come ends that for good, and pays for both sides with membarrier.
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
    atomic_bool held, held_by_favourite;
    atomic_bool *taken; /* the one of those two that the holder has set */
    void *_Atomic favourite;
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

/* An address that no other living thread has. */
static inline void *pc_thread_identity(void)
{
#if defined(__x86_64__)
    void *pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
#else
    return __builtin_thread_pointer();
#endif
}

static inline bool pc_lock_as_favourite(void)
{
    if (atomic_load_explicit(&pc_lane.favourite, memory_order_relaxed) != pc_thread_identity())
        return false;
    atomic_store_explicit(&pc_lane.held_by_favourite, true, memory_order_relaxed);
    /* Pairs with the barrier in depose: it sees the store above, or this sees the favour gone. */
    atomic_signal_fence(memory_order_seq_cst);
    if (pc_unlikely(!atomic_load_explicit(&pc_lane.favourite, memory_order_relaxed))) {
        atomic_store_explicit(&pc_lane.held_by_favourite, false, memory_order_release);
        return false;
    }
    pc_lane.taken = &pc_lane.held_by_favourite;
    return true;
}

void pc_lock_as_anyone(void);

static inline void pc_lock(void)
{
    if (pc_lane_is_locking() && pc_unlikely(!pc_lock_as_favourite()))
        pc_lock_as_anyone();
}

/* For a holder that has changed nothing that another thread could be waiting for. */
static inline void pc_unlock_quietly(void)
{
    if (pc_lane_is_locking())
        atomic_store_explicit(pc_lane.taken, false, memory_order_release);
}

static inline void pc_unlock(void)
{
    if (!pc_lane_is_locking())
        return;
    if (pc_unlikely(pc_lane.sleepers))
        pc_bell_wake(pc_lane.bell);
    atomic_store_explicit(pc_lane.taken, false, memory_order_release);
}

/* These two go around a user's function, or anything else that may take long, such as file I/O.
 * Other calls may be made meanwhile, so they keep this one's description. */
static inline struct pc_user_call pc_unlock_for_callback(void)
{
    struct pc_user_call call = pc_lane.call;
    pc_unlock();
    return call;
}

static inline void pc_lock_after_callback(struct pc_user_call call)
{
    pc_lock();
    pc_lane.call = call;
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
