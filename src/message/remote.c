#include "message/remote.h"

#include "base/map.h"
#include "base/memory.h"
#include "message/outbox.h"
#include "message/receiver.h"
#include "message/vetting.h"

/* Enough to keep a link busy, and few enough that a crowded one shows life. */
enum { BYTES_ASKED_AHEAD = 4 << 20 };

/* The long messages that this process is getting from one sender. */
struct source {
    int process;
    int64_t asked;         /* bytes that have yet to come */
    struct pc_list wanted; /* of struct rest */
};

/* What has not been asked for of one message. These two name a send or a receive by its id, since a
 * faulty peer could end that early. */
struct rest {
    struct pc_list node;
    struct pc_label ids;
    struct pc_range range;
};

struct piece {
    uint32_t id;
    int64_t bytes;

    /* At the receiver. */
    struct source *source;
    struct pc_list node;
};

static struct pc_map sources; /* by process */
static struct pc_list awaited_pieces = PC_LIST_EMPTY(awaited_pieces);
static struct pc_hook hook = {.advance = pc_net_poll};

bool pc_send_short_by_wire(struct pc_wire *wire, struct pc_label envelope,
                           const struct pc_data *data)
{
    int64_t size = pc_data_size(data);
    if ((size_t)size > pc_net_packet_most() || !pc_is_eager(size))
        return false;
    void *payload = pc_remote_reserve(wire, (size_t)size);
    if (!payload)
        return false;
    pc_stream_read(data, 0, payload, size);
    pc_net_commit(PC_PACKET_SHORT, envelope, 0);
    return true;
}

struct pc_claim pc_remote_claim(void)
{
    static uint32_t last_ticket;
    last_ticket = last_ticket % UINT32_MAX + 1;
    return (struct pc_claim){.ticket = last_ticket};
}

bool pc_offer_stands(int sender, struct pc_claim claim, bool accept)
{
    struct pc_wire *wire = claim.ticket ? pc_peer(sender)->wire : NULL;
    if (wire)
        return pc_net_offer_stands(wire, claim.ticket, accept);
    return accept ? pc_claim_accept(sender, claim) : pc_claim_stands(sender, claim);
}

void pc_remote_withdraw(const struct pc_send *send)
{
    if (send->offer.claim.ticket)
        pc_net_withdraw(send->peer->wire, send->offer.claim.ticket,
                        (struct pc_label){{[PC_WORD_SEND] = send->offer.send}});
}

static void on_withdrawn(const struct pc_packet *packet)
{
    pc_send_end_cancelled(pc_send_of_id(packet->label.word[PC_WORD_SEND]));
}

static void ask_for_pieces(struct source *source);

static void on_piece_received(void *argument)
{
    struct piece *piece = argument;
    struct pc_receive *receive = pc_receive_of_id(piece->id);
    pc_list_remove(&piece->node);
    piece->source->asked -= piece->bytes;
    pc_message_counters.single_copy_bytes += (uint64_t)piece->bytes;
    if (receive)
        pc_receive_account(receive, piece->bytes);
    ask_for_pieces(piece->source);
    free(piece);
}

/* Returns false if the transport has no room for it. */
static bool ask_for_piece(struct source *source, const struct pc_receive *receive,
                          struct rest *rest)
{
    struct pc_range range = {rest->range.start,
                             pc_min(rest->range.bytes, (int64_t)pc_net_bulk_most())};
    struct piece *piece = pc_alloc(sizeof *piece);
    *piece = (struct piece){.id = receive->id, .bytes = range.bytes, .source = source};
    struct pc_bulk bulk = {.bytes = pc_offset(pc_data_start(&receive->data), range.start),
                           .length = (size_t)range.bytes,
                           .done = on_piece_received,
                           .argument = piece};
    if (!pc_net_receive_bulk(pc_peer(source->process)->wire, &bulk)) {
        free(piece);
        return false;
    }
    pc_list_append(&awaited_pieces, &piece->node);
    struct pc_fetch fetch = {range, bulk.tag};
    pc_post(source->process, PC_PACKET_FETCH, rest->ids, &fetch, sizeof fetch);
    rest->range = (struct pc_range){range.start + range.bytes, rest->range.bytes - range.bytes};
    source->asked += range.bytes;
    return true;
}

/* No message waits for room that other senders hold, since they may be outside the library. */
static void ask_for_pieces(struct source *source)
{
    while (!pc_list_is_empty(&source->wanted) && source->asked < BYTES_ASKED_AHEAD) {
        struct rest *rest = PC_CONTAINER(source->wanted.next, struct rest, node);
        const struct pc_receive *receive = pc_receive_of_id(rest->ids.word[PC_WORD_RECEIVE]);
        if (receive && ask_for_piece(source, receive, rest)) {
            if (rest->range.bytes)
                continue;
        } else if (source->asked) {
            return;
        } else if (receive) {
            pc_post(source->process, PC_PACKET_PULL, rest->ids, &rest->range, sizeof rest->range);
        }
        free(pc_list_pop(&source->wanted));
    }
}

void pc_remote_fetch(const struct pc_receive *receive, int sender, uint32_t send, int64_t bytes)
{
    struct source *source = pc_map_get(&sources, (uint64_t)sender);
    if (!source) {
        source = pc_clone(&(struct source){.process = sender}, sizeof *source);
        pc_list_init(&source->wanted);
        pc_map_put(&sources, (uint64_t)sender, source);
    }
    struct rest *rest = pc_alloc(sizeof *rest);
    rest->ids = (struct pc_label){{[PC_WORD_SEND] = send, [PC_WORD_RECEIVE] = receive->id}};
    rest->range.bytes = bytes;
    pc_list_append(&source->wanted, &rest->node);
    ask_for_pieces(source);
}

static void on_piece_sent(void *argument)
{
    struct piece *piece = argument;
    pc_send_account(pc_send_of_id(piece->id), piece->bytes);
    free(piece);
}

static void on_fetch(const struct pc_packet *packet)
{
    const struct pc_fetch *fetch = packet->payload;
    struct piece piece = {.id = packet->label.word[PC_WORD_SEND], .bytes = fetch->range.bytes};
    const struct pc_send *send = pc_send_of_id(piece.id);
    struct pc_bulk bulk = {pc_offset(pc_data_start(&send->data), fetch->range.start),
                           (size_t)piece.bytes, fetch->tag, on_piece_sent,
                           pc_clone(&piece, sizeof piece)};
    pc_message_counters.network_bytes += bulk.length;
    pc_net_send_bulk(send->peer->wire, &bulk);
}

bool pc_remote_start(void)
{
    pc_transport_on(PC_PACKET_FETCH, on_fetch);
    pc_transport_on(PC_PACKET_WITHDRAWN, on_withdrawn);
    if (!pc_net_start(pc_vet_packet))
        return false;
    pc_hook_enable(&hook);
    return true;
}

static bool is_settled(void *unused)
{
    (void)unused;
    return pc_backlogs_are_empty() && pc_net_is_settled();
}

void pc_remote_settle(void)
{
    pc_net_flush();
    pc_wait_until(is_settled, NULL);
}

static struct pc_wire *known_wire(const struct pc_comm *comm, int rank)
{
    const struct pc_peer *peer = pc_known_peer(pc_group_process(comm->target, rank));
    return peer ? peer->wire : NULL;
}

static bool is_acknowledged(void *wire)
{
    return pc_net_is_acknowledged(wire);
}

void pc_remote_settle_comm(const struct pc_comm *comm)
{
    struct pc_wire *wire;
    for (int rank = 0; rank < comm->target->size; rank++)
        if ((wire = known_wire(comm, rank)))
            pc_net_ask(wire);
    for (int rank = 0; rank < comm->target->size; rank++)
        if ((wire = known_wire(comm, rank)))
            pc_wait_until(is_acknowledged, wire);
}

static bool has_delivered(void *mark)
{
    return pc_net_has_delivered(*(const uint64_t *)mark);
}

void pc_remote_catch_up(void)
{
    uint64_t mark = pc_net_mark_arrivals();
    pc_wait_until(has_delivered, &mark);
}

static bool awaits_no_piece(void *comm)
{
    for (struct pc_list *node = awaited_pieces.next; node != &awaited_pieces; node = node->next) {
        const struct pc_receive *receive =
            pc_receive_of_id(PC_CONTAINER(node, struct piece, node)->id);
        if (receive && pc_receive_comm(receive) == comm)
            return false;
    }
    return true;
}

void pc_remote_await_pieces(const struct pc_comm *comm)
{
    pc_wait_until(awaits_no_piece, (void *)comm);
}

void pc_remote_stop(void)
{
    pc_net_say_goodbye();
    pc_wait_until(is_settled, NULL);
    pc_net_leave();
}
