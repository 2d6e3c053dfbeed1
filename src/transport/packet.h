/* Packets: a kind, a label and a payload, delivered in order between two processes. */
#pragma once

#include "base/compiler.h"

/* The transport gives no meaning to a kind. They are listed here so that no two collide. */
enum pc_packet_kind {
    PC_PACKET_SHORT,
    PC_PACKET_OFFER,
    PC_PACKET_PUSHED,
    PC_PACKET_PULL,
    PC_PACKET_PULLED,
    PC_PACKET_SHARE,
    PC_PACKET_READ,
    PC_PACKET_WRITTEN,
    PC_PACKET_FETCH,
    PC_PACKET_WITHDRAWN, /* made by the network itself */
    PC_PACKET_PARTITIONS_WANTED,
    PC_PACKET_PARTITION,
    PC_PACKET_UNUSED, /* keeps the later numbers, which other builds may read */
    PC_PACKET_COMM,
    PC_PACKET_WINDOW,
    PC_PACKET_DECLARATION,
    PC_PACKET_KINDS
};

enum { PC_PACKET_MOST = 2048 }; /* the payload that a link can always take, given time */

struct pc_label {
    uint32_t word[4];
};

struct pc_packet {
    struct pc_inlet *inlet;
    int process; /* the sender */
    struct pc_label label;
    const void *payload; /* aligned to 8 bytes; valid until the handler returns */
    size_t length;
};

/* A handler must not wait, unlock or call the user. It may post packets and start messages. */
typedef void pc_packet_handler(const struct pc_packet *packet);

/* From a handler that finds a packet malformed, and has acted on none of it. A handler checks every
 * length, id and offset before use. This ends the job, except in a fuzz target. */
PC_COLD void pc_packet_refuse(const struct pc_packet *packet, const char *what);

void pc_transport_on(enum pc_packet_kind kind, pc_packet_handler *handler);
