/* A frame is one datagram: a header, and perhaps a packet's payload. Hosts agree on byte order.
 *
 * Numbered frames take effect in order, however they arrive. Every frame tells how many of them its
 * sender has had from its receiver, and how much credit it gives. All three counts wrap around.
 */
#pragma once

#include "transport/packet.h"

/* Mixed into the key, so that another version's frames are strangers. */
enum { PC_FRAME_VERSION = 1 };

enum { PC_FRAME_PAYLOAD_MOST = 64 * 1024 };

/* The cost of the packets that may be on their way to one receiver's handlers. */
enum { PC_WINDOW = 1 << 20 };

enum pc_frame_type {
    PC_FRAME_QUESTION, /* asks for any frame in return */
    PC_FRAME_ANSWER,

    /* Numbered. */
    PC_FRAME_PACKET,
    PC_FRAME_ASIDE,
    PC_FRAME_CREDIT,
    PC_FRAME_WITHDRAW,
    PC_FRAME_WITHDRAWN,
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

/* What a packet takes of the window. A short one takes about the memory that holds it. */
static inline uint32_t pc_packet_cost(size_t length)
{
    return (uint32_t)length + 256;
}

/* Whether the first of two counts that wrap around is the later. */
static inline bool pc_is_after(uint32_t count, uint32_t other)
{
    return (int32_t)(count - other) > 0;
}

uint64_t pc_frame_key(void);

/* Whether these bytes carry this job's key, and name another of its ranks as their source. */
bool pc_frame_is_ours(const struct pc_frame *frame, size_t bytes);

/* Of a frame that is ours: what is wrong with it, or NULL. */
const char *pc_frame_fault(const struct pc_frame *frame, size_t bytes);
