/* The network: ordered packets and bulk bytes to remote processes, through libfabric.
 *
 * These are for the lane's holder, and none waits for a peer. A thread of the library's own, the
 * keeper, moves bytes and answers for this process whenever the lane does not poll; it rings the
 * bell when there is news, and ends the job when a peer is lost.
 */
#pragma once

#include "transport/packet.h"

/* All that this process keeps about one remote process. It lasts for ever. */
struct pc_wire;

/* Says what is wrong with a packet, or NULL if its handler may have it. */
typedef const char *pc_packet_vet(enum pc_packet_kind kind, const struct pc_packet *packet);

/* Loads libfabric, the first time. Returns false with pc_failure() set. */
bool pc_net_start(pc_packet_vet *vet);

/* The first call for a process may wait for the launcher. */
struct pc_wire *pc_net_wire(int process);

/* The longest payload; at least PC_PACKET_MOST. */
size_t pc_net_packet_most(void);

/* To send: reserve, fill the payload, and commit, with no other call here between. Reserving gives
 * NULL while there is no credit. */
void *pc_net_reserve(struct pc_wire *wire, size_t length);
void pc_net_commit(enum pc_packet_kind kind, struct pc_label label, uint32_t ticket);

/* A packet with a ticket other than 0 is an offer: either its receiver accepts it, or its sender
 * withdraws it. The receiver's keeper can decide, so withdrawing needs no call there. The answer is
 * a PC_PACKET_WITHDRAWN with the same label, and comes only if the offer still stood. */
void pc_net_withdraw(struct pc_wire *wire, uint32_t ticket, struct pc_label label);
bool pc_net_offer_stands(struct pc_wire *wire, uint32_t ticket, bool accept);

/* Bulk bytes go from one process's memory to another's with no copy here. The receiver begins, and
 * tells the sender the tag in a packet. `done` runs in a later poll. */
struct pc_bulk {
    void *bytes;
    size_t length; /* at most pc_net_bulk_most() */
    uint64_t tag;
    void (*done)(void *argument);
    void *argument;
};

size_t pc_net_bulk_most(void);

/* Sets the tag. Returns false if there is no room for it now. */
bool pc_net_receive_bulk(struct pc_wire *wire, struct pc_bulk *bulk);
void pc_net_send_bulk(struct pc_wire *wire, const struct pc_bulk *bulk);

/* Hands some of what has arrived to the packet handlers. Returns true if anything moved. */
bool pc_net_poll(void);

/* A mark for all that has arrived so far, and whether the handlers have had it. */
uint64_t pc_net_mark_arrivals(void);
bool pc_net_has_delivered(uint64_t mark);

/* From any thread, around a sleep that the network may end, so that the keeper takes over at once.
 */
void pc_net_sleep_begins(void);
void pc_net_sleep_ends(void);

/* Whether all that was sent is in its receivers' hands. After pc_net_flush that is soon known. */
bool pc_net_is_settled(void);
void pc_net_flush(void);

/* The same for the packets to one process, whatever becomes of bulk bytes. */
bool pc_net_is_acknowledged(const struct pc_wire *wire);
void pc_net_ask(struct pc_wire *wire);

/* Tells the peers that this process may exit. It may once the network has settled, and
 * pc_net_leave has been called. pc_net_start takes that back. */
void pc_net_say_goodbye(void);
void pc_net_leave(void);
