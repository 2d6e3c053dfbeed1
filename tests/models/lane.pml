/* The lane's lock, with its favourite: one thread at a time holds it, each holder sees what the
 * last one wrote, and all get their turns. It stands for base/lane.h and lane.c.
 *
 * Any holder may have had enough turns in a row to become the favourite.
 *
 * faults: owner_omits_membarrier
 */
#define THREADS 3
#define TURNS (3 - me)

#define BELL 1
#define HELD 2
#define HELD_BY_FAVOURITE 3
#define FAVOURITE 4
#define GUARDED 5
#define WORDS 5
#include "memory.pml"
#include "bell.pml"

mtype = {
    favourite_does_not_look_again, rival_does_not_wait, favour_is_granted_twice,
    unlock_is_not_a_release
}

#define pc_thread_identity (me + 1)

bool granted;
byte turns_taken;

inline pc_lock_as_favourite()
{
    if
    :: load(FAVOURITE) == pc_thread_identity ->
        store(HELD_BY_FAVOURITE, true);
        if
        :: load(FAVOURITE) || FAULT(favourite_does_not_look_again) -> taken = HELD_BY_FAVOURITE
        :: else -> store_release(HELD_BY_FAVOURITE, false)
        fi
    :: else
    fi
}

inline depose()
{
    store_release(FAVOURITE, 0);
    pc_bell_barrier(BELL);
    !load(HELD_BY_FAVOURITE) || FAULT(rival_does_not_wait)
}

inline consider_favour()
{
    if
    :: !granted || FAULT(favour_is_granted_twice) ->
        granted = true;
        store_release(FAVOURITE, pc_thread_identity)
    :: true
    fi
}

inline pc_lock_as_anyone()
{
    d_step { drained && !memory[HELD]; memory[HELD] = true }
    if :: load(FAVOURITE) -> depose() :: else fi;
    taken = HELD;
    consider_favour()
}

active [THREADS] proctype thread()
{
    byte turn, taken;
    /* The process has called pc_bell_offer_to_pay, or there would be no favourite. */
    d_step { is_registered[me] = true; memory[BELL] = OWNER_PAYS }
    for (turn : 1 .. TURNS) {
        pc_lock_as_favourite();
        if :: !taken -> pc_lock_as_anyone() :: else fi;
        d_step { assert(load(GUARDED) == turns_taken); turns_taken++ }
        store(GUARDED, turns_taken);
        store_as(taken, false, !FAULT(unlock_is_not_a_release));
        taken = 0
    }
}
