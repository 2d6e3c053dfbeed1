/* Requests, and the loop that advances them. */
#include "cell/protocol/message.h"

struct pc_moc_request *pc_moc_request_new(struct pc_moc_rank *me, struct pc_moc_message message,
                                          enum pc_moc_mode mode)
{
    struct pc_moc_request *request = (struct pc_moc_request *)pc_list_pop(&me->free_requests);
    if (!request) {
        request = pc_moc_request_at(me, me->requests_made);
        request->index = (uint16_t)me->requests_made++;
    }
    request->buffer = message.buffer;
    request->size = message.size;
    request->done = request->granted = request->offered = 0;
    request->peer = message.peer;
    request->tag = message.tag;
    request->mid = 0;
    request->mode = (uint8_t)mode;
    request->far = pc_moc_may_be_far(me, message.peer);
    me->far_requests += request->far;
    me->requests_taken++;
    return request;
}

/* Those in the local store are used again first. */
static void free_request(struct pc_moc_rank *me, struct pc_moc_request *request)
{
    bool near = request->index < PC_MOC_NEAR_REQUESTS;
    request->stage = PC_MOC_FREE;
    request->generation++;
    pc_list_append(near ? me->free_requests.next : &me->free_requests, &request->node);
    me->requests_taken--;
}

PC_NOINLINE void pc_moc_complete(struct pc_moc_rank *me, struct pc_moc_request *request)
{
    request->stage = PC_MOC_COMPLETE;
    me->far_requests -= request->far;
    if (request->mode != PC_MOC_BUFFERED)
        return;
    pc_arena_give_back(&me->attached, request->buffer);
    me->buffered_sends--;
    free_request(me, request);
}

PC_NOINLINE int pc_moc_finish(struct pc_moc_rank *me, struct pc_moc_request *request,
                              MOC_Status *status)
{
    me->awaited_peer = request->peer;
    me->awaited_tag = request->tag;
    while (request->stage != PC_MOC_COMPLETE)
        pc_moc_await(me);
    free_request(me, request);
    if (request->mode != PC_MOC_RECEIVE) {
        pc_moc_report(status, MOC_ANY_SOURCE, MOC_ANY_TAG, 0, 0);
        return MOC_SUCCESS;
    }
    pc_moc_report(status, request->peer, request->tag, request->size, request->mid);
    if (pc_likely(request->offered == request->size))
        return MOC_SUCCESS;
    if (status)
        status->MOC_ERROR = MOC_ERR_TRUNCATE;
    return pc_moc_fail(me, MOC_ERR_TRUNCATE,
                       "the message from rank % has % bytes, and the buffer holds only %.",
                       request->peer, request->offered, request->size);
}

void pc_moc_enqueue(struct pc_moc_rank *me, struct pc_moc_request *request, enum pc_moc_stage stage)
{
    request->stage = (uint8_t)stage;
    pc_list_append(&me->outgoing, &request->node);
}

static void on_credit(struct pc_moc_rank *me, const struct pc_moc_packet *packet)
{
    int64_t size = packet->terms.size;
    if (size > me->peers[packet->source].spent)
        pc_moc_refuse(me, packet);
    me->peers[packet->source].spent -= (int)size;
}

static void handle(struct pc_moc_rank *me, const struct pc_moc_packet *packet, const char *payload)
{
    if (pc_unlikely(me->resting))
        pc_moc_rouse(me);
    me->received++;
    if (packet->kind == PC_MOC_EAGER || packet->kind == PC_MOC_OFFER)
        pc_moc_on_message(me, packet, payload);
    else if (packet->kind == PC_MOC_DATA)
        pc_moc_on_data(me, packet, payload);
    else if (packet->kind == PC_MOC_PULL)
        pc_moc_on_pull(me, packet);
    else if (packet->kind == PC_MOC_CREDIT)
        on_credit(me, packet);
    else
        pc_moc_host_die(packet->tag, payload);
}

/* Stops after a lap, so that busy writers cannot keep a rank here. */
PC_NOINLINE static void drain(struct pc_moc_rank *me, struct pc_moc_reader *reader, bool far)
{
    const struct pc_moc_packet *packet = pc_moc_packet_at(reader->inbox, reader->position);
    for (int left = PC_MOC_SLOTS; packet && left; left--) {
        int length = packet->length;
        const char *payload = pc_moc_payload_at(reader->inbox, reader->position, length);
        if (packet->dest == me->rank)
            handle(me, packet, payload);
        else
            pc_moc_forward(packet, payload);
        pc_moc_consume(reader, length, far);
        packet = pc_moc_peek(reader, far);
    }
}

PC_INLINE bool look(struct pc_moc_rank *me, struct pc_moc_reader *reader, bool far)
{
    if (!pc_moc_peek(reader, far))
        return false;
    drain(me, reader, far);
    return true;
}

PC_NOINLINE bool pc_moc_advance(struct pc_moc_rank *me, bool thorough)
{
    bool due = ++me->polls >= PC_MOC_POLLS_PER_FAR_LOOK;
    if (due) {
        me->polls = 0;
        if (me->place && pc_moc_acquire(me->world.stop, true))
            pc_moc_halt();
    }
    bool moved = look(me, &me->near, false);
    if (thorough || due || me->far_requests)
        moved |= look(me, &me->far, true);
    if (!pc_list_is_empty(&me->outgoing) || me->in_debt)
        moved |= pc_moc_flush(me);
    return moved;
}
