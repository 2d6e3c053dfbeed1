/* What differs when the other end of a message is reached through the network. */
#pragma once

#include "message/sender.h"

struct pc_receive;

/* In a networked job, at each start and stop of the library. Starting returns false with
 * pc_failure() set. Stopping waits until the process may exit. */
bool pc_remote_start(void);
void pc_remote_stop(void);

/* Waits until all that this process has sent is in its receivers' hands. */
void pc_remote_settle(void);

/* The same for the packets to a communicator's members. It needs no MPI call from them. */
void pc_remote_settle_comm(const struct pc_comm *comm);

/* Waits until the handlers have had all that has come from the network so far. */
void pc_remote_catch_up(void);

/* Waits for the bulk bytes that a communicator's receives have asked for. They may come after their
 * send has ended, and after later packets. */
void pc_remote_await_pieces(const struct pc_comm *comm);

/* pc_net_reserve, counted. */
static inline void *pc_remote_reserve(struct pc_wire *wire, size_t length)
{
    void *payload = pc_net_reserve(wire, length);
    if (payload) {
        pc_message_counters.network_packets++;
        pc_message_counters.network_bytes += length;
    }
    return payload;
}

/* A claim whose word is kept by the receiver's end of the wire. */
struct pc_claim pc_remote_claim(void);

/* The send is cancelled once the answer comes, if it ever does. */
void pc_remote_withdraw(const struct pc_send *send);

/* Whether an offer, from any process, is not withdrawn. With `accept`, it no longer can be. */
bool pc_offer_stands(int sender, struct pc_claim claim, bool accept);

/* Asks for the first `bytes` of a long message, for a receive that has its id. */
void pc_remote_fetch(const struct pc_receive *receive, int sender, uint32_t send, int64_t bytes);
