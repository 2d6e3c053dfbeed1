#include "message/inbox.h"

#include "base/spares.h"
#include "message/backlog.h"
#include "message/lifecycle.h"
#include "message/progress.h"
#include "message/remote.h"
#include "message/stream.h"
#include "transport/shm/inlet.h"
#include "type/bulk.h"

#include <assert.h>

enum { SPARE_CAPACITY = 128, CACHED_RECEIVES = 256, LOOKAHEAD = 4 /* packets */ };

static struct pc_spares spare_messages = {.size = sizeof(struct pc_message) + SPARE_CAPACITY};

/* Finding a packet's matcher takes a chain of loads, and it is nearly always the last one's. */
static struct {
    uint32_t context; /* 0 is no communicator's */
    struct pc_matcher *matcher;
} latest;

static int64_t footprint(const struct pc_message *message)
{
    return (int64_t)sizeof *message + message->capacity;
}

void pc_message_free(struct pc_message *message)
{
    if (message->present < message->capacity) {
        struct pc_peer *peer = pc_peer(message->heading.process);
        if (peer->filling_message == message)
            peer->filling_message = NULL;
    }
    pc_inlet_hold(message->inlet, -footprint(message));
    if (message->capacity <= SPARE_CAPACITY)
        pc_spare_give_back(&spare_messages, message);
    else
        free(message);
}

static struct pc_message *dequeue(struct pc_matcher *matcher, struct pc_arrived *arrived)
{
    pc_matcher_remove_arrived(matcher, arrived);
    pc_message_counters.unexpected_messages--;
    return PC_CONTAINER(arrived, struct pc_message, arrived);
}

/* No receive is posted: each holds the communicator. */
static void destroy_inbox(struct pc_attachment *attachment)
{
    static const struct pc_envelope any = {PC_ANY_SOURCE, PC_ANY_TAG};
    struct pc_inbox *inbox = (struct pc_inbox *)attachment;
    for (struct pc_matcher *each = inbox->matchers; each < inbox->matchers + PC_CHANNELS; each++) {
        for (struct pc_arrived *arrived; (arrived = pc_matcher_find_arrived(each, any));)
            pc_message_free(dequeue(each, arrived));
        pc_matcher_clear(each);
    }
    latest.context = 0;
    latest.matcher = NULL;
    free(inbox);
}

struct pc_inbox *pc_inbox_attach(struct pc_comm *comm)
{
    struct pc_inbox *inbox = pc_resize(NULL, 1, sizeof *inbox);
    inbox->attachment.destroy = destroy_inbox;
    for (int channel = 0; channel < PC_CHANNELS; channel++)
        pc_matcher_init(&inbox->matchers[channel]);
    comm->attached[PC_SLOT_MATCHERS] = &inbox->attachment;
    return inbox;
}

/* NULL if the packet's communicator has been freed. */
PC_INLINE struct pc_matcher *matcher_for(const struct pc_packet *packet)
{
    uint32_t context = packet->label.word[PC_WORD_CONTEXT];
    if (pc_likely(context == latest.context))
        return latest.matcher;
    struct pc_comm *comm = pc_comm_of_context(context);
    if (pc_unlikely(!comm))
        return NULL;
    latest.matcher = pc_matcher_of(comm, context % PC_CHANNELS);
    latest.context = context;
    return latest.matcher;
}

static struct pc_envelope envelope_in(const struct pc_label *label)
{
    static_assert(PC_WORD_TAG == PC_WORD_SOURCE + 1, "an envelope is read in one piece");
    struct pc_envelope envelope;
    memcpy(&envelope, &label->word[PC_WORD_SOURCE], sizeof envelope);
    return envelope;
}

static struct pc_envelope envelope_of(const struct pc_packet *packet)
{
    return envelope_in(&packet->label);
}

static struct pc_heading heading_of(const struct pc_packet *packet, struct pc_offer offer)
{
    return (struct pc_heading){envelope_of(packet), packet->label.word[PC_WORD_STAMP],
                               packet->process, offer};
}

PC_INLINE void unpost(struct pc_matcher *matcher, struct pc_receive *receive)
{
    pc_matcher_remove_posted(matcher, &receive->posted);
    receive->matcher = NULL;
    pc_message_counters.posted_receives--;
}

void pc_inbox_withdraw(struct pc_receive *receive)
{
    unpost(receive->matcher, receive);
}

PC_INLINE void keep(struct pc_matcher *matcher, const struct pc_packet *packet,
                    struct pc_offer offer, const void *bytes, int64_t present)
{
    int64_t capacity = offer.kind == PC_OFFER_LONG ? 0 : offer.size;
    struct pc_message *message = capacity <= SPARE_CAPACITY
                                     ? pc_spare_take(&spare_messages)
                                     : pc_resize(NULL, 1, sizeof *message + (size_t)capacity);
    message->heading.envelope = envelope_of(packet);
    message->heading.stamp = packet->label.word[PC_WORD_STAMP];
    message->heading.process = packet->process;
    message->heading.offer = offer;
    message->arrived.envelope = envelope_of(packet);
    message->inlet = packet->inlet;
    message->capacity = capacity;
    message->present = present;
    pc_copy(message->bytes, bytes, (size_t)present);
    if (present < capacity)
        pc_peer(packet->process)->filling_message = message;
    pc_inlet_hold(packet->inlet, footprint(message));
    pc_matcher_add_arrived(matcher, &message->arrived);
    pc_message_counters.unexpected_messages++;
}

PC_NOINLINE static void keep_short(struct pc_matcher *matcher, const struct pc_packet *packet)
{
    int64_t size = (int64_t)packet->length;
    keep(matcher, packet, (struct pc_offer){.size = size}, packet->payload, size);
}

static const struct pc_list *bucket_for(const struct pc_matcher *matcher,
                                        const struct pc_ring_slot *slot)
{
    return pc_index_bucket(&matcher->posted_index, pc_envelope_bits(envelope_in(&slot->label)));
}

/* Many posted receives do not fit the cache. So this fetches the bucket of a later packet, and
 * the receive of a nearer one, whose bucket it fetched before. */
PC_INLINE void look_ahead(const struct pc_matcher *matcher, const struct pc_ring_slot *slot)
{
    __builtin_prefetch(bucket_for(matcher, slot + 2L * LOOKAHEAD));
    const char *receive = pc_offset(bucket_for(matcher, slot + LOOKAHEAD)->next,
                                    -(int64_t)offsetof(struct pc_receive, posted));
#pragma GCC unroll 3
    for (size_t at = 0; at < sizeof(struct pc_receive); at += PC_CACHE_LINE)
        __builtin_prefetch(pc_offset(receive, (int64_t)at));
}

PC_INLINE void complete_short(struct pc_matcher *matcher, struct pc_receive *receive,
                              const struct pc_label *label, const void *payload, size_t length)
{
    unpost(matcher, receive);
    int64_t fitting =
        pc_receive_match(receive, envelope_in(label), label->word[PC_WORD_STAMP], (int64_t)length);
    pc_stream_write_within(&receive->data, 0, payload, fitting);
    pc_request_complete(&receive->request);
}

/* Goes on with the messages after this one, while their nonblocking receives are posted. A receive
 * may take its communicator with it, which clears `latest`. */
PC_NOINLINE static void complete_followers(const struct pc_packet *packet)
{
    struct pc_followers followers = pc_packet_followers(packet);
    for (const struct pc_ring_slot *slot; (slot = pc_follower(&followers, PC_PACKET_SHORT)) &&
                                          slot->label.word[PC_WORD_CONTEXT] == latest.context;
         pc_follower_pass(&followers)) {
        struct pc_matcher *matcher = latest.matcher;
        if (matcher->posted_index.count > CACHED_RECEIVES)
            look_ahead(matcher, slot);
        struct pc_posted *posted = pc_matcher_find_posted(matcher, envelope_in(&slot->label));
        if (!posted)
            break;
        struct pc_receive *receive = PC_CONTAINER(posted, struct pc_receive, posted);
        if (receive->blocking)
            break;
        pc_message_counters.short_bytes += slot->length;
        complete_short(matcher, receive, &slot->label, slot->payload, slot->length);
    }
    pc_followers_end(packet, followers);
}

static void on_short(const struct pc_packet *packet)
{
    struct pc_matcher *matcher = matcher_for(packet);
    if (pc_unlikely(!matcher))
        return;
    pc_message_counters.short_bytes += packet->length;
    struct pc_posted *posted = pc_matcher_find_posted(matcher, envelope_of(packet));
    if (!posted) {
        keep_short(matcher, packet);
        return;
    }
    struct pc_receive *receive = PC_CONTAINER(posted, struct pc_receive, posted);
    bool ends_a_wait = receive->blocking;
    complete_short(matcher, receive, &packet->label, packet->payload, packet->length);
    if (!ends_a_wait && pc_message_counters.posted_receives)
        complete_followers(packet);
    /* A sender that is a step ahead would otherwise have its next message copied aside. */
    if (ends_a_wait || !pc_message_counters.posted_receives)
        pc_inlet_pause(packet->inlet);
}

static void on_offer(const struct pc_packet *packet)
{
    struct pc_matcher *matcher = matcher_for(packet);
    if (!matcher)
        return;
    const struct pc_offer *offer = packet->payload;
    int64_t enclosed = (int64_t)(packet->length - sizeof *offer);
    pc_message_counters.short_bytes += (uint64_t)enclosed;
    struct pc_posted *posted = pc_matcher_find_posted(matcher, envelope_of(packet));
    if (!posted) {
        keep(matcher, packet, *offer, offer + 1, enclosed);
    } else if (pc_offer_stands(packet->process, offer->claim, true)) {
        struct pc_receive *receive = PC_CONTAINER(posted, struct pc_receive, posted);
        struct pc_heading heading = heading_of(packet, *offer);
        unpost(matcher, receive);
        pc_receive_deliver(receive, &heading, offer + 1, enclosed);
    }
}

static void on_pushed(const struct pc_packet *packet)
{
    struct pc_peer *peer = pc_peer(packet->process);
    struct pc_message *message = peer->filling_message;
    pc_message_counters.eager_bytes += packet->length;
    if (peer->filling_receive) {
        pc_receive_fill(peer, packet);
    } else if (message) {
        pc_copy_bulk(message->bytes + message->present, packet->payload, (int64_t)packet->length);
        message->present += (int64_t)packet->length;
        if (message->present == message->capacity)
            peer->filling_message = NULL;
    }
}

PC_INLINE struct pc_message *find(struct pc_matcher *matcher, struct pc_envelope wanted, bool take)
{
    for (struct pc_arrived *arrived; (arrived = pc_matcher_find_arrived(matcher, wanted));) {
        struct pc_message *message = PC_CONTAINER(arrived, struct pc_message, arrived);
        int sender = message->heading.process;
        struct pc_claim claim = message->heading.offer.claim;
        if (!claim.ticket || pc_offer_stands(sender, claim, take))
            return take ? dequeue(matcher, arrived) : message;
        pc_message_free(dequeue(matcher, arrived));
    }
    return NULL;
}

struct pc_message *pc_inbox_find(const struct pc_route *route, bool take)
{
    struct pc_envelope wanted = {route->rank, route->tag};
    return find(pc_matcher_of(route->comm, route->channel), wanted, take);
}

void pc_message_deliver(struct pc_message *message, struct pc_receive *receive)
{
    if (message->present < message->capacity)
        pc_peer(message->heading.process)->filling_message = NULL;
    pc_receive_deliver(receive, &message->heading, message->bytes, message->present);
}

PC_INLINE bool hand_over(struct pc_envelope envelope, const void *bytes, int64_t size,
                         const struct pc_simple_receive *receive)
{
    if (!pc_matches(receive->wanted, envelope) || size > pc_data_size(receive->data))
        return false;
    pc_stream_write_within(receive->data, 0, bytes, size);
    if (receive->status)
        *receive->status = (struct pc_status){
            .source = envelope.source, .tag = envelope.tag, .bytes = size, .filled = true};
    return true;
}

PC_NOINLINE static bool take_oldest(struct pc_matcher *matcher,
                                    const struct pc_simple_receive *receive)
{
    struct pc_message *message =
        PC_CONTAINER(matcher->arrived.next, struct pc_message, arrived.order);
    const struct pc_offer *offer = &message->heading.offer;
    if (offer->kind != PC_OFFER_EAGER || message->present < offer->size ||
        !hand_over(message->arrived.envelope, message->bytes, offer->size, receive))
        return false;
    pc_message_free(dequeue(matcher, &message->arrived));
    return true;
}

bool pc_inbox_take_simply(struct pc_comm *comm, const struct pc_simple_receive *receive)
{
    struct pc_matcher *matcher = pc_matcher_of(comm, PC_CHANNEL_USER);
    if (!pc_list_is_empty(&matcher->arrived))
        return take_oldest(matcher, receive);
    /* A long message needs a request, which is best made while it is still on its way. */
    if (pc_data_size(receive->data) > PC_SHORT_MOST)
        return false;
    const struct pc_ring_slot *slot = pc_peek_if_idle();
    if (!slot || slot->kind != PC_PACKET_SHORT ||
        slot->label.word[PC_WORD_CONTEXT] != comm->context + PC_CHANNEL_USER)
        return false;
    struct pc_envelope envelope = envelope_in(&slot->label);
    size_t length = slot->length;
    const void *bytes = slot->chunk ? pc_transport_peek_chunk() : pc_slot_payload(slot, length);
    if (pc_matcher_find_posted(matcher, envelope) ||
        !hand_over(envelope, bytes, (int64_t)length, receive))
        return false;
    pc_message_counters.short_bytes += length;
    pc_transport_skip();
    return true;
}

bool pc_inbox_take(struct pc_matcher *matcher, struct pc_receive *receive)
{
    struct pc_message *message = find(matcher, receive->wanted, true);
    if (!message)
        return false;
    pc_message_deliver(message, receive);
    pc_message_free(message);
    return true;
}

static void visit_inbox(struct pc_comm *comm, pc_unmatched_visitor *visit, void *argument)
{
    struct pc_matcher *matcher = pc_matcher_of(comm, PC_CHANNEL_USER);
    struct pc_posted **posted = pc_matcher_list_posted(matcher);
    for (struct pc_posted **each = posted; *each; each++) {
        const struct pc_receive *receive = PC_CONTAINER(*each, struct pc_receive, posted);
        struct pc_route route = pc_receive_route(receive);
        visit(argument, &route, &receive->request, false);
    }
    free(posted);
    for (struct pc_list *node = matcher->arrived.next; node != &matcher->arrived;
         node = node->next) {
        const struct pc_heading *heading =
            &PC_CONTAINER(node, struct pc_message, arrived.order)->heading;
        struct pc_route route =
            pc_user_route(comm, heading->envelope.source, heading->envelope.tag);
        route.stamp = heading->stamp;
        if (pc_offer_stands(heading->process, heading->offer.claim, false))
            visit(argument, &route, NULL, false);
    }
}

void pc_inboxes_visit(pc_unmatched_visitor *visit, void *argument)
{
    for (uint32_t index = 0; index < pc_contexts.slots; index++) {
        struct pc_comm *comm = pc_handle_slot(&pc_contexts, index)->item;
        if (comm && comm->attached[PC_SLOT_MATCHERS])
            visit_inbox(comm, visit, argument);
    }
}

void pc_inboxes_start(void)
{
    pc_transport_on(PC_PACKET_SHORT, on_short);
    pc_transport_on(PC_PACKET_OFFER, on_offer);
    pc_transport_on(PC_PACKET_PUSHED, on_pushed);
}
