/* What the protocol needs of the machine, for hosts and CPU cells.
 *
 * cuda/platform.cuh gives the same functions to a thread block. There, `far` says that a word is
 * shared with the other side, which needs a wider scope.
 */
#pragma once

#include "base/bell.h"
#include "base/copy.h"
#include "cell/cpu/threads.h"
#include "cell/host/host.h"
#include "cell/protocol/rank.h"

PC_COLD void pc_moc_refuse_in_body(const char *call);

/* The rank that this thread runs, and the end of its call. A host holds the lane in between. */
PC_INLINE struct pc_moc_rank *pc_moc_enter(const char *call)
{
    struct pc_moc_rank *me = pc_moc_thread.rank;
    if (!me)
        return pc_moc_host_enter(call);
    if (pc_unlikely(me->in_body))
        pc_moc_refuse_in_body(call);
    me->call = call;
    return me;
}

static inline void pc_moc_exit(const struct pc_moc_rank *me)
{
    if (!me->place)
        pc_moc_host_leave();
}

/* Waits until something has moved. */
void pc_moc_await(struct pc_moc_rank *me);

/* For a call that tests, and has found nothing. */
void pc_moc_give_way(struct pc_moc_rank *me);

/* Ends the calling cell. Does not return. */
void pc_moc_halt(void);

/* Whether other cells could read it, if they were thread blocks. */
bool pc_moc_is_in_main_memory(const void *address);
bool pc_moc_is_on_stack(const void *address);

double pc_moc_seconds(void);

/* For each place, what its rank sleeps on. */
PC_GLOBAL struct pc_bell **pc_moc_bells;

/* How often a receive looks for its packet before it makes a request. */
PC_GLOBAL unsigned pc_moc_spins;

static inline unsigned pc_moc_first_looks(void)
{
    return pc_moc_spins;
}

static inline void pc_moc_pause(void)
{
    pc_relax();
}

static inline void pc_moc_wake(int place)
{
    pc_bell_ring(pc_moc_bells[place]);
}

static inline uint32_t pc_moc_acquire_mark(const uint32_t *word, bool far)
{
    (void)far;
    return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

static inline void pc_moc_release_mark(uint32_t *word, uint32_t value, bool far)
{
    (void)far;
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
}

static inline uint64_t pc_moc_acquire(const uint64_t *word, bool far)
{
    (void)far;
    return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

static inline void pc_moc_release(uint64_t *word, uint64_t value, bool far)
{
    (void)far;
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
}

/* Returns what the word held. It orders nothing, and the word belongs to this side alone. */
static inline uint64_t pc_moc_compare_and_swap(uint64_t *word, uint64_t expected, uint64_t value)
{
    __atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
}

PC_INLINE void pc_moc_copy(void *to, const void *from, int64_t bytes)
{
    pc_copy(to, from, (size_t)bytes);
}

/* Both arrays are in main memory. */
void pc_moc_combine(void *sums, const void *terms, int count, MOC_Datatype type, MOC_Op op);

void pc_moc_for_each(int count, void (*body)(int index, void *data), void *data);
