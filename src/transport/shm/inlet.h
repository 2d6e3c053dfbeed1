/* The inlets that are the receiving ends of rings.
 *
 * A process polls a bounded set of recent senders, and its doorbell for all the others, so an
 * idle poll costs the same in a job of any size.
 */
#pragma once

#include "transport/inlet.h"

/* Hands what has arrived to the packet handlers. Returns true if there was anything. */
bool pc_transport_poll(void);

/* The handler runs, in a poll, when the launcher has asked for a statement. */
void pc_transport_on_asked(void (*handler)(void));

/* From a handler, as a hint for prefetching: the label of the packet that many lines after this
 * one's first, or NULL if none is ready there. */
const struct pc_label *pc_inlet_peek(const struct pc_inlet *inlet, unsigned lines);

/* Frees the ring and unmaps the pool of a sender that has exited. No message of its is held. */
void pc_transport_forget(int process);
