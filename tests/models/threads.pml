/* Two threads of one process sleep on one bell, and neither sleeps for ever. It stands for
 * pc_unlock in base/lane.h, and the wait loop.
 *
 * They take turns, as by messages to their own rank. The first turn comes from another process,
 * and either thread may be the one that takes it from the ring.
 *
 * faults: waiter_does_not_stir_sleepers wake_ups_are_not_counted
 */
#define THREADS 3
#define TURNS 4

#define BELL 1
#define TAIL 2
#define WORDS 2
#include "memory.pml"
#include "bell.pml"

mtype = {
    unlock_wakes_nobody, ringer_does_not_fence
}

byte turn; /* under the lane */

#define holds (turn >= awaited)

inline pc_advance()
{
    if
    :: turn == 0 && load(TAIL) -> d_step { turn = 1; moved = true }
    :: else
    fi
}

#include "wait.pml"

inline pc_unlock()
{
    wake_sleepers(BELL, FAULT(unlock_wakes_nobody));
    pc_unlock_quietly(BELL)
}

active [2] proctype thread()
{
    WAITER_VARIABLES;
    byte awaited = 1 + me;
    pc_lock(BELL);
    if :: me == 0 -> pc_bell_offer_to_pay(BELL) :: else fi;
    do
    :: awaited > TURNS -> break
    :: else ->
        pc_wait_for(BELL);
        d_step { turn++; awaited = awaited + 2 }
        /* The next wait is in this call, or in another. */
        if :: skip :: pc_unlock(); pc_lock(BELL) fi
    od;
    pc_unlock()
}

/* pc_bell_ring */
active proctype other_process()
{
    byte word;
    bool won;
    if :: is_registered[me] = true :: skip fi;
    store_release(TAIL, 1);
    if
    :: pc_bell_is_quiet(BELL)
    :: else -> pc_fence_unless(FAULT(ringer_does_not_fence)); pc_bell_wake(BELL)
    fi
}
