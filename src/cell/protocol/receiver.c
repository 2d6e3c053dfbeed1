/* The receiving end of a message: matching, early arrivals, and pulling. */
#include "cell/protocol/message.h"

enum { STREAM_WINDOW = 4 * PC_MOC_PAYLOAD };

PC_NOINLINE void pc_moc_repay(struct pc_moc_rank *me, int source)
{
    struct pc_moc_draft draft;
    if (!pc_moc_draft(me, PC_MOC_CREDIT, source, 0, 0, &draft)) {
        me->in_debt = true;
        return;
    }
    draft.packet->terms.size = me->peers[source].owed;
    me->peers[source].owed = 0;
    pc_moc_commit(me, &draft);
}

/* A receive that has all it wants pulls nothing, which ends the send. */
bool pc_moc_pull(struct pc_moc_rank *me, struct pc_moc_request *request)
{
    struct pc_moc_draft draft;
    if (!pc_moc_draft(me, PC_MOC_PULL, request->peer, request->partner, 0, &draft))
        return false;
    request->granted = pc_min(request->size, request->done + STREAM_WINDOW);
    draft.packet->terms.size = request->done == request->size ? 0 : request->size;
    draft.packet->terms.limit = request->granted;
    draft.packet->terms.reply = request->index;
    pc_moc_commit(me, &draft);
    return true;
}

void pc_moc_on_data(struct pc_moc_rank *me, const struct pc_moc_packet *packet, const char *payload)
{
    struct pc_moc_request *request = pc_moc_named_request(me, packet, PC_MOC_PULLING);
    int length = packet->length;
    if (request->mode != PC_MOC_RECEIVE || length > request->granted - request->done)
        pc_moc_refuse(me, packet);
    pc_moc_copy(pc_offset(request->buffer, request->done), payload, length);
    request->done += length;
    if (request->done == request->size)
        pc_moc_complete(me, request);
    else if (request->stage == PC_MOC_WAITING && request->granted < request->size &&
             request->granted - request->done <= STREAM_WINDOW / 2)
        pc_moc_enqueue(me, request, PC_MOC_PULLING);
}

PC_NOINLINE static void deliver(struct pc_moc_rank *me, struct pc_moc_request *request,
                                const struct pc_moc_packet *packet, const void *payload, int mid)
{
    bool eager = packet->kind == PC_MOC_EAGER;
    const void *bytes = eager ? payload : packet->terms.address;
    request->peer = packet->source;
    request->tag = packet->tag;
    request->mid = mid;
    request->offered = eager ? packet->length : packet->terms.size;
    request->size = pc_min(request->size, request->offered);
    if (bytes) {
        pc_moc_copy(request->buffer, bytes, request->size);
        request->done = request->size;
    }
    if (eager) {
        pc_moc_free_credit(me, request->peer, (int)request->offered);
        pc_moc_complete(me, request);
    } else {
        request->partner = (uint16_t)packet->terms.reply;
        pc_moc_enqueue(me, request, PC_MOC_PULLING);
    }
}

/* True unless some sender has gone beyond its credit. The arrivals end the annex. */
static bool has_room_for(const struct pc_moc_rank *me, int length)
{
    bool has_arrival = !pc_list_is_empty(&me->free_arrivals) ||
                       (char *)(me->fresh_arrivals + 1) <= me->scratch + me->world.annex_size;
    return has_arrival && (length <= PC_MOC_INLINE || pc_arena_room(&me->held) >= length);
}

/* Credit bounds the eager messages. Nothing bounds the offers but their senders' requests. */
static void hold(struct pc_moc_rank *me, const struct pc_moc_packet *packet, const char *payload)
{
    if (packet->kind == PC_MOC_OFFER && ++me->offers_held > pc_moc_offers_most(&me->world))
        pc_moc_die(me, pc_moc_fail(me, MOC_ERR_OTHER,
                                   "the queue of messages that wait for a receive is full: it "
                                   "holds %, and rank % has sent another, with tag %. Post the "
                                   "receives sooner, or have fewer sends pending.",
                                   pc_moc_offers_most(&me->world), packet->source, packet->tag));
    if (!has_room_for(me, packet->length))
        pc_moc_refuse(me, packet);
    struct pc_list *spare = pc_list_pop(&me->free_arrivals);
    struct pc_moc_arrival *arrival =
        spare ? PC_CONTAINER(spare, struct pc_moc_arrival, in_order) : me->fresh_arrivals++;
    arrival->packet = *packet;
    arrival->mid = pc_moc_next_mid(me);
    arrival->payload = NULL;
    int length = arrival->packet.length;
    if (length > PC_MOC_INLINE) {
        pc_arena_take(&me->held, length, &arrival->payload);
        pc_moc_copy(arrival->payload, payload, length);
    }
    pc_list_append(&me->arrivals, &arrival->in_order);
    pc_list_append(&me->bins[arrival->packet.source % PC_MOC_BINS], &arrival->in_bin);
}

static void release(struct pc_moc_rank *me, struct pc_moc_arrival *arrival)
{
    me->offers_held -= arrival->packet.kind == PC_MOC_OFFER;
    if (arrival->payload)
        pc_arena_give_back(&me->held, arrival->payload);
    pc_list_remove(&arrival->in_bin);
    pc_list_remove(&arrival->in_order);
    pc_list_append(me->free_arrivals.next, &arrival->in_order);
}

void pc_moc_on_message(struct pc_moc_rank *me, const struct pc_moc_packet *packet,
                       const char *payload)
{
    for (struct pc_list *node = me->posted.next; node != &me->posted; node = node->next) {
        struct pc_moc_request *request = (struct pc_moc_request *)node;
        if (pc_moc_matches(packet, request->peer, request->tag)) {
            pc_list_remove(node);
            deliver(me, request, packet, payload, pc_moc_next_mid(me));
            return;
        }
    }
    hold(me, packet, payload);
}

struct pc_moc_arrival *pc_moc_find_arrival(struct pc_moc_rank *me, int source, int tag)
{
    bool any = source == MOC_ANY_SOURCE;
    struct pc_list *list = any ? &me->arrivals : &me->bins[source % PC_MOC_BINS];
    for (struct pc_list *node = list->next; node != list; node = node->next) {
        struct pc_moc_arrival *arrival = any ? PC_CONTAINER(node, struct pc_moc_arrival, in_order)
                                             : PC_CONTAINER(node, struct pc_moc_arrival, in_bin);
        if (pc_moc_matches(&arrival->packet, source, tag))
            return arrival;
    }
    return NULL;
}

PC_NOINLINE struct pc_moc_request *pc_moc_start_receive(struct pc_moc_rank *me,
                                                        struct pc_moc_message message)
{
    struct pc_moc_request *request = pc_moc_request_new(me, message, PC_MOC_RECEIVE);
    if (message.peer == MOC_PROC_NULL) {
        request->size = 0;
        request->tag = MOC_ANY_TAG;
        pc_moc_complete(me, request);
        return request;
    }
    struct pc_moc_arrival *arrival = pc_moc_find_arrival(me, message.peer, message.tag);
    if (!arrival) {
        request->stage = PC_MOC_POSTED;
        pc_list_append(&me->posted, &request->node);
        return request;
    }
    deliver(me, request, &arrival->packet,
            arrival->payload ? arrival->payload : arrival->packet.bytes, arrival->mid);
    release(me, arrival);
    if (request->stage == PC_MOC_PULLING)
        pc_moc_flush(me);
    return request;
}
