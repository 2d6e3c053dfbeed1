#include "base/lane.h"

#include <sched.h>
#include <time.h>

/* Letting go is a plain store that wakes nobody, so a contender backs off by itself. */
enum { SPINS = 64, YIELDS = 2000, NAP_NANOSECONDS = 100000 };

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

void pc_lock_contended(void)
{
    atomic_fetch_add_explicit(&pc_lane.contenders, 1, memory_order_relaxed);
    /* The holder may turn locking off, and then never lets go. */
    for (unsigned tries = 0; (pc_lane.mode & PC_LANE_LOCKING) && !try_lock(); tries++)
        back_off(tries);
    atomic_fetch_sub_explicit(&pc_lane.contenders, 1, memory_order_relaxed);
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
    if (on && !pc_lane_is_locking())
        atomic_store(&pc_lane.held, true);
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
