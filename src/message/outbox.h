/* Packets that need no matching, for protocols of later folders. Register the handler for a
 * kind with pc_transport_on. All packets to one process arrive in the order in which they were
 * posted, messages included.
 */
#pragma once

#include "transport/packet.h"

/* Never waits: what does not fit is copied into a backlog. */
void pc_post(int process, enum pc_packet_kind kind, struct pc_label label, const void *payload,
             size_t length);

/* The longest payload: PC_PACKET_MOST, or more for a remote process. */
size_t pc_post_most(int process);
