#include "message/backlog.h"

#include "base/memory.h"
#include "message/lifecycle.h"
#include "message/outbox.h"
#include "message/progress.h"
#include "message/remote.h"

enum { FITS_SHUTTLES = 2 * PC_SHUTTLES_GIVEN * PC_SHUTTLE_BYTES };

/* An entry that owns its bytes. */
struct posted_copy {
    struct pc_outgoing outgoing;
    struct pc_data data;
    char payload[];
};

static bool advance_backlogs(void);

static struct pc_list waiting_peers = PC_LIST_EMPTY(waiting_peers);
static struct pc_hook hook = {.advance = advance_backlogs};

int64_t pc_fragment_bytes(int64_t bytes)
{
    if (bytes > FITS_SHUTTLES)
        return PC_LARGEST_FRAGMENT;
    /* Equal parts: shuttles go back in another order, and only what was read of each is cached. */
    int64_t parts = pc_max((bytes + PC_SHUTTLE_BYTES - 1) / PC_SHUTTLE_BYTES, 1);
    return pc_round_up(pc_max((bytes + parts - 1) / parts, 1), PC_CACHE_LINE);
}

static bool send_packet(struct pc_link *link, struct pc_outgoing *outgoing)
{
    void *payload = pc_link_reserve(link, (size_t)outgoing->end);
    if (!payload)
        return false;
    pc_stream_read(outgoing->data, 0, payload, outgoing->end);
    pc_link_commit(link, outgoing->kind, outgoing->label, (size_t)outgoing->end);
    return true;
}

static void label_fragment(struct pc_outgoing *outgoing)
{
    outgoing->label.word[2] = (uint32_t)outgoing->offset;
    outgoing->label.word[3] = (uint32_t)(outgoing->offset >> 32);
}

/* Sends only so many fragments, so that this process also gets to receive. */
static bool send_fragments(struct pc_peer *peer, struct pc_outgoing *outgoing)
{
    struct pc_link *link = &peer->link;
    for (int sent = 0; outgoing->offset < outgoing->end; sent++) {
        int64_t wanted = pc_min(outgoing->end - outgoing->offset, outgoing->fragment_bytes);
        struct pc_fragment fragment;
        if (sent == PC_LINK_CHUNKS || !pc_link_reserve_fragment(link, (size_t)wanted, &fragment))
            return false;
        pc_peer_write(peer, outgoing->data, outgoing->offset, &fragment);
        label_fragment(outgoing);
        pc_link_commit_fragment(link, outgoing->kind, outgoing->label, &fragment);
        outgoing->offset += (int64_t)fragment.length;
    }
    return true;
}

/* Each packet costs a system call here, so fragments are as long as they can be. */
static bool send_by_wire(struct pc_wire *wire, struct pc_outgoing *outgoing)
{
    do {
        int64_t length = pc_min(outgoing->end - outgoing->offset, (int64_t)pc_net_packet_most());
        void *payload = pc_remote_reserve(wire, (size_t)length);
        if (!payload)
            return false;
        pc_stream_read(outgoing->data, outgoing->offset, payload, length);
        if (outgoing->fragment_bytes)
            label_fragment(outgoing);
        pc_net_commit(outgoing->kind, outgoing->label, outgoing->ticket);
        outgoing->offset += length;
    } while (outgoing->offset < outgoing->end);
    return true;
}

/* Returns true once all of it is sent. */
static bool send_some(struct pc_peer *peer, struct pc_outgoing *outgoing)
{
    if (peer->wire)
        return send_by_wire(peer->wire, outgoing);
    return outgoing->fragment_bytes ? send_fragments(peer, outgoing)
                                    : send_packet(&peer->link, outgoing);
}

/* A wire's credit rings the bell without being asked to. */
static void await_space(struct pc_peer *peer, bool on)
{
    if (!peer->wire)
        pc_link_await_space(&peer->link, on);
}

void pc_backlog_add(struct pc_peer *peer, struct pc_outgoing *outgoing)
{
    pc_list_init(&outgoing->node);
    if (pc_list_is_empty(&peer->backlog) && send_some(peer, outgoing)) {
        if (outgoing->sent)
            outgoing->sent(outgoing);
        return;
    }
    pc_list_append(&peer->backlog, &outgoing->node);
    pc_message_counters.backlog_entries++;
    if (pc_list_is_empty(&peer->waiting)) {
        pc_list_append(&waiting_peers, &peer->waiting);
        await_space(peer, true);
        pc_hook_enable(&hook);
    }
}

void pc_backlog_remove(struct pc_outgoing *outgoing)
{
    pc_list_remove(&outgoing->node);
    pc_message_counters.backlog_entries--;
}

static void retire(struct pc_outgoing *outgoing)
{
    pc_backlog_remove(outgoing);
    if (outgoing->sent)
        outgoing->sent(outgoing);
}

void pc_backlog_discard(struct pc_peer *peer)
{
    while (!pc_list_is_empty(&peer->backlog))
        retire(PC_CONTAINER(peer->backlog.next, struct pc_outgoing, node));
    pc_list_remove(&peer->waiting);
}

bool pc_backlog_advance(struct pc_peer *peer)
{
    uint64_t tail = peer->link.tail;
    bool retired = false;
    while (!pc_list_is_empty(&peer->backlog)) {
        struct pc_outgoing *outgoing = PC_CONTAINER(peer->backlog.next, struct pc_outgoing, node);
        if (!send_some(peer, outgoing))
            break;
        retire(outgoing);
        retired = true;
    }
    return retired || peer->link.tail != tail;
}

static bool advance_backlogs(void)
{
    bool moved = false;
    for (struct pc_list *node = waiting_peers.next; node != &waiting_peers;) {
        struct pc_peer *peer = PC_CONTAINER(node, struct pc_peer, waiting);
        moved |= pc_backlog_advance(peer);
        node = node->next;
        if (pc_list_is_empty(&peer->backlog)) {
            pc_list_remove(&peer->waiting);
            await_space(peer, false);
        }
    }
    if (pc_list_is_empty(&waiting_peers))
        pc_hook_disable(&hook);
    return moved;
}

static void free_copy(struct pc_outgoing *outgoing)
{
    free(PC_CONTAINER(outgoing, struct posted_copy, outgoing));
}

/* An entry like the original, which owns a copy of its stream. */
static struct pc_outgoing *copy_of(const struct pc_outgoing *original)
{
    struct posted_copy *copy = pc_resize(NULL, 1, sizeof *copy + (size_t)original->end);
    pc_stream_read(original->data, 0, copy->payload, original->end);
    copy->data = pc_bytes(copy->payload, original->end);
    copy->outgoing = *original;
    copy->outgoing.data = &copy->data;
    copy->outgoing.sent = free_copy;
    return &copy->outgoing;
}

void pc_backlog_replace_by_copy(struct pc_outgoing *outgoing)
{
    pc_list_append(&outgoing->node, &copy_of(outgoing)->node);
    pc_list_remove(&outgoing->node);
}

size_t pc_post_most(int process)
{
    return (size_t)pc_peer_packet_most(pc_peer(process));
}

static bool post_by_wire(struct pc_wire *wire, enum pc_packet_kind kind, struct pc_label label,
                         const void *payload, size_t length)
{
    void *place = pc_remote_reserve(wire, length);
    if (pc_unlikely(!place))
        return false;
    pc_copy(place, payload, length);
    pc_net_commit(kind, label, 0);
    return true;
}

static bool post_at_once(struct pc_peer *peer, enum pc_packet_kind kind, struct pc_label label,
                         const void *payload, size_t length)
{
    if (peer->wire)
        return post_by_wire(peer->wire, kind, label, payload, length);
    void *place = pc_link_reserve(&peer->link, length);
    if (pc_unlikely(!place))
        return false;
    pc_copy(place, payload, length);
    pc_link_commit(&peer->link, kind, label, length);
    return true;
}

void pc_post(int process, enum pc_packet_kind kind, struct pc_label label, const void *payload,
             size_t length)
{
    struct pc_peer *peer = pc_linked_peer(process);
    if (pc_list_is_empty(&peer->backlog) && post_at_once(peer, kind, label, payload, length))
        return;
    struct pc_data data = pc_bytes(payload, (int64_t)length);
    struct pc_outgoing packet = {.kind = kind, .label = label, .data = &data, .end = data.count};
    pc_backlog_add(peer, copy_of(&packet));
}
