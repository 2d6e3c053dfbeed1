/* Two senders and a receiver that can watch one ring: no packet is left in a ring that nobody
 * will look at, and no ring is on the doorbell twice. It stands for pc_link_publish and
 * pc_link_alert in transport/shm/link.*, and for pc_transport_poll in inlet.c.
 *
 * A ring is the count of its packets here. Rings are 1 and 2, and 0 ends the doorbell's list.
 *
 * faults: owner_omits_membarrier unregistered_ringer_does_not_fence
 */
#define THREADS 3
#define PACKETS(ring) (3 - ring)

#define BELL 1
#define DOORBELL 2
#define TAIL(ring) (2 + ring)
#define ATTENTION(ring) (4 + ring)
#define NEXT_QUEUED(ring) (6 + ring)
#define WORDS 8
#include "memory.pml"
#include "bell.pml"

mtype = {
    doorbell_is_a_plain_store, alert_does_not_fence, answer_does_not_fence, sweep_has_no_barrier,
    sweep_does_not_look_again, list_is_read_after_the_answer
}

#define IDLE 0
#define WATCHED 1
#define QUEUED 2

inline ring_doorbell()
{
    do
    :: top = load(DOORBELL);
       store(NEXT_QUEUED(me), top);
       if
       :: FAULT(doorbell_is_a_plain_store) -> store_release(DOORBELL, me); won = true
       :: else -> compare_exchange(DOORBELL, top, me, won)
       fi;
       if :: won -> break :: else fi
    od
}

inline pc_link_alert()
{
    pc_fence_unless(FAULT(alert_does_not_fence));
    if
    :: load(ATTENTION(me)) == IDLE ->
        compare_exchange(ATTENTION(me), IDLE, QUEUED, won);
        if :: won -> ring_doorbell() :: else fi;
        atomic { top = 0; won = false }
    :: else
    fi
}

inline pc_link_publish()
{
    store_release(TAIL(me), sent + 1);
    if
    :: pc_bell_is_quiet(BELL) ->
        if
        :: load(ATTENTION(me)) == WATCHED
        :: else -> pc_link_alert()
        fi
    :: else -> pc_link_alert()
    fi
}

inline drain(ring)
{
    head[ring] = load(TAIL(ring))
}

inline answer(ring)
{
    assert(load(ATTENTION(ring)) == QUEUED && watched != ring);
    if
    :: !watched ->
        watched = ring;
        store_release(ATTENTION(ring), WATCHED)
    :: true -> /* other rings may have taken the place */
        store_release(ATTENTION(ring), IDLE);
        pc_fence_unless(FAULT(answer_does_not_fence))
    fi;
    drain(ring)
}

/* The real one comes seldom, and spares a sender that was busy. This may drop any at any call. */
inline sweep()
{
    store_release(ATTENTION(watched), IDLE);
    if
    :: FAULT(sweep_has_no_barrier)
    :: else -> pc_bell_barrier(BELL)
    fi;
    if
    :: FAULT(sweep_does_not_look_again)
    :: else -> drain(watched)
    fi;
    watched = 0
}

inline answer_doorbell()
{
    exchange(DOORBELL, 0, queued);
    do
    :: !queued -> break
    :: else ->
        next = load(NEXT_QUEUED(queued));
        answer(queued);
        d_step {
            queued = (FAULT(list_is_read_after_the_answer) -> load(NEXT_QUEUED(queued)) : next);
            next = 0
        }
    od;
    if
    :: watched -> sweep()
    :: skip
    fi
}

active proctype receiver()
{
    byte head[3], watched, queued, next;
    pc_bell_offer_to_pay(BELL);
    do
    :: watched && load(TAIL(watched)) > head[watched] -> drain(watched)
    :: load(DOORBELL) -> answer_doorbell()
    :: timeout && head[1] == PACKETS(1) && head[2] == PACKETS(2) -> break
    od
}

active [2] proctype sender()
{
    byte sent, top;
    bool won;
    if :: is_registered[me] = true :: me == 1 fi;
    for (sent : 0 .. PACKETS(me) - 1) {
        pc_link_publish()
    }
}
