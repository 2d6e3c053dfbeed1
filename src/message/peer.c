#include "message/peer.h"

#include "base/memory.h"
#include "job/spread.h"
#include "message/stream.h"

struct pc_peer **pc_peers;
int pc_peer_capacity;

PC_COLD static struct pc_peer *add_peer(int process)
{
    if (process >= pc_peer_capacity) {
        pc_peers = pc_resize(pc_peers, (size_t)pc_process_count(), sizeof *pc_peers);
        while (pc_peer_capacity < pc_process_count())
            pc_peers[pc_peer_capacity++] = NULL;
    }
    struct pc_peer *peer = pc_alloc(sizeof *peer);
    pc_list_init(&peer->backlog);
    pc_list_init(&peer->waiting);
    peer->single_copy.process = process;
    if (pc_process_is_remote(process))
        peer->wire = pc_net_wire(process);
    pc_peers[process] = peer;
    return peer;
}

struct pc_peer *pc_peer(int process)
{
    struct pc_peer *peer = pc_known_peer(process);
    return pc_likely(peer) ? peer : add_peer(process);
}

struct pc_peer *pc_linked_peer(int process)
{
    struct pc_peer *peer = pc_peer(process);
    if (pc_unlikely(!peer->link.ring && !peer->wire))
        pc_link_open(&peer->link, process);
    return peer;
}

void pc_peer_write(struct pc_peer *peer, const struct pc_data *data, int64_t offset,
                   const struct pc_fragment *fragment)
{
    int64_t length = (int64_t)fragment->length;
    /* A shuttle is in this core's cache already, and leaves nothing to choose. */
    if (fragment->chunk && !pc_place_is_shuttle(fragment->chunk))
        pc_fragment_write(&peer->writer, data, offset, fragment->payload, length);
    else
        pc_stream_read(data, offset, fragment->payload, length);
}
