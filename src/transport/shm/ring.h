/* The layout of a ring: the ordered packets of one sender to one receiver.
 *
 * The sender claims it from the receiver's segment, on first use. Positions count cache lines
 * and only grow. A packet starts with a slot, whose mark equals its position once it is ready,
 * so a short packet and its ready mark reach the receiver in one line. A packet never wraps:
 * one that starts near the end runs on into spare lines.
 */
#pragma once

#include "job/job.h"
#include "transport/packet.h"

enum { PC_SLOT_MOST = PC_CACHE_LINE - 24 };

struct pc_ring_slot {
    _Atomic uint32_t mark;
    uint8_t kind;
    uint8_t chunk; /* the place of the payload, as shuttle.h numbers them; 0 is the ring */
    uint16_t length;
    struct pc_label label;
    char payload[PC_SLOT_MOST]; /* a longer one starts on the next line */
};

enum pc_ring_attention {
    PC_RING_WATCHED, /* the receiver polls it */
    PC_RING_IDLE,    /* the sender must put it on the receiver's doorbell */
    PC_RING_QUEUED,  /* it is there */
};

/* The parts are two lines apart, because processors fetch lines in pairs. */
struct pc_ring {
    _Alignas(2 * PC_CACHE_LINE) _Atomic uint32_t attention;
    _Atomic uint32_t sender_waits; /* for space */
    uint64_t next_queued;
    struct pc_process_name sender;

    /* The receiver's. It has read everything below `consumed`. The sender may overwrite
     * everything below `credit`, which lags while the receiver holds too much unmatched data. */
    _Alignas(2 * PC_CACHE_LINE) _Atomic uint64_t consumed;
    _Atomic uint64_t credit;

    _Alignas(2 * PC_CACHE_LINE) struct pc_ring_slot slots[];
};

/* Not 0, because new memory would then look like a ready packet. */
enum { PC_RING_START = 1 << 16 };

/* A receiver in a large job may have many rings, so there each is smaller. */
static inline uint32_t pc_ring_lines(const struct pc_job *receiver)
{
    return receiver->segment.header->size <= 8 ? 1024 : 256;
}

static inline size_t pc_ring_bytes(uint32_t lines)
{
    return sizeof(struct pc_ring) + (size_t)lines * PC_CACHE_LINE + PC_PACKET_MOST;
}

static inline bool pc_slot_is_ready(const struct pc_ring_slot *slot, uint32_t position)
{
    /* Pairs with the release in pc_link_publish_slot. */
    return atomic_load_explicit(&slot->mark, memory_order_acquire) == position;
}

/* These two are for a payload that lies in the ring. */
static inline uint32_t pc_slot_lines(size_t length)
{
    if (length <= PC_SLOT_MOST)
        return 1;
    return 1 + (uint32_t)((length + PC_CACHE_LINE - 1) / PC_CACHE_LINE);
}

static inline void *pc_slot_payload(const struct pc_ring_slot *slot, size_t length)
{
    return length <= PC_SLOT_MOST ? (void *)slot->payload : (void *)(slot + 1);
}
