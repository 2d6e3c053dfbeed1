/* Two processes that pass shuttles to and fro: no payload is overwritten before it has been read,
 * although nobody returns space for a shuttle. It stands for transport/shm/shuttle.c, and for
 * take_chunk in inlet.c.
 *
 * Each process gives one shuttle. A slot is one word, used once, that names the payload's place.
 */
#define THREADS 2
#define PACKETS 3

#define SHUTTLE(giver) (1 + (giver))
#define RING 3 /* as a place; its payload is ring.pml's matter */
#define SLOT(sender, number) (3 + PACKETS * (sender) + (number))
#define WORDS SLOT(1, PACKETS - 1)
#include "memory.pml"

mtype = { sender_keeps_the_shuttle, shuttle_is_held_before_the_read, mark_is_not_a_release }

#define other (1 - me)
#define payload_of(sender, number) SLOT(sender, number)

inline pc_shuttle_take()
{
    if
    :: holds[SHUTTLE(0)] -> place = SHUTTLE(0)
    :: holds[SHUTTLE(1)] -> place = SHUTTLE(1)
    :: place = RING
    fi;
    holds[place] = FAULT(sender_keeps_the_shuttle)
}

inline send()
{
    pc_shuttle_take();
    if
    :: place != RING -> store(place, payload_of(me, sent))
    :: else
    fi;
    store_as(SLOT(me, sent), place, !FAULT(mark_is_not_a_release));
    d_step { sent++; place = 0 }
}

/* A handler may send before it reads. */
inline take_chunk()
{
    if
    :: FAULT(shuttle_is_held_before_the_read) -> holds[arrived] = true
    :: else
    fi;
    if
    :: sent < PACKETS -> send()
    :: skip
    fi;
    assert(arrived == RING || load(arrived) == payload_of(other, taken));
    d_step { holds[arrived] = true; taken++; arrived = 0 }
}

active [2] proctype process()
{
    byte sent, taken, place, arrived;
    bool holds[RING + 1];
    holds[SHUTTLE(me)] = true;
    do
    :: sent < PACKETS -> send()
    :: d_step { taken < PACKETS && load(SLOT(other, taken)); arrived = load(SLOT(other, taken)) }
       take_chunk()
    :: timeout && taken == PACKETS -> break
    od
}
