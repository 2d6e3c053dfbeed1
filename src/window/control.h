/* What origins share about one target: its lock, and the guards that make accumulates atomic.
 *
 * It is in shared memory if any other rank maps the target. All zeros is the state at creation.
 */
#pragma once

#include "window/window.h"

enum { PC_GUARDS = 8, PC_STRIPE = 16 * 1024 };

/* A spin lock over every PC_GUARDS-th stripe of the target's memory. An element belongs to the
 * stripe of its first byte. A holder never waits for anything but a higher guard. */
struct pc_guard {
    _Alignas(PC_CACHE_LINE) atomic_bool held;
    atomic_bool wanted;
};

/* The lock serves requests in the order of their tickets, so nobody starves. Both words count
 * exclusive locks in the low half and shared ones in the high half; a ticket is the value of
 * `requested` before the request. */
struct pc_control {
    struct pc_guard guards[PC_GUARDS];
    _Atomic uint64_t requested, released;
    _Atomic uint64_t waiting[]; /* a bit for each sharer whose bell the next release rings */
};

static inline int64_t pc_control_bytes(int sharers)
{
    return pc_round_up((int64_t)offsetof(struct pc_control, waiting) + pc_round_up(sharers, 64) / 8,
                       PC_CACHE_LINE);
}

struct pc_ticket {
    uint64_t number;
    enum pc_hold hold;
};

struct pc_ticket pc_ticket_take(struct pc_control *control, enum pc_hold hold);

/* If this says no, the next release rings this process's bell. */
bool pc_ticket_is_served(const struct pc_win *win, struct pc_control *control,
                         struct pc_ticket ticket);

/* Takes a shared lock, unless that would mean waiting. */
bool pc_control_try_shared(struct pc_control *control);

void pc_control_release(const struct pc_win *win, struct pc_control *control, enum pc_hold hold);

static inline struct pc_guard *pc_guard_at(struct pc_control *control, int64_t offset)
{
    return &control->guards[(uint64_t)offset / PC_STRIPE % PC_GUARDS];
}

PC_COLD void pc_guard_take_contended(struct pc_guard *guard);

static inline void pc_guard_take(struct pc_guard *guard)
{
    if (pc_unlikely(atomic_exchange_explicit(&guard->held, true, memory_order_acquire)))
        pc_guard_take_contended(guard);
}

static inline void pc_guard_drop(struct pc_guard *guard)
{
    atomic_store_explicit(&guard->held, false, memory_order_release);
}

/* A set of guards has a bit for each. This is the set for elements that start in these bytes. */
unsigned pc_guards_over(int64_t offset, int64_t bytes);
void pc_guards_take(struct pc_control *control, unsigned set);
void pc_guards_drop(struct pc_control *control, unsigned set);

/* Between the steps of a long accumulate: lets in whoever is waiting for one of the set. */
void pc_guards_give_way(struct pc_control *control, unsigned set);
