/* The inlets that are the receiving ends of rings.
 *
 * A process polls a bounded set of recent senders, and its doorbell for all the others, so an
 * idle poll costs the same in a job of any size.
 */
#pragma once

#include "transport/inlet.h"
#include "transport/shm/ring.h"

/* Hands what has arrived to the packet handlers. Returns true if there was anything. */
bool pc_transport_poll(void);

/* The handler runs, in a poll, when the launcher has asked for a statement. */
void pc_transport_on_asked(void (*handler)(void));

/* From a handler: this packet's slot, or NULL unless it is one line of a ring. The labels of the
 * next 32 slots may be read, but only as hints for prefetching: they may hold anything. */
static inline const struct pc_ring_slot *pc_packet_slot(const struct pc_packet *packet)
{
    if (packet->inlet->is_remote || packet->length > PC_SLOT_MOST)
        return NULL;
    return PC_CONTAINER(packet->payload, struct pc_ring_slot, payload);
}

/* Frees the ring and unmaps the pool of a sender that has exited. No message of its is held. */
void pc_transport_forget(int process);
