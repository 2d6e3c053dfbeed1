/* A sender that sleeps for space and a receiver that sleeps for packets: neither sleeps for ever,
 * whichever of them pays with membarrier. It stands for pc_link_publish and pc_link_alert in
 * transport/shm/link.*, give_space in inlet.c, and message/backlog.c.
 *
 * The ring holds one packet. The receiver either watches it, or hears of it by the doorbell.
 *
 * faults: owner_omits_membarrier unregistered_ringer_does_not_fence no_look_after_arming
 */
#define THREADS 2
#define PACKETS 2

#define SENDER_BELL 1
#define RECEIVER_BELL 2
#define TAIL 3
#define CREDIT 4
#define SENDER_WAITS 5
#define ATTENTION 6
#define DOORBELL 7
#define WORDS 7
#include "memory.pml"
#include "bell.pml"

mtype = {
    alert_does_not_fence, bell_rings_before_the_doorbell, sender_does_not_say_that_it_waits,
    giver_of_space_does_not_fence
}

#define IDLE 0
#define WATCHED 1
#define QUEUED 2

byte posted, tail; /* the sender's; what lies between them is its backlog */
byte head;         /* the receiver's */
bool is_watched;

inline pc_link_alert()
{
    pc_fence_unless(FAULT(alert_does_not_fence));
    if
    :: FAULT(bell_rings_before_the_doorbell) -> pc_bell_wake(RECEIVER_BELL)
    :: else
    fi;
    if
    :: load(ATTENTION) == IDLE ->
        exchange(ATTENTION, QUEUED, word);
        exchange(DOORBELL, 1, word)
    :: else
    fi;
    if
    :: FAULT(bell_rings_before_the_doorbell)
    :: else -> pc_bell_wake(RECEIVER_BELL)
    fi
}

inline pc_link_publish()
{
    tail++;
    store_release(TAIL, tail);
    if
    :: pc_bell_is_quiet(RECEIVER_BELL) ->
        if
        :: load(ATTENTION) == WATCHED
        :: else -> pc_link_alert()
        fi
    :: else -> pc_link_alert()
    fi
}

#define pc_link_has_room (load(CREDIT) == tail)

inline pc_backlog_add()
{
    posted++;
    if
    :: pc_link_has_room -> pc_link_publish()
    :: else -> store(SENDER_WAITS, !FAULT(sender_does_not_say_that_it_waits))
    fi
}

inline advance_backlogs()
{
    if
    :: pc_link_has_room ->
        pc_link_publish();
        store(SENDER_WAITS, false);
        moved = true
    :: else
    fi
}

inline wake_waiting_sender()
{
    if
    :: pc_bell_is_quiet(SENDER_BELL)
    :: else ->
        pc_fence_unless(FAULT(giver_of_space_does_not_fence));
        if
        :: load(SENDER_WAITS) -> pc_bell_wake(SENDER_BELL)
        :: else
        fi
    fi
}

inline drain()
{
    if
    :: load(TAIL) > head ->
        head++;
        store_release(CREDIT, head);
        wake_waiting_sender();
        moved = true
    :: else
    fi
}

inline pc_transport_poll()
{
    if :: is_watched -> drain() :: else fi;
    if
    :: load(DOORBELL) ->
        exchange(DOORBELL, 0, word);
        if
        :: is_watched = true; store_release(ATTENTION, WATCHED)
        :: store_release(ATTENTION, IDLE); pc_fence()
        fi;
        drain();
        d_step { moved = true; word = 0 }
    :: else
    fi
}

#define is_sender (me == 0)
#define holds (is_sender -> tail == posted : head == PACKETS)

inline pc_advance()
{
    if
    :: is_sender -> advance_backlogs()
    :: else -> pc_transport_poll()
    fi
}

#include "wait.pml"

active proctype sender()
{
    WAITER_VARIABLES;
    pc_bell_offer_to_pay(SENDER_BELL);
    do
    :: posted == PACKETS -> break
    :: else -> pc_backlog_add(); pc_wait_for(SENDER_BELL)
    od
}

active proctype receiver()
{
    WAITER_VARIABLES;
    pc_bell_offer_to_pay(RECEIVER_BELL);
    pc_wait_for(RECEIVER_BELL)
}
