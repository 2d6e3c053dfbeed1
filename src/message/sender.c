#include "message/sender.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/lane.h"
#include "base/settings.h"
#include "base/spares.h"
#include "message/outbox.h"
#include "message/remote.h"
#include "message/tracing.h"

#include <assert.h>

/* A buffered message this long still fits the chunks of one link, and so skips the buffer. */
enum { BUFFERED_EAGER_LIMIT = PC_LINK_CHUNKS * PC_CHUNK_BYTES / 2 };

/* A range that the receiver has pulled. */
struct pull {
    struct pc_outgoing outgoing;
    struct pc_send *send;
    int64_t bytes;
};

int64_t pc_short_send_limit = PC_SHORT_MOST;

static struct pc_spares spare_sends = {.size = sizeof(struct pc_send)};
static struct pc_spares spare_pulls = {.size = sizeof(struct pull)};

/* The sends that wait for an answer, by id. */
static struct pc_handles offered = PC_HANDLES(1U << 31, 5, 26);
static int64_t offered_count;

struct pc_send *pc_send_new(const struct pc_request_class *class, const struct pc_route *route,
                            const struct pc_data *data, enum pc_send_mode mode)
{
    struct pc_send *send = pc_spare_take(&spare_sends);
    pc_request_init(&send->request, class, &route->comm->entity);
    send->route = *route;
    send->data = *data;
    send->mode = mode;
    pc_hold(data->type);
    return send;
}

void pc_send_destroy(struct pc_request *request)
{
    struct pc_send *send = (struct pc_send *)request;
    pc_release(send->data.type);
    pc_spare_give_back(&spare_sends, send);
}

bool pc_sends_await_answers(void)
{
    return offered_count;
}

static void finish(struct pc_send *send)
{
    if (send->offer.send) {
        offered_count--;
        pc_handle_remove(&offered, send->offer.send);
        if (!send->peer->wire)
            pc_claim_close(send->offer.claim);
    }
    if (pc_unlikely(pc_lane.observed))
        pc_trace_send_end(send);
    pc_request_complete(&send->request);
}

void pc_send_account(struct pc_send *send, int64_t bytes)
{
    send->owed -= bytes;
    if (send->owed == 0)
        finish(send);
}

static void on_short_sent(struct pc_outgoing *head)
{
    finish(PC_CONTAINER(head, struct pc_send, head));
}

static void on_body_sent(struct pc_outgoing *body)
{
    pc_send_account(PC_CONTAINER(body, struct pc_send, body), body->end);
}

static void post_short(struct pc_send *send)
{
    send->head = (struct pc_outgoing){.kind = PC_PACKET_SHORT,
                                      .label = pc_envelope_label(&send->route),
                                      .data = &send->data,
                                      .end = send->owed,
                                      .sent = on_short_sent};
    pc_backlog_add(send->peer, &send->head);
}

static void post_offer(struct pc_send *send, enum pc_offer_kind kind, int64_t enclosed)
{
    static_assert(offsetof(struct pc_send, enclosed) ==
                      offsetof(struct pc_send, offer) + sizeof send->offer,
                  "the offer and what it encloses are sent as one run");
    send->offer.kind = kind;
    send->offer_data = pc_bytes(&send->offer, (int64_t)sizeof send->offer + enclosed);
    send->head = (struct pc_outgoing){.kind = PC_PACKET_OFFER,
                                      .ticket = send->offer.claim.ticket,
                                      .label = pc_envelope_label(&send->route),
                                      .data = &send->offer_data,
                                      .end = send->offer_data.count};
    pc_backlog_add(send->peer, &send->head);
}

static void post_eagerly(struct pc_send *send, enum pc_offer_kind kind)
{
    post_offer(send, kind, 0);
    send->body = (struct pc_outgoing){.kind = PC_PACKET_PUSHED,
                                      .data = &send->data,
                                      .end = send->offer.size,
                                      .fragment_bytes = pc_fragment_bytes(send->offer.size),
                                      .sent = on_body_sent};
    pc_backlog_add(send->peer, &send->body);
}

static void await_answer(struct pc_send *send)
{
    send->offer.send = pc_handle_add(&offered, send);
    if (!send->offer.send)
        pc_die("%u long or synchronous sends are waiting, and there can be no more.",
               offered.slots);
    send->answered = 0;
    offered_count++;
}

static void post_enclosed(struct pc_send *send)
{
    pc_stream_read(&send->data, 0, send->enclosed, send->owed);
    post_offer(send, PC_OFFER_ENCLOSED, send->owed);
}

static void post_for_confirmation(struct pc_send *send)
{
    await_answer(send);
    if (send->owed <= PC_ENCLOSED_MOST) {
        post_enclosed(send);
        return;
    }
    send->owed *= 2; /* each byte counts once when it is sent, and once in the answer */
    post_eagerly(send, PC_OFFER_CONFIRMED);
}

static void offer_and_await_answer(struct pc_send *send)
{
    await_answer(send);
    send->offer.claim = send->peer->wire ? pc_remote_claim() : pc_claim_open();
    if (send->owed <= PC_ENCLOSED_MOST) {
        post_enclosed(send);
        return;
    }
    if (send->mode != PC_SEND_BUFFERED && send->offer.claim.ticket && pc_data_is_run(&send->data))
        send->offer.address = send->peer->wire
                                  ? 1
                                  : pc_single_copy_address(&send->peer->single_copy,
                                                           pc_data_start(&send->data), send->owed);
    post_offer(send, PC_OFFER_LONG, 0);
}

static int64_t eager_limit(enum pc_send_mode mode)
{
    int64_t limit = pc_setting(PC_SETTING_EAGER_LIMIT);
    return mode == PC_SEND_BUFFERED ? pc_max(limit, BUFFERED_EAGER_LIMIT) : limit;
}

void pc_send_begin(struct pc_send *send)
{
    const struct pc_route *route = &send->route;
    if (route->rank == PC_PROC_NULL) {
        pc_request_complete(&send->request);
        return;
    }
    if (pc_unlikely(pc_lane.observed))
        pc_trace_send(send);
    send->peer = pc_linked_peer(pc_group_process(route->comm->target, route->rank));
    send->owed = pc_data_size(&send->data);
    send->offer = (struct pc_offer){.size = send->owed};
    pc_list_init(&send->body.node);
    if (send->mode == PC_SEND_SYNCHRONOUS || send->owed > eager_limit(send->mode))
        offer_and_await_answer(send);
    else if (send->mode == PC_SEND_CONFIRMED)
        post_for_confirmation(send);
    else if (send->owed > pc_peer_packet_most(send->peer))
        post_eagerly(send, PC_OFFER_EAGER);
    else
        post_short(send);
}

int64_t pc_send_progress(const struct pc_send *send)
{
    return pc_outgoing_is_waiting(&send->body) ? send->body.offset : 0;
}

struct pc_send *pc_send_start(const struct pc_route *route, const struct pc_data *data,
                              enum pc_send_mode mode)
{
    static const struct pc_request_class class = {.cancel = pc_send_cancel,
                                                  .destroy = pc_send_destroy};
    struct pc_send *send = pc_send_new(&class, route, data, mode);
    pc_request_activate(&send->request);
    pc_send_begin(send);
    return send;
}

void pc_send_end_cancelled(struct pc_send *send)
{
    send->request.status.cancelled = true;
    finish(send);
}

int pc_send_cancel(struct pc_request *request)
{
    struct pc_send *send = (struct pc_send *)request;
    if (request->state != PC_REQUEST_ACTIVE)
        return 0;
    if (pc_outgoing_is_waiting(&send->head)) {
        pc_backlog_remove(&send->head);
        if (pc_outgoing_is_waiting(&send->body))
            pc_backlog_remove(&send->body);
    } else if (pc_outgoing_is_waiting(&send->body) && send->offer.kind == PC_OFFER_EAGER) {
        /* It is too late to cancel, but the wait that follows must not depend on the receiver. */
        pc_backlog_replace_by_copy(&send->body);
        finish(send);
        return 0;
    } else if (send->peer->wire) {
        pc_remote_withdraw(send);
        return 0;
    } else if (!pc_claim_withdraw(send->offer.claim)) {
        return 0;
    }
    pc_send_end_cancelled(send);
    return 0;
}

static void on_pull_sent(struct pc_outgoing *outgoing)
{
    struct pull *pull = PC_CONTAINER(outgoing, struct pull, outgoing);
    pc_send_account(pull->send, pull->bytes);
    pc_spare_give_back(&spare_pulls, pull);
}

static void pipeline(struct pc_send *send, struct pc_label ids, struct pc_range range)
{
    struct pull *pull = pc_spare_take(&spare_pulls);
    *pull = (struct pull){.outgoing = {.kind = PC_PACKET_PULLED,
                                       .label = ids,
                                       .data = &send->data,
                                       .offset = range.start,
                                       .end = range.start + range.bytes,
                                       .fragment_bytes = pc_fragment_bytes(range.bytes),
                                       .sent = on_pull_sent},
                          .send = send,
                          .bytes = range.bytes};
    pc_backlog_add(send->peer, &pull->outgoing);
}

struct pc_send *pc_send_of_id(uint32_t id)
{
    return pc_handle_find(&offered, id);
}

/* An answer always finds its send, which cannot finish or be cancelled without it. */
static struct pc_send *answered(const struct pc_packet *packet)
{
    return pc_send_of_id(packet->label.word[PC_WORD_SEND]);
}

static void join_trial(const struct pc_send *send, const struct pc_packet *packet, enum pc_way way)
{
    if (packet->label.word[PC_WORD_TRIAL])
        pc_pace_join_trial(pc_conversation_pace(send->peer), send->offer.size, way,
                           pc_nanoseconds());
}

static void on_pull(const struct pc_packet *packet)
{
    struct pc_send *send = answered(packet);
    join_trial(send, packet, PC_WAY_PIPELINE);
    pipeline(send, packet->label, *(const struct pc_range *)packet->payload);
}

static void on_read(const struct pc_packet *packet)
{
    pc_send_account(answered(packet), ((const struct pc_range *)packet->payload)->bytes);
}

static void on_share(const struct pc_packet *packet)
{
    struct pc_send *send = answered(packet);
    const struct pc_range *there = packet->payload;
    join_trial(send, packet, PC_WAY_SINGLE_COPY);
    if (!pc_single_copy_reaches(&send->peer->single_copy, (uint64_t)there->start))
        return;
    struct pc_share share = {.other = &send->peer->single_copy,
                             .sender = pc_self.rank,
                             .claim = send->offer.claim,
                             .writes = true,
                             .here = pc_data_start(&send->data),
                             .here_address = send->offer.address,
                             .there = (uint64_t)there->start,
                             .bytes = there->bytes};
    struct pc_range refused[2], written = {.bytes = pc_share_copy(&share, refused)};
    if (written.bytes) {
        pc_post(packet->process, PC_PACKET_WRITTEN, packet->label, &written, sizeof written);
        pc_send_account(send, written.bytes);
    }
    for (int i = 0; i < 2 && refused[i].bytes; i++)
        pipeline(send, packet->label, refused[i]);
}

void pc_sends_visit(pc_unmatched_visitor *visit, void *argument)
{
    for (uint32_t index = 0; index < offered.slots; index++) {
        const struct pc_send *send = pc_handle_slot(&offered, index)->item;
        if (send)
            visit(argument, &send->route, &send->request, true);
    }
}

void pc_senders_start(void)
{
    if (pc_profile_is_on())
        pc_short_send_limit = -1;
    pc_transport_on(PC_PACKET_PULL, on_pull);
    pc_transport_on(PC_PACKET_READ, on_read);
    pc_transport_on(PC_PACKET_SHARE, on_share);
}
