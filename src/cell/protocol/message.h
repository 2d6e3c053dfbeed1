/* Messages between any two ranks. Packets between a pair stay in order, and a rank that waits or
 * tests always drains its inboxes.
 *
 * A short message goes at once, if the pair has credit left; the receiver has room for all the
 * credit that it has given. Any other is offered, and moves after its match. Between two cells of
 * one host, the receiver then copies it straight out of main memory. Otherwise it is streamed, a
 * window at a time, so that a host never holds much of what it relays.
 */
#pragma once

#include "cell/protocol/inbox.h"

enum { PC_MOC_POLLS_PER_FAR_LOOK = 256 };

/* A buffer, and the other end of its message. The tags of collectives are negative. */
struct pc_moc_message {
    void *buffer;
    int64_t size;
    int peer, tag;
};

/* These return a request, of which the caller has made sure that there is one left. */
struct pc_moc_request *pc_moc_start_send(struct pc_moc_rank *me, struct pc_moc_message message,
                                         enum pc_moc_mode mode);
struct pc_moc_request *pc_moc_start_receive(struct pc_moc_rank *me, struct pc_moc_message message);

/* Waits for the request, reports and frees it, and returns its error. `status` may be NULL. */
int pc_moc_finish(struct pc_moc_rank *me, struct pc_moc_request *request, MOC_Status *status);

/* The oldest message that a receive would take, or NULL. */
struct pc_moc_arrival *pc_moc_find_arrival(struct pc_moc_rank *me, int source, int tag);

/* Returns true if anything moved. A look at the other side is slow on a GPU, so unless it is
 * `thorough` or a request waits for that side, it looks there only now and then. */
bool pc_moc_advance(struct pc_moc_rank *me, bool thorough);

/* Between the files of the protocol. */
struct pc_moc_request *pc_moc_request_new(struct pc_moc_rank *me, struct pc_moc_message message,
                                          enum pc_moc_mode mode);
void pc_moc_complete(struct pc_moc_rank *me, struct pc_moc_request *request);
void pc_moc_enqueue(struct pc_moc_rank *me, struct pc_moc_request *request,
                    enum pc_moc_stage stage);
bool pc_moc_flush(struct pc_moc_rank *me);
bool pc_moc_pull(struct pc_moc_rank *me, struct pc_moc_request *request);
void pc_moc_repay(struct pc_moc_rank *me, int source);
void pc_moc_rouse(struct pc_moc_rank *me);
void pc_moc_on_message(struct pc_moc_rank *me, const struct pc_moc_packet *packet,
                       const char *payload);
void pc_moc_on_data(struct pc_moc_rank *me, const struct pc_moc_packet *packet,
                    const char *payload);
void pc_moc_on_pull(struct pc_moc_rank *me, const struct pc_moc_packet *packet);

PC_INLINE struct pc_moc_request *pc_moc_request_at(struct pc_moc_rank *me, int index)
{
    return index < PC_MOC_NEAR_REQUESTS ? &me->near_requests[index] : &me->more_requests[index];
}

/* The request that a PULL or DATA names, if it waits for the packet's source or is at `stage`. */
PC_INLINE struct pc_moc_request *pc_moc_named_request(struct pc_moc_rank *me,
                                                      const struct pc_moc_packet *packet, int stage)
{
    int index = packet->tag;
    struct pc_moc_request *request =
        index < me->requests_made ? pc_moc_request_at(me, index) : NULL;
    if (!request || request->peer != packet->source ||
        (request->stage != PC_MOC_WAITING && request->stage != stage))
        pc_moc_refuse(me, packet);
    return request;
}

PC_INLINE void pc_moc_report(MOC_Status *status, int source, int tag, int64_t size, int mid)
{
    if (!status)
        return;
    status->MOC_SOURCE = source;
    status->MOC_TAG = tag;
    status->MOC_ERROR = MOC_SUCCESS;
    status->message_size = (size_t)size;
    status->mid = mid;
}

PC_INLINE bool pc_moc_matches(const struct pc_moc_packet *packet, int source, int tag)
{
    return (source == packet->source || source == MOC_ANY_SOURCE) &&
           (tag == packet->tag || (tag == MOC_ANY_TAG && packet->tag >= 0));
}

/* Whether packets from this source, which may be a wildcard, can come from the other side. */
PC_INLINE bool pc_moc_may_be_far(const struct pc_moc_rank *me, int source)
{
    return source == MOC_ANY_SOURCE || pc_moc_is_far(me, pc_moc_place_of(&me->world, source));
}

/* Ids start at 1, so that 0 stands for no message. */
PC_INLINE int pc_moc_next_mid(struct pc_moc_rank *me)
{
    me->arrived = me->arrived == INT32_MAX ? 1 : me->arrived + 1;
    return (int)me->arrived;
}

/* Covers the room that an early message takes at its receiver. */
PC_INLINE int pc_moc_cost(int length)
{
    return PC_MOC_PACKET_COST + (length > PC_MOC_INLINE ? length + PC_ARENA_OVERHEAD : 0);
}

PC_INLINE bool pc_moc_has_credit(const struct pc_moc_rank *me, int dest, int64_t size)
{
    return size <= me->world.eager_limit &&
           me->peers[dest].spent + pc_moc_cost((int)size) <= me->world.credit;
}

PC_INLINE void pc_moc_free_credit(struct pc_moc_rank *me, int source, int length)
{
    me->peers[source].owed += pc_moc_cost(length);
    if (pc_unlikely(me->peers[source].owed >= me->world.credit / 2))
        pc_moc_repay(me, source);
}

/* Reserves a packet of this rank's own, and fills in its head. */
PC_INLINE bool pc_moc_draft(struct pc_moc_rank *me, enum pc_moc_kind kind, int dest, int tag,
                            int length, struct pc_moc_draft *draft)
{
    if (pc_unlikely(!pc_moc_reserve(me, pc_moc_place_of(&me->world, dest), length, draft)))
        return false;
    draft->packet->kind = (uint16_t)kind;
    draft->packet->length = (uint16_t)length;
    draft->packet->source = me->rank;
    draft->packet->tag = tag;
    draft->packet->dest = dest;
    me->sent++;
    return true;
}

PC_INLINE bool pc_moc_put_eager(struct pc_moc_rank *me, const void *buffer, int length, int dest,
                                int tag)
{
    struct pc_moc_draft draft;
    if (!pc_moc_draft(me, PC_MOC_EAGER, dest, tag, length, &draft))
        return false;
    pc_moc_copy(draft.payload, buffer, length);
    pc_moc_commit(me, &draft);
    me->peers[dest].spent += pc_moc_cost(length);
    return true;
}

/* The whole of a short send. Returns false if this one needs a request. */
PC_INLINE bool pc_moc_send_at_once(struct pc_moc_rank *me, const struct pc_moc_message *message)
{
    return message->peer >= 0 && pc_list_is_empty(&me->outgoing) &&
           pc_moc_has_credit(me, message->peer, message->size) &&
           pc_moc_put_eager(me, message->buffer, (int)message->size, message->peer, message->tag);
}

/* The whole of a short receive, if its message is the next packet and comes soon. */
PC_INLINE bool pc_moc_receive_at_once(struct pc_moc_rank *me, const struct pc_moc_message *message,
                                      MOC_Status *status)
{
    int source = message->peer;
    if (source < 0 || me->requests_taken || me->polls >= PC_MOC_POLLS_PER_FAR_LOOK ||
        !pc_list_is_empty(&me->bins[(unsigned)source % PC_MOC_BINS]))
        return false;
    me->polls++;
    bool far = pc_moc_may_be_far(me, source);
    struct pc_moc_reader *reader = far ? &me->far : &me->near;
    const struct pc_moc_packet *packet = pc_moc_peek(reader, far);
    for (unsigned looks = pc_moc_first_looks(); !packet && looks; looks--) {
        pc_moc_pause();
        packet = pc_moc_peek(reader, far);
    }
    if (!packet)
        return false;
    /* Loads that are issued together cost one round trip across PCIe, and not one each. */
    struct pc_moc_packet head = *packet;
    if (head.kind != PC_MOC_EAGER || head.dest != me->rank || head.length > message->size ||
        !pc_moc_matches(&head, source, message->tag))
        return false;
    pc_moc_copy(message->buffer, pc_moc_payload_at(reader->inbox, reader->position, head.length),
                head.length);
    pc_moc_consume(reader, head.length, far);
    me->received++;
    pc_moc_report(status, source, head.tag, head.length, pc_moc_next_mid(me));
    pc_moc_free_credit(me, source, head.length);
    return true;
}
