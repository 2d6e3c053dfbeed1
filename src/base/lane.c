#include "base/lane.h"

#include <sched.h>
#include <time.h>

/* Letting go is a plain store that wakes nobody, so a contender backs off by itself. */
enum { SPINS = 64, YIELDS = 2000, NAP_NANOSECONDS = 100000 };

enum { TURNS_FOR_FAVOUR = 256 };

struct pc_lane pc_lane = {.mode = PC_LANE_LOCKING | PC_LANE_STOPPED};

static void back_off(unsigned tries)
{
    if (tries < SPINS)
        pc_relax();
    else if (tries < SPINS + YIELDS)
        sched_yield();
    else
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
}

static bool try_lock(void)
{
    return !atomic_load_explicit(&pc_lane.held, memory_order_relaxed) &&
           !atomic_exchange_explicit(&pc_lane.held, true, memory_order_acquire);
}

/* Returns false if the holder has turned locking off, and so never lets go. */
PC_NOINLINE static bool contend(void)
{
    atomic_fetch_add_explicit(&pc_lane.contenders, 1, memory_order_relaxed);
    bool locking;
    for (unsigned tries = 0; (locking = pc_lane.mode & PC_LANE_LOCKING) && !try_lock(); tries++)
        back_off(tries);
    atomic_fetch_sub_explicit(&pc_lane.contenders, 1, memory_order_relaxed);
    return locking;
}

/* Waits for the favourite to leave, after which it is a thread like any other. */
PC_COLD static void depose(void)
{
    atomic_fetch_add_explicit(&pc_lane.contenders, 1, memory_order_relaxed);
    atomic_store(&pc_lane.favourite, NULL);
    pc_bell_barrier(pc_lane.bell);
    for (unsigned tries = 0; atomic_load(&pc_lane.held_by_favourite); tries++)
        back_off(tries);
    atomic_fetch_sub_explicit(&pc_lane.contenders, 1, memory_order_relaxed);
}

/* There is never a second favourite: the first may yet be on its way to storing in the flag. */
static void consider_favour(void)
{
    static void *latest;
    static unsigned turns;
    static bool granted;
    if (granted)
        return;
    turns = latest == pc_thread_identity() ? turns + 1 : 0;
    latest = pc_thread_identity();
    granted = turns >= TURNS_FOR_FAVOUR && pc_lane.bell &&
              (atomic_load(&pc_lane.bell->word) & PC_BELL_OWNER_PAYS);
    if (granted)
        atomic_store(&pc_lane.favourite, latest);
}

void pc_lock_as_anyone(void)
{
    if (atomic_exchange_explicit(&pc_lane.held, true, memory_order_acquire) && !contend())
        return;
    if (pc_unlikely(atomic_load_explicit(&pc_lane.favourite, memory_order_relaxed)))
        depose();
    pc_lane.taken = &pc_lane.held;
    consider_favour();
}

static void set_mode(unsigned char bit, bool on)
{
    if (on)
        atomic_fetch_or(&pc_lane.mode, bit);
    else
        atomic_fetch_and(&pc_lane.mode, (unsigned char)~bit);
}

void pc_lane_set_locking(bool on)
{
    if (on && !pc_lane_is_locking()) {
        atomic_store(&pc_lane.held, true);
        pc_lane.taken = &pc_lane.held;
    }
    if (!on) {
        atomic_store(&pc_lane.favourite, NULL);
        atomic_store(&pc_lane.held_by_favourite, false);
    }
    set_mode(PC_LANE_LOCKING, on);
}

void pc_lane_set_stopped(bool stopped)
{
    set_mode(PC_LANE_STOPPED, stopped);
}

void pc_lane_observe(void)
{
    pc_lane.observed = true;
    set_mode(PC_LANE_OBSERVED, true);
}
