/* The origin's side of the packets.
 *
 * Each batch adds its cost to the target's `sent`. An answer repeats the total at its question, and
 * so confirms all before it. An origin that is too far ahead waits, which bounds what is queued on
 * both sides. Work that will change a local buffer, or still reads one, is in `operations`.
 */
#pragma once

#include "window/wire.h"

/* Handles an order from a target. Returns what is wrong with it, having done nothing, or NULL. */
const char *pc_origin_hear(const struct pc_win *win, struct pc_target *target,
                           struct pc_order order, const void *payload);

/* Sets the target's `hold` at once. It is taken back if a try is denied. */
void pc_origin_request_lock(const struct pc_win *win, struct pc_target *target,
                            enum pc_asking asking, enum pc_hold hold);
void pc_origin_await_lock(struct pc_target *target);

/* How many requests for locks have no answer yet, in all windows. */
PC_GLOBAL int pc_origin_locks_asked;

/* Asks the target to confirm all that was sent, unless that is asked already. */
void pc_origin_ask(const struct pc_win *win, struct pc_target *target);

/* Waits for the operations that were started before the call, on `count` targets from `first`:
 * until they are complete here, or if `remotely` there too, and a lock that was asked for ahead is
 * held. Returns the error that a target has reported, if any. */
int pc_origin_flush(struct pc_win *win, struct pc_target *first, int count, bool remotely);

/* Waits until a packet sent now would reach the target after all the data. */
void pc_origin_await_messages(struct pc_target *target);
