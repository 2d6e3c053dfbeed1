/* A frame is one datagram: a header, and perhaps a packet's payload. Hosts agree on byte order.
 *
 * Numbered frames take effect in order, however they arrive. Every frame tells how many of them its
 * sender has had from its receiver, and how much credit it gives. All three counts wrap around.
 */
#pragma once

#include "job/directory.h"
#include "job/job.h"
#include "transport/packet.h"

/* Mixed into the key, so that another version's frames are strangers. */
enum { PC_FRAME_VERSION = 1 };

/* A frame with more than the short payload is tagged, so that it finds a buffer of its size. */
enum { PC_SHORT_PAYLOAD = PC_PACKET_MOST, PC_LONG_PAYLOAD = 64 * 1024 };

/* The cost of the packets that may be on their way to one receiver's handlers. */
enum { PC_WINDOW = 2 << 20 };

enum pc_frame_type {
    PC_FRAME_QUESTION, /* asks for any frame in return */
    PC_FRAME_ANSWER,
    PC_FRAME_CARD, /* with its sender's */

    /* Numbered. */
    PC_FRAME_PACKET,
    PC_FRAME_ASIDE,
    PC_FRAME_WITHDRAW,
    PC_FRAME_WITHDRAWN,
    PC_FRAME_CREDIT,
    PC_FRAME_GOODBYE, /* is a question too */
    PC_FRAME_TYPES
};

struct pc_frame {
    uint64_t key;
    int32_t source;
    uint32_t number, acknowledged, credit;
    uint32_t ticket;
    uint16_t type, kind;
    struct pc_label label;
};

static inline bool pc_frame_is_numbered(const struct pc_frame *frame)
{
    return frame->type >= PC_FRAME_PACKET;
}

/* What a packet takes of the window: the memory that holds it at the receiver. */
static inline uint32_t pc_packet_cost(size_t length)
{
    return length <= PC_SHORT_PAYLOAD ? PC_SHORT_PAYLOAD : PC_LONG_PAYLOAD;
}

/* Whether the first of two counts that wrap around is the later. */
static inline bool pc_is_after(uint32_t count, uint32_t other)
{
    return (int32_t)(count - other) > 0;
}

PC_GLOBAL uint64_t pc_frame_key;

/* Whether these bytes carry this job's key, and name another of its ranks as their source. */
static inline bool pc_frame_is_ours(const struct pc_frame *frame, size_t bytes)
{
    return bytes >= sizeof *frame && frame->key == pc_frame_key && frame->source >= 0 &&
           frame->source < pc_self.size && frame->source != pc_self.rank;
}

/* Of a frame that is ours: what is wrong with it, or NULL. */
static inline const char *pc_frame_fault(const struct pc_frame *frame, size_t bytes)
{
    bool has_payload = frame->type == PC_FRAME_PACKET || frame->type == PC_FRAME_ASIDE;
    if (frame->type >= PC_FRAME_TYPES)
        return "its frame is of no known type";
    if (frame->type == PC_FRAME_CARD)
        return bytes - sizeof *frame == sizeof(struct pc_card) ? NULL : "its address is not whole";
    if (bytes - sizeof *frame > (has_payload ? PC_LONG_PAYLOAD : 0))
        return "its frame is too long";
    if (frame->type == PC_FRAME_PACKET)
        return frame->kind < PC_PACKET_KINDS && frame->kind != PC_PACKET_WITHDRAWN
                   ? NULL
                   : "it is of no known kind";
    if ((frame->type == PC_FRAME_WITHDRAW || frame->type == PC_FRAME_WITHDRAWN) && !frame->ticket)
        return "it withdraws no offer";
    return NULL;
}
