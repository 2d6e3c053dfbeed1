/* Sending orders.
 *
 * A packet through the network costs far more than filling it. So orders for a remote rank gather
 * in a bundle, which leaves when it is full, when it is dispatched, or when the process next waits
 * or tests. A lock, a put, the unlock and the request to confirm them then make one packet.
 */
#pragma once

#include "window/wire.h"

/* Fills in the context and the length. Never waits. */
void pc_win_send(const struct pc_win *win, int rank, struct pc_order order, const void *payload,
                 size_t length);

/* For an order that is nothing but its action. */
static inline void pc_win_tell(const struct pc_win *win, int rank, enum pc_action action)
{
    pc_win_send(win, rank, (struct pc_order){.action = action}, NULL, 0);
}

/* Sends the bundles of all windows. Returns true if there were any. */
bool pc_win_dispatch(void);
