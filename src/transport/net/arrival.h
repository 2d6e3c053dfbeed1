/* What comes in: frames are checked and put in order by whichever thread reaps them, and then wait
 * for the lane, which alone runs handlers. The caller holds the network's lock, unless it says.
 */
#pragma once

#include "transport/net/net.h"
#include "transport/net/wire.h"

/* Lets the provider work, and deals with all that has ended. Returns true if anything had. It lets
 * go of the lock around the handler of asides, and to look an address up. */
bool pc_arrivals_reap(void);

/* By the lane. It lets go of the lock around each handler. Returns false if some must wait. */
bool pc_arrivals_deliver(pc_packet_vet *vet);

/* How many have ever been ready for the lane, and how many of those it has taken. */
PC_GLOBAL struct pc_arrival_counts {
    uint64_t ready, delivered;
} pc_arrival_counts;

/* aside.c's: takes over a frame, and hands those taken to their handler. */
PC_GLOBAL struct pc_list pc_asides;
void pc_asides_add(struct pc_operation *operation);
void pc_asides_deliver(void);

/* By the lane, without the lock. */
void pc_arrivals_give_credit(struct pc_inlet *inlet);
