/* What this folder keeps for each process that it has talked with. */
#pragma once

#include "base/list.h"
#include "message/fragment.h"
#include "transport/net/net.h"
#include "transport/shm/link.h"
#include "transport/shm/single_copy.h"

struct pc_peer {
    struct pc_list backlog; /* of pc_outgoing, oldest first; nothing may overtake it */
    struct pc_link link;    /* not open until the first send */
    struct pc_wire *wire;   /* in its place, for a remote process */
    struct pc_list waiting; /* among the peers with a backlog */

    /* Where the peer's next pushed fragments go, if anywhere. At most one is set. */
    struct pc_receive *filling_receive;
    struct pc_message *filling_message;

    struct pc_single_copy single_copy;
    /* Of its long messages, by whether a buffer is shared and whether this process copies alone. */
    struct pc_pace paces[2][2];
    struct pc_pace stores; /* into the buffers of its longest pipelined messages */
    struct pc_fragment_writer writer;
};

PC_GLOBAL struct pc_peer **pc_peers;
PC_GLOBAL int pc_peer_capacity;

/* NULL if there has been no traffic with it. */
static inline struct pc_peer *pc_known_peer(int process)
{
    return pc_likely(process < pc_peer_capacity) ? pc_peers[process] : NULL;
}

struct pc_peer *pc_peer(int process);

/* The same, with its link open unless it has a wire. */
struct pc_peer *pc_linked_peer(int process);

/* Fills a fragment that is reserved on the peer's link, from part of a stream. */
void pc_peer_write(struct pc_peer *peer, const struct pc_data *data, int64_t offset,
                   const struct pc_fragment *fragment);

/* The pace of a conversation in ordinary memory. The pipeline shows its speed there only when both
 * ends use it, and so return each other's shuttles. So the two ends hold their trials together. */
static inline struct pc_pace *pc_conversation_pace(struct pc_peer *peer)
{
    return &peer->paces[false][false];
}

static inline int64_t pc_peer_packet_most(const struct pc_peer *peer)
{
    return peer->wire ? (int64_t)pc_net_packet_most() : PC_PACKET_MOST;
}
