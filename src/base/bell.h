/* A bell is the word that a process's threads sleep on. It may sit in shared memory.
 *
 * The owner arms it, looks once more for work, and sleeps. Anyone else publishes work and then
 * rings. For no wake-up to be lost, each side needs a full barrier between its two steps. An
 * owner that seldom sleeps pays for both with membarrier, so that ringing is one plain load;
 * otherwise each side fences. All zeros is a bell whose ringers fence.
 */
#pragma once

#include "base/compiler.h"

#include <stdatomic.h>

struct pc_bell {
    _Atomic uint32_t word; /* the two flags, below a count of wake-ups */
};

enum { PC_BELL_ARMED = 1, PC_BELL_OWNER_PAYS = 2, PC_BELL_FLAGS = 3 };

/* The flags at which this process has nothing to do; no value at all if it must always fence. */
PC_GLOBAL uint32_t pc_bell_quiet_flags;

/* Once, by the owner. Asks the kernel for membarrier, and relies on it only if that is granted. */
void pc_bell_offer_to_pay(struct pc_bell *bell);

/* After publishing: true if neither a fence nor a wake-up is needed. */
static inline bool pc_bell_is_quiet(struct pc_bell *bell)
{
    /* Pairs with pc_bell_barrier, which makes this a full barrier when it matters. */
    atomic_signal_fence(memory_order_seq_cst);
    return (atomic_load_explicit(&bell->word, memory_order_relaxed) & PC_BELL_FLAGS) ==
           pc_bell_quiet_flags;
}

/* A full barrier between this thread's stores and its later loads. */
void pc_fence(void);

/* Wakes all sleepers, if the bell is armed. The caller has fenced. */
void pc_bell_wake(struct pc_bell *bell);

/* Call after publishing anything that the owner may be waiting for. Safe from any thread. */
static inline void pc_bell_ring(struct pc_bell *bell)
{
    if (pc_likely(pc_bell_is_quiet(bell)))
        return;
    pc_fence();
    pc_bell_wake(bell);
}

/* By the owner: after this, a ringer sees the owner's stores or the owner sees the ringer's. */
void pc_bell_barrier(struct pc_bell *bell);

/* Includes the barrier. Returns the value to sleep on. */
uint32_t pc_bell_arm(struct pc_bell *bell);

/* Returns at once if the bell has rung since it was armed, and may return for no reason. */
void pc_bell_sleep(struct pc_bell *bell, uint32_t armed);

/* The same, for a limited time. Returns false if the bell has not rung. */
bool pc_bell_sleep_for(struct pc_bell *bell, uint32_t armed, int milliseconds);
