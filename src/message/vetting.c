#include "message/vetting.h"

#include "base/settings.h"
#include "message/inbox.h"
#include "message/sender.h"

/* A communicator may have no members yet, and one that has been freed takes nothing. */
static const char *vet_envelope(const struct pc_packet *packet)
{
    const struct pc_comm *comm = pc_comm_of_context(packet->label.word[PC_WORD_CONTEXT]);
    int source = (int)packet->label.word[PC_WORD_SOURCE];
    if (source < 0 || (int)packet->label.word[PC_WORD_TAG] < 0)
        return "its source or tag is negative";
    if (comm && comm->target->size &&
        (source >= comm->target->size || pc_group_process(comm->target, source) != packet->process))
        return "its source is not its sender's rank";
    const struct pc_peer *peer = pc_peer(packet->process);
    return peer->filling_receive || peer->filling_message ? "the message before it is not whole"
                                                          : NULL;
}

static bool is_sound(const struct pc_offer *offer, int64_t enclosed)
{
    switch (offer->kind) {
    case PC_OFFER_EAGER:
    case PC_OFFER_CONFIRMED:
        return !enclosed && offer->size > 0 && !offer->claim.ticket &&
               offer->size <= pc_settings[PC_SETTING_EAGER_LIMIT].most;
    case PC_OFFER_ENCLOSED:
        return offer->size == enclosed && enclosed <= PC_ENCLOSED_MOST;
    case PC_OFFER_LONG:
        return !enclosed && offer->size > 0;
    default:
        return false;
    }
}

static const char *vet_offer(const struct pc_packet *packet)
{
    int64_t enclosed = (int64_t)packet->length - (int64_t)sizeof(struct pc_offer);
    return enclosed >= 0 && is_sound(packet->payload, enclosed) ? vet_envelope(packet)
                                                                : "its offer makes no sense";
}

static const char *vet_fragment(const struct pc_packet *packet, const struct pc_receive *receive)
{
    return pc_fragment_offset(packet->label) >= 0 && (int64_t)packet->length <= receive->owed
               ? NULL
               : "its fragment lies outside its message";
}

static const char *vet_pushed(const struct pc_packet *packet)
{
    const struct pc_peer *peer = pc_peer(packet->process);
    const struct pc_message *message = peer->filling_message;
    if (peer->filling_receive)
        return vet_fragment(packet, peer->filling_receive);
    return !message || (int64_t)packet->length <= message->capacity - message->present
               ? NULL
               : "its fragment lies outside its message";
}

static const char *vet_pulled(const struct pc_packet *packet)
{
    const struct pc_receive *receive = pc_receive_of_id(packet->label.word[PC_WORD_RECEIVE]);
    if (!receive || pc_receive_sender(receive) != packet->process)
        return "no receive has asked it for a fragment";
    if (pc_fragment_offset(packet->label) > receive->request.status.bytes - (int64_t)packet->length)
        return "its fragment lies outside its message";
    return vet_fragment(packet, receive);
}

/* The send that a packet answers, or NULL. */
static struct pc_send *answered(const struct pc_packet *packet)
{
    struct pc_send *send = pc_send_of_id(packet->label.word[PC_WORD_SEND]);
    return send && send->peer == pc_peer(packet->process) && !pc_outgoing_is_waiting(&send->head)
               ? send
               : NULL;
}

/* Each byte is answered for once, so the send cannot end while a part of it is still under way. */
static const char *vet_answer(enum pc_packet_kind kind, const struct pc_packet *packet)
{
    struct pc_send *send = answered(packet);
    const struct pc_range *range = packet->payload;
    if (!send ||
        packet->length != (kind == PC_PACKET_FETCH ? sizeof(struct pc_fetch) : sizeof *range))
        return "it answers no offer";
    if (range->bytes < 0 || range->bytes > send->offer.size - send->answered || range->start < 0 ||
        range->start > send->offer.size - range->bytes)
        return "its range lies outside the message";
    if (kind != PC_PACKET_READ && (send->offer.kind != PC_OFFER_LONG || !range->bytes))
        return "it asks for what was not offered";
    if (kind == PC_PACKET_FETCH &&
        (!send->offer.address || range->bytes > (int64_t)pc_net_bulk_most()))
        return "it asks for what was not offered";
    send->answered += range->bytes;
    return NULL;
}

static const char *vet_withdrawn(const struct pc_packet *packet)
{
    const struct pc_send *send = answered(packet);
    return send && send->offer.claim.ticket && !send->answered ? NULL : "it withdraws no offer";
}

const char *pc_vet_packet(enum pc_packet_kind kind, const struct pc_packet *packet)
{
    switch (kind) {
    case PC_PACKET_SHORT:
        return vet_envelope(packet);
    case PC_PACKET_OFFER:
        return vet_offer(packet);
    case PC_PACKET_PUSHED:
        return vet_pushed(packet);
    case PC_PACKET_PULLED:
        return vet_pulled(packet);
    case PC_PACKET_PULL:
    case PC_PACKET_FETCH:
    case PC_PACKET_READ:
        return vet_answer(kind, packet);
    case PC_PACKET_WITHDRAWN:
        return vet_withdrawn(packet);
    case PC_PACKET_SHARE:
    case PC_PACKET_WRITTEN:
        return "its kind needs shared memory";
    default:
        return NULL;
    }
}
