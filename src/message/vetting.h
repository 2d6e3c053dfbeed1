/* The checks on a message's packets when they come from the network. The handlers trust a packet,
 * since one from shared memory was written by a process that could write anywhere there.
 */
#pragma once

#include "transport/net/net.h"

/* Passes the kinds of later folders, whose handlers do their own checks. */
pc_packet_vet pc_vet_packet;
