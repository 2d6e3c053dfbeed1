/* pc_wait_for in message/progress.c, and pc_sleep in testimony.c.
 *
 * The model defines `holds`, and pc_advance, which sets `moved`. Patience may run out at once.
 */

mtype = {
    waiter_does_not_stir_sleepers, no_look_after_arming
}

bool lane_is_held[THREADS]; /* these two are by bell, that is by process */
byte sleepers[THREADS];

#define WAITER_VARIABLES byte armed, word; bool won, moved, stirred

inline pc_lock(bell)
{
    d_step { !lane_is_held[bell - 1]; lane_is_held[bell - 1] = true }
}

inline pc_unlock_quietly(bell)
{
    d_step { drained; lane_is_held[bell - 1] = false }
}

inline wake_sleepers(bell, omitted)
{
    if
    :: sleepers[bell - 1] && !omitted -> pc_bell_wake(bell)
    :: else
    fi
}

inline pc_sleep(bell)
{
    sleepers[bell - 1]++;
    pc_unlock_quietly(bell);
    pc_bell_sleep(bell, armed);
    pc_lock(bell);
    d_step { sleepers[bell - 1]--; armed = 0 }
}

inline pc_wait_for(bell)
{
    stirred = true;
    do
    :: holds -> break
    :: else ->
        pc_advance();
        if
        :: d_step { moved; moved = false; stirred = true; armed = 0 }
        :: !moved && stirred ->
            wake_sleepers(bell, FAULT(waiter_does_not_stir_sleepers));
            stirred = false
        :: !moved && !stirred && armed -> pc_sleep(bell)
        :: !moved && !stirred && !armed ->
            pc_bell_arm(bell, armed);
            if
            :: FAULT(no_look_after_arming) -> pc_sleep(bell)
            :: else
            fi
        fi
    od;
    atomic { armed = 0; stirred = false }
}
