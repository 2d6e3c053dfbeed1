#include "message/receiver.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/settings.h"
#include "message/backlog.h"
#include "message/lifecycle.h"
#include "message/outbox.h"
#include "message/remote.h"
#include "message/stream.h"
#include "message/tracing.h"
#include "transport/shm/inlet.h"
#include "type/bulk.h"

/* Below this, the system call alone costs more than the pipeline. */
enum { SMALLEST_SINGLE_COPY = 8 * 1024 };

enum { MAY_OUTGROW_CACHES = 8 << 20, FRAGMENT_END = 4096 };

/* The receives of long messages, by id. */
static struct pc_handles accepted = PC_HANDLES(1U << 31, 5, 26);

static int64_t under_way;

int64_t pc_match_review_mask;

bool pc_receives_are_under_way(void)
{
    return under_way;
}

static void fail_truncated(struct pc_receive *receive, int64_t size)
{
    struct pc_status *status = &receive->request.status;
    status->bytes = pc_data_size(&receive->data);
    pc_describe_failure(
        "the message from rank %d with tag %d has %lld bytes, and the receive buffer "
        "holds %lld (count is %lld).",
        status->source, status->tag, (long long)size, (long long)status->bytes,
        (long long)receive->data.count);
    pc_request_fail(&receive->request, PC_ERR_TRUNCATE);
}

void pc_receive_review_match(struct pc_receive *receive, int64_t size)
{
    if (size > pc_data_size(&receive->data))
        fail_truncated(receive, size);
    if (pc_profile_is_on())
        pc_trace_match(receive);
}

/* `inlet` is where the bytes came from, if they came in a packet. */
static void account(struct pc_receive *receive, struct pc_peer *peer, int64_t bytes,
                    struct pc_inlet *inlet)
{
    receive->owed -= bytes;
    if (receive->owed > 0)
        return;
    if (receive->id)
        pc_handle_remove(&accepted, receive->id);
    else
        peer->filling_receive = NULL;
    if (receive->pace)
        pc_pace_end(receive->pace, receive->request.status.bytes, pc_nanoseconds());
    if (receive->times_stores)
        pc_pace_end(&peer->stores, receive->request.status.bytes, pc_nanoseconds());
    if (inlet)
        pc_inlet_pause(inlet);
    under_way--;
    pc_request_complete(&receive->request);
}

struct pc_receive *pc_receive_of_id(uint32_t id)
{
    return pc_handle_find(&accepted, id);
}

int pc_receive_sender(const struct pc_receive *receive)
{
    /* A message that came before its communicator had members could name any source. */
    const struct pc_group *group = pc_receive_comm(receive)->target;
    int source = receive->request.status.source;
    return source < group->size ? pc_group_process(group, source) : pc_self.rank;
}

void pc_receive_account(struct pc_receive *receive, int64_t bytes)
{
    account(receive, pc_peer(pc_receive_sender(receive)), bytes, NULL);
}

static void await_parts(struct pc_receive *receive, int64_t bytes, uint32_t id)
{
    receive->owed = bytes;
    receive->id = id;
    receive->pace = NULL;
    receive->stores = PC_THROUGH_CACHES;
    receive->times_stores = false;
    under_way++;
}

static void answer(const struct pc_heading *heading, uint32_t receive, enum pc_packet_kind kind,
                   struct pc_range range)
{
    struct pc_label ids = {{[PC_WORD_SEND] = heading->offer.send, [PC_WORD_RECEIVE] = receive}};
    ids.word[PC_WORD_TRIAL] = pc_pace_is_trying(pc_conversation_pace(pc_peer(heading->process)));
    pc_post(heading->process, kind, ids, &range, sizeof range);
}

/* The sender is then most likely copying a message of its own, or has no core. */
static bool copies_alone(void)
{
    return pc_sends_await_answers() || pc_self.crowded;
}

/* An end that cannot reach the other's memory leaves the work to the other, which can always reach
 * shared memory. */
static struct pc_share plan_share(const struct pc_receive *receive, struct pc_peer *peer,
                                  const struct pc_heading *heading)
{
    struct pc_share share = {.other = &peer->single_copy,
                             .sender = heading->process,
                             .claim = heading->offer.claim,
                             .here = pc_data_start(&receive->data),
                             .there = heading->offer.address,
                             .bytes = receive->owed};
    share.here_address = pc_single_copy_address(share.other, share.here, share.bytes);
    share.alone = copies_alone() && pc_single_copy_reaches(share.other, share.there);
    return share;
}

static bool may_copy_once(const struct pc_receive *receive, const struct pc_heading *heading)
{
    return heading->offer.address && receive->owed >= SMALLEST_SINGLE_COPY &&
           pc_data_is_run(&receive->data) &&
           pc_setting(PC_SETTING_SINGLE_COPY) != PC_SINGLE_COPY_OFF;
}

static enum pc_way choose_way(struct pc_receive *receive, struct pc_peer *peer,
                              const struct pc_share *share)
{
    bool is_plain = pc_address_is_shared(share->here_address) || pc_address_is_shared(share->there);
    if (!is_plain && !pc_single_copy_reaches(share->other, share->there))
        return PC_WAY_PIPELINE;
    if (pc_setting(PC_SETTING_SINGLE_COPY) == PC_SINGLE_COPY_ON)
        return PC_WAY_SINGLE_COPY;
    struct pc_pace *pace = &peer->paces[is_plain][share->alone];
    int way = pc_pace_untimed_way(pace, receive->owed);
    if (way >= 0)
        return way;
    receive->pace = pace;
    return pc_pace_begin(pace, receive->owed, pc_nanoseconds());
}

static void share_copy(struct pc_receive *receive, struct pc_peer *peer,
                       const struct pc_heading *heading, const struct pc_share *share)
{
    struct pc_range here = {(int64_t)share->here_address, share->bytes}, refused[2];
    if (!share->alone)
        answer(heading, receive->id, PC_PACKET_SHARE, here);
    if (!pc_single_copy_reaches(share->other, share->there))
        return;
    int64_t copied = pc_share_copy(share, refused);
    for (int i = 0; i < 2 && refused[i].bytes; i++)
        answer(heading, receive->id, PC_PACKET_PULL, refused[i]);
    if (copied) {
        answer(heading, receive->id, PC_PACKET_READ, (struct pc_range){.bytes = copied});
        pc_message_counters.single_copy_bytes += (uint64_t)copied;
        account(receive, peer, copied, NULL);
    }
}

/* A buffer that is in no cache is faster to write without fetching it first. */
static void pull(struct pc_receive *receive, struct pc_peer *peer, const struct pc_heading *heading)
{
    answer(heading, receive->id, PC_PACKET_PULL, (struct pc_range){0, receive->owed});
    receive->times_stores = receive->owed >= MAY_OUTGROW_CACHES && pc_data_is_run(&receive->data) &&
                            pc_can_copy_past_caches();
    if (receive->times_stores)
        receive->stores = (uint8_t)pc_pace_begin(&peer->stores, receive->owed, pc_nanoseconds());
}

static void fetch(struct pc_receive *receive, const struct pc_heading *heading, int64_t bytes)
{
    struct pc_peer *peer = pc_peer(heading->process);
    await_parts(receive, bytes, pc_handle_add(&accepted, receive));
    if (!receive->id)
        pc_die("%u long messages are being received, and there can be no more.", accepted.slots);
    if (peer->wire && pc_setting(PC_SETTING_SINGLE_COPY) != PC_SINGLE_COPY_OFF &&
        heading->offer.address && pc_data_is_run(&receive->data)) {
        pc_remote_fetch(receive, heading->process, heading->offer.send, bytes);
        return;
    }
    if (may_copy_once(receive, heading)) {
        struct pc_share share = plan_share(receive, peer, heading);
        if (choose_way(receive, peer, &share) == PC_WAY_SINGLE_COPY) {
            share_copy(receive, peer, heading, &share);
            return;
        }
    }
    pull(receive, peer, heading);
}

void pc_receive_deliver(struct pc_receive *receive, const struct pc_heading *heading,
                        const void *bytes, int64_t present)
{
    const struct pc_offer *offer = &heading->offer;
    pc_receive_match(receive, heading->envelope, heading->stamp, offer->size);
    pc_stream_write(&receive->data, 0, bytes, present);
    if (present < offer->size && offer->kind != PC_OFFER_LONG) {
        if (offer->kind == PC_OFFER_CONFIRMED)
            answer(heading, 0, PC_PACKET_READ, (struct pc_range){.bytes = offer->size});
        await_parts(receive, offer->size - present, 0);
        pc_peer(heading->process)->filling_receive = receive;
        return;
    }
    int64_t wanted = offer->kind == PC_OFFER_LONG ? receive->request.status.bytes : 0;
    if (offer->kind != PC_OFFER_EAGER && (!wanted || wanted < offer->size))
        answer(heading, 0, PC_PACKET_READ, (struct pc_range){.bytes = offer->size - wanted});
    if (wanted)
        fetch(receive, heading, wanted);
    else
        pc_request_complete(&receive->request);
}

/* The next fragment's slot comes over while the end of this one is copied. Any sooner, the sender
 * would not have written it yet. */
static void write_and_foresee(const struct pc_data *data, int64_t offset,
                              const struct pc_packet *packet)
{
    int64_t most = (int64_t)packet->length - FRAGMENT_END;
    pc_stream_write(data, offset, packet->payload, most);
    pc_packet_foresee_next(packet);
    pc_stream_write(data, offset + most, pc_offset(packet->payload, most), FRAGMENT_END);
}

static void take_fragment(struct pc_receive *receive, struct pc_peer *peer,
                          const struct pc_packet *packet)
{
    int64_t length = (int64_t)packet->length;
    int64_t offset = pc_fragment_offset(packet->label);
    if (receive->stores == PC_PAST_CACHES) {
        /* It is one run, and has pulled only what fits. */
        pc_copy_past_caches(pc_offset(pc_data_start(&receive->data), offset), packet->payload,
                            length);
        pc_finish_past_caches();
    } else if (length > FRAGMENT_END && length < receive->owed && pc_data_is_run(&receive->data)) {
        write_and_foresee(&receive->data, offset, packet);
    } else {
        pc_stream_write(&receive->data, offset, packet->payload, length);
    }
    account(receive, peer, length, packet->inlet);
}

void pc_receive_fill(struct pc_peer *peer, const struct pc_packet *packet)
{
    take_fragment(peer->filling_receive, peer, packet);
}

static struct pc_receive *addressed(const struct pc_packet *packet)
{
    return pc_receive_of_id(packet->label.word[PC_WORD_RECEIVE]);
}

static void on_pulled(const struct pc_packet *packet)
{
    pc_message_counters.pipelined_bytes += packet->length;
    take_fragment(addressed(packet), pc_peer(packet->process), packet);
}

static void on_written(const struct pc_packet *packet)
{
    int64_t bytes = ((const struct pc_range *)packet->payload)->bytes;
    pc_message_counters.single_copy_bytes += (uint64_t)bytes;
    account(addressed(packet), pc_peer(packet->process), bytes, packet->inlet);
}

void pc_receivers_start(void)
{
    if (pc_profile_is_on())
        pc_match_review_mask = -1;
    pc_transport_on(PC_PACKET_PULLED, on_pulled);
    pc_transport_on(PC_PACKET_WRITTEN, on_written);
}
