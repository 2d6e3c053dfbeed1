/* The origin's side of the packets.
 *
 * Each batch adds its cost to the target's `sent`. An answer repeats the total at its question, and
 * so confirms all before it. An origin that is too far ahead waits, which bounds what is queued on
 * both sides. Work that will change a local buffer, or still reads one, is in `operations`.
 */
#pragma once

#include "window/wire.h"

/* Handles a packet from a target. */
void pc_origin_hear(struct pc_target *target, struct pc_order order,
                    const struct pc_packet *packet);

/* Asks the target to confirm all that was sent, unless that is asked already. */
void pc_origin_ask(const struct pc_win *win, struct pc_target *target);

/* Waits for the operations that were started before the call, on `count` targets from `first`:
 * until they are complete here, or if `remotely` there too. Returns the error that a target has
 * reported, if any. */
int pc_origin_flush(struct pc_win *win, struct pc_target *first, int count, bool remotely);

/* Waits until a packet sent now would reach the target after all the data. */
void pc_origin_await_messages(struct pc_target *target);
