/* The inlets that are the receiving ends of rings.
 *
 * A process polls a bounded set of recent senders, and its doorbell for all the others, so an
 * idle poll costs the same in a job of any size.
 */
#pragma once

#include "transport/inlet.h"
#include "transport/shm/ring.h"

/* Hands what has arrived to the packet handlers, and with `may_pause` heeds pc_inlet_pause. Returns
 * true if there was anything. */
bool pc_transport_poll(bool may_pause);

/* The handler runs, in a poll, when the launcher has asked for a statement. */
void pc_transport_on_asked(void (*handler)(void));

/* Frees the ring and unmaps the pool of a sender that has exited. No message of its is held. */
void pc_transport_forget(int process);

/* Returns the slot of the next packet, which stays in its ring, after up to so many polls of a ring
 * or the doorbell. Returns NULL if none comes, or if another sender has something too. */
const struct pc_ring_slot *pc_transport_peek(int polls);

/* Where that packet's payload is, unless it is in the ring. */
const void *pc_transport_peek_chunk(void);

/* Passes that packet, without its handler. */
void pc_transport_skip(void);

/* For the handler of a packet in a chunk or shuttle: fetches the slot after it, as a hint. */
void pc_packet_foresee_next(const struct pc_packet *packet);

/* The slots after a packet, which its handler may take too, in a loop of its own. The labels of 32
 * more may be read, but only as hints for prefetching: they may hold anything. */
struct pc_followers {
    const struct pc_ring_slot *next, *end;
    uint32_t mark; /* that the next has once it is ready */
};

/* There are none unless the packet is one line of a ring. */
struct pc_followers pc_packet_followers(const struct pc_packet *packet);

/* The next one, if it is ready, of this kind, and one line too; or NULL. */
static inline const struct pc_ring_slot *pc_follower(const struct pc_followers *followers,
                                                     enum pc_packet_kind kind)
{
    const struct pc_ring_slot *slot = followers->next;
    if (slot == followers->end || !pc_slot_is_ready(slot, followers->mark))
        return NULL;
    return slot->kind == kind && slot->length <= PC_SLOT_MOST ? slot : NULL;
}

static inline void pc_follower_pass(struct pc_followers *followers)
{
    followers->next++;
    followers->mark++;
}

/* Before the handler returns. */
void pc_followers_end(const struct pc_packet *packet, struct pc_followers followers);
