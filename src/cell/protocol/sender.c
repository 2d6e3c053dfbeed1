/* The sending end of a message, and the list of requests that have a packet to write. */
#include "cell/protocol/message.h"

/* Each step returns false if the inbox is full. Otherwise its request leaves the outgoing list. */
static void step_done(struct pc_moc_rank *me, struct pc_moc_request *request, bool complete)
{
    pc_list_remove(&request->node);
    request->stage = PC_MOC_WAITING;
    if (complete)
        pc_moc_complete(me, request);
}

/* An arena may move a buffered message while the receiver reads it. */
static bool may_be_read_in_place(const struct pc_moc_rank *me, const struct pc_moc_request *request)
{
    return me->place && !request->far && request->mode != PC_MOC_BUFFERED &&
           pc_moc_is_in_main_memory(request->buffer);
}

static bool announce(struct pc_moc_rank *me, struct pc_moc_request *request)
{
    bool eager =
        request->mode != PC_MOC_SYNCHRONOUS && pc_moc_has_credit(me, request->peer, request->size);
    struct pc_moc_draft draft;
    if (eager) {
        if (!pc_moc_put_eager(me, request->buffer, (int)request->size, request->peer, request->tag))
            return false;
    } else {
        if (!pc_moc_draft(me, PC_MOC_OFFER, request->peer, request->tag, 0, &draft))
            return false;
        draft.packet->terms.size = request->size;
        draft.packet->terms.address = may_be_read_in_place(me, request) ? request->buffer : NULL;
        draft.packet->terms.reply = request->index;
        pc_moc_commit(me, &draft);
    }
    step_done(me, request, eager);
    return true;
}

static bool stream(struct pc_moc_rank *me, struct pc_moc_request *request)
{
    while (request->done < request->granted) {
        int length = (int)pc_min(request->granted - request->done, PC_MOC_PAYLOAD);
        struct pc_moc_draft draft;
        if (!pc_moc_draft(me, PC_MOC_DATA, request->peer, request->partner, length, &draft))
            return false;
        pc_moc_copy(draft.payload, pc_offset(request->buffer, request->done), length);
        pc_moc_commit(me, &draft);
        request->done += length;
    }
    step_done(me, request, request->done == request->size);
    return true;
}

static bool pull(struct pc_moc_rank *me, struct pc_moc_request *request)
{
    if (!pc_moc_pull(me, request))
        return false;
    step_done(me, request, request->done == request->size);
    return true;
}

static void repay_all(struct pc_moc_rank *me)
{
    me->in_debt = false;
    for (int source = 0; source < me->world.size; source++)
        if (me->peers[source].owed >= me->world.credit / 2)
            pc_moc_repay(me, source);
}

PC_NOINLINE bool pc_moc_flush(struct pc_moc_rank *me)
{
    unsigned sent_before = me->sent;
    uint64_t full = 0; /* by place: nothing may overtake what an inbox has refused */
    for (struct pc_list *node = me->outgoing.next, *next; node != &me->outgoing; node = next) {
        struct pc_moc_request *request = (struct pc_moc_request *)node;
        uint64_t bit = (uint64_t)1 << pc_moc_place_of(&me->world, request->peer) % 64;
        next = node->next;
        if (!(full & bit) && !(request->stage == PC_MOC_UNSENT      ? announce(me, request)
                               : request->stage == PC_MOC_STREAMING ? stream(me, request)
                                                                    : pull(me, request)))
            full |= bit;
    }
    if (me->in_debt)
        repay_all(me);
    return me->sent != sent_before;
}

PC_NOINLINE struct pc_moc_request *
pc_moc_start_send(struct pc_moc_rank *me, struct pc_moc_message message, enum pc_moc_mode mode)
{
    /* Credit may be waiting in an inbox. */
    if (message.peer >= 0 && message.size <= me->world.eager_limit &&
        !pc_moc_has_credit(me, message.peer, message.size))
        pc_moc_advance(me, true);
    struct pc_moc_request *request = pc_moc_request_new(me, message, mode);
    if (mode == PC_MOC_BUFFERED) {
        pc_arena_take(&me->attached, message.size, &request->buffer);
        pc_moc_copy(request->buffer, message.buffer, message.size);
        me->buffered_sends++;
    }
    if (message.peer == MOC_PROC_NULL) {
        pc_moc_complete(me, request);
    } else {
        pc_moc_enqueue(me, request, PC_MOC_UNSENT);
        pc_moc_flush(me);
    }
    return request;
}

void pc_moc_on_pull(struct pc_moc_rank *me, const struct pc_moc_packet *packet)
{
    struct pc_moc_request *request = pc_moc_named_request(me, packet, PC_MOC_STREAMING);
    int64_t size = packet->terms.size, limit = packet->terms.limit;
    bool fits = size == 0 ? request->stage == PC_MOC_WAITING
                          : request->done <= limit && limit <= size && size <= request->size;
    if (request->mode == PC_MOC_RECEIVE || !fits)
        pc_moc_refuse(me, packet);
    request->size = size;
    request->granted = limit;
    request->partner = (uint16_t)packet->terms.reply;
    if (request->size == 0)
        pc_moc_complete(me, request);
    else if (request->stage == PC_MOC_WAITING)
        pc_moc_enqueue(me, request, PC_MOC_STREAMING);
}
