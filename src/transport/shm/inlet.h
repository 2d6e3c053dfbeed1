/* An inlet is the receiving end of a ring.
 *
 * A process polls a bounded set of recent senders, and its doorbell for all the others, so an
 * idle poll costs the same in a job of any size.
 */
#pragma once

#include "base/compiler.h"

struct pc_inlet;
struct pc_label;

/* Hands what has arrived to the packet handlers. Returns true if there was anything. */
bool pc_transport_poll(void);

/* The handler runs, in a poll, when the launcher has asked for a statement. */
void pc_transport_on_asked(void (*handler)(void));

/* From a handler that has ended a wait: later packets of this sender may stay in the ring until
 * the next poll, by when their receives may be posted. */
void pc_inlet_pause(struct pc_inlet *inlet);

/* From a handler, as a hint for prefetching: the label of the packet that many lines after this
 * one's first, or NULL if none is ready there. */
const struct pc_label *pc_inlet_peek(const struct pc_inlet *inlet, unsigned lines);

/* Accounts for memory that holds this sender's unmatched messages; negative when it is freed.
 * Past an allowance, the sender gets no more space in its ring. */
void pc_inlet_hold(struct pc_inlet *inlet, int64_t bytes);

/* Raises the allowance of the senders that are held back. Call it when there is nothing else to
 * do, since what this process waits for may be behind their unmatched messages. */
void pc_transport_grant(void);

/* Frees the ring and unmaps the pool of a sender that has exited. No message of its is held. */
void pc_transport_forget(int process);
