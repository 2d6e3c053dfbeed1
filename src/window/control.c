#include "window/control.h"

#include "job/job.h"

#include <sched.h>

enum { SPINS = 256 }; /* more than a running holder needs for a stripe */

static uint64_t weight(enum pc_hold hold)
{
    return hold == PC_HOLD_EXCLUSIVE ? 1 : (uint64_t)1 << 32;
}

struct pc_ticket pc_ticket_take(struct pc_control *control, enum pc_hold hold)
{
    return (struct pc_ticket){atomic_fetch_add(&control->requested, weight(hold)), hold};
}

/* An exclusive lock waits for all earlier ones, and a shared lock for the exclusive among them. */
static bool has_its_turn(struct pc_control *control, struct pc_ticket ticket)
{
    uint64_t ahead = ticket.number - atomic_load(&control->released);
    return ticket.hold == PC_HOLD_EXCLUSIVE ? ahead == 0 : (uint32_t)ahead == 0;
}

bool pc_ticket_is_served(const struct pc_win *win, struct pc_control *control,
                         struct pc_ticket ticket)
{
    if (has_its_turn(control, ticket))
        return true;
    _Atomic uint64_t *word = &control->waiting[win->place / 64];
    uint64_t bit = (uint64_t)1 << win->place % 64;
    if (!(atomic_load(word) & bit))
        atomic_fetch_or(word, bit);
    /* Pairs with pc_control_release: it sees the bit, or this sees the release. */
    return has_its_turn(control, ticket);
}

bool pc_control_try_shared(struct pc_control *control)
{
    struct pc_ticket ticket = {atomic_load(&control->requested), PC_HOLD_SHARED};
    while (has_its_turn(control, ticket))
        if (atomic_compare_exchange_weak(&control->requested, &ticket.number,
                                         ticket.number + weight(PC_HOLD_SHARED)))
            return true;
    return false;
}

void pc_control_release(const struct pc_win *win, struct pc_control *control, enum pc_hold hold)
{
    atomic_fetch_add(&control->released, weight(hold));
    for (int first = 0; first < win->sharer_count; first += 64) {
        _Atomic uint64_t *word = &control->waiting[first / 64];
        uint64_t bits = atomic_load(word) ? atomic_exchange(word, 0) : 0;
        for (; bits; bits &= bits - 1) {
            int process = pc_win_process(win, win->sharers[first + __builtin_ctzll(bits)]);
            pc_bell_ring(&pc_process_seat(process)->bell);
        }
    }
}

static bool is_set(atomic_bool *flag)
{
    return atomic_load_explicit(flag, memory_order_relaxed);
}

void pc_guard_take_contended(struct pc_guard *guard)
{
    do {
        for (int spins = 0; is_set(&guard->held); spins++) {
            if (spins < SPINS) {
                pc_relax();
            } else {
                atomic_store_explicit(&guard->wanted, true, memory_order_relaxed);
                sched_yield();
            }
        }
    } while (atomic_exchange_explicit(&guard->held, true, memory_order_acquire));
}

unsigned pc_guards_over(int64_t offset, int64_t bytes)
{
    uint64_t first = (uint64_t)offset / PC_STRIPE;
    uint64_t count = ((uint64_t)offset % PC_STRIPE + (uint64_t)bytes - 1) / PC_STRIPE + 1;
    unsigned all = (1U << PC_GUARDS) - 1;
    if (count >= PC_GUARDS)
        return all;
    unsigned set = ((1U << count) - 1) << first % PC_GUARDS;
    return (set | set >> PC_GUARDS) & all;
}

void pc_guards_take(struct pc_control *control, unsigned set)
{
    for (; set; set &= set - 1)
        pc_guard_take(&control->guards[__builtin_ctz(set)]);
}

void pc_guards_drop(struct pc_control *control, unsigned set)
{
    for (; set; set &= set - 1)
        pc_guard_drop(&control->guards[__builtin_ctz(set)]);
}

void pc_guards_give_way(struct pc_control *control, unsigned set)
{
    for (; set; set &= set - 1) {
        struct pc_guard *guard = &control->guards[__builtin_ctz(set)];
        if (is_set(&guard->wanted)) {
            atomic_store_explicit(&guard->wanted, false, memory_order_relaxed);
            sched_yield();
        }
    }
}
