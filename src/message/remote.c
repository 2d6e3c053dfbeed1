#include "message/remote.h"

#include "base/memory.h"
#include "job/spread.h"
#include "message/outbox.h"
#include "message/receiver.h"
#include "message/vetting.h"

/* So that the next pieces are asked for while one travels. */
enum { PIECES_AT_ONCE = 4 };

/* The receiver's. It names the receive by id, since a faulty sender could end that early. */
struct fetching {
    int sender;
    struct pc_label ids;
    char *bytes;
    int64_t next, end; /* what has not been asked for */
    int pieces;        /* on their way */
};

struct piece {
    struct fetching *fetching; /* NULL at the sender */
    uint32_t id;
    int64_t bytes;
};

static struct pc_hook hook = {.advance = pc_net_poll};

bool pc_send_short_by_wire(struct pc_wire *wire, struct pc_label envelope,
                           const struct pc_data *data)
{
    int64_t size = pc_data_size(data);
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

static void ask_for_pieces(struct fetching *fetching);

static void on_piece_received(void *argument)
{
    struct piece *piece = argument;
    struct fetching *fetching = piece->fetching;
    struct pc_receive *receive = pc_receive_of_id(piece->id);
    fetching->pieces--;
    pc_message_counters.single_copy_bytes += (uint64_t)piece->bytes;
    if (receive)
        pc_receive_account(receive, piece->bytes);
    else
        fetching->next = fetching->end;
    free(piece);
    ask_for_pieces(fetching);
}

/* Returns false if the transport cannot take it. */
static bool ask_for_piece(struct fetching *fetching)
{
    int64_t bytes = pc_min(fetching->end - fetching->next, (int64_t)pc_net_bulk_most());
    struct piece piece = {fetching, fetching->ids.word[PC_WORD_RECEIVE], bytes};
    struct pc_bulk bulk = {.bytes = fetching->bytes + fetching->next,
                           .length = (size_t)bytes,
                           .done = on_piece_received,
                           .argument = pc_clone(&piece, sizeof piece)};
    if (!pc_net_receive_bulk(pc_peer(fetching->sender)->wire, &bulk, fetching->pieces > 0)) {
        free(bulk.argument);
        return false;
    }
    struct pc_fetch fetch = {{fetching->next, bytes}, bulk.tag};
    pc_post(fetching->sender, PC_PACKET_FETCH, fetching->ids, &fetch, sizeof fetch);
    fetching->next += bytes;
    fetching->pieces++;
    return true;
}

static void ask_for_pieces(struct fetching *fetching)
{
    while (fetching->next < fetching->end && fetching->pieces < PIECES_AT_ONCE &&
           ask_for_piece(fetching))
        continue;
    if (fetching->pieces)
        return;
    struct pc_range rest = {fetching->next, fetching->end - fetching->next};
    if (rest.bytes)
        pc_post(fetching->sender, PC_PACKET_PULL, fetching->ids, &rest, sizeof rest);
    free(fetching);
}

void pc_remote_fetch(const struct pc_receive *receive, int sender, uint32_t send, int64_t bytes)
{
    struct fetching fetching = {.sender = sender,
                                .ids = {{[PC_WORD_SEND] = send, [PC_WORD_RECEIVE] = receive->id}},
                                .bytes = pc_data_start(&receive->data),
                                .end = bytes};
    ask_for_pieces(pc_clone(&fetching, sizeof fetching));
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
    struct piece piece = {NULL, packet->label.word[PC_WORD_SEND], fetch->range.bytes};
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

void pc_remote_stop(void)
{
    pc_net_say_goodbye();
    pc_wait_until(is_settled, NULL);
    pc_net_leave();
}
