/* A link is the sending end of a ring. To send: reserve, fill the payload, commit.
 *
 * Nothing here waits. A link, once open, lasts as long as its receiver.
 */
#pragma once

#include "base/copy.h"
#include "transport/shm/foresight.h"
#include "transport/shm/ring.h"
#include "transport/shm/shuttle.h"

/* The most chunks that one receiver may hold, so that a slow one leaves some for the others. */
enum { PC_LINK_CHUNKS = 32 };

struct pc_link {
    struct pc_ring *ring;
    struct pc_seat *seat;   /* the receiver's */
    uint64_t tail, limit;   /* the next position, and the first that is not known to be free */
    uint64_t payload_until; /* from this position on, lines held no payload a lap before */
    uint32_t mask;
    uint32_t chunks_sent;
    uint64_t offset;                     /* of the ring in the receiver's segment */
    uint64_t consumed;                   /* as last seen */
    uint64_t chunk_ends[PC_LINK_CHUNKS]; /* the positions after the latest packets with chunks */
    struct pc_shuttles *shuttles;
};

void pc_link_open(struct pc_link *link, int process);
void pc_link_close(struct pc_link *link);

static inline struct pc_ring_slot *pc_link_slot(const struct pc_link *link)
{
    return &link->ring->slots[link->tail & link->mask];
}

static inline bool pc_link_has_room(struct pc_link *link, uint32_t lines)
{
    if (pc_likely(link->tail + lines <= link->limit))
        return true;
    /* Pairs with the release in give_space: the receiver has finished with those lines. */
    link->limit = atomic_load_explicit(&link->ring->credit, memory_order_acquire) + link->mask + 1;
    return link->tail + lines <= link->limit;
}

/* Old payload in the line that the receiver will poll after this packet must not pass for a mark.
 * This comes before any store to the slot: while the load is slow, the receiver would take the line
 * back, and the sender have to fetch it twice. */
PC_INLINE void pc_link_clear_next(struct pc_link *link, uint32_t lines)
{
    uint64_t position = link->tail + lines;
    if (lines > 1)
        link->payload_until = position + link->mask + 1;
    else if (pc_likely(position >= link->payload_until))
        return;
    _Atomic uint32_t *next = &link->ring->slots[position & link->mask].mark;
    if (pc_unlikely(atomic_load_explicit(next, memory_order_relaxed) == (uint32_t)position))
        atomic_store_explicit(next, (uint32_t)link->tail, memory_order_relaxed);
}

/* Where to put a payload of at most PC_PACKET_MOST bytes, or NULL while there is no room. */
static inline void *pc_link_reserve(struct pc_link *link, size_t length)
{
    if (!pc_link_has_room(link, pc_slot_lines(length)))
        return NULL;
    pc_link_clear_next(link, pc_slot_lines(length));
    return pc_slot_payload(pc_link_slot(link), length);
}

void pc_link_alert(struct pc_link *link);

PC_INLINE void pc_link_publish_slot(struct pc_link *link, struct pc_ring_slot *slot,
                                    enum pc_packet_kind kind, struct pc_label label, size_t length,
                                    unsigned chunk)
{
    uint32_t lines = chunk ? 1 : pc_slot_lines(length);
    slot->kind = (uint8_t)kind;
    slot->chunk = (uint8_t)chunk;
    slot->length = (uint16_t)length;
    slot->label = label;
    uint64_t position = link->tail;
    /* Pairs with the acquire in pc_slot_is_ready: the payload is visible before the mark. */
    atomic_store_explicit(&slot->mark, (uint32_t)position, memory_order_release);
    link->tail = position + lines;
    pc_foresee_send(link->ring, link->mask, link->tail, lines);
    if (pc_unlikely(!pc_bell_is_quiet(&link->seat->bell) ||
                    atomic_load_explicit(&link->ring->attention, memory_order_relaxed)))
        pc_link_alert(link);
}

PC_INLINE void pc_link_publish(struct pc_link *link, enum pc_packet_kind kind,
                               struct pc_label label, size_t length, unsigned chunk)
{
    pc_link_publish_slot(link, pc_link_slot(link), kind, label, length, chunk);
}

/* Reserves, fills and commits a packet of up to PC_SLOT_MOST bytes. False if there is no room. */
PC_INLINE bool pc_link_send_line(struct pc_link *link, enum pc_packet_kind kind,
                                 struct pc_label label, const void *payload, size_t length)
{
    if (pc_unlikely(!pc_link_has_room(link, 1)))
        return false;
    pc_link_clear_next(link, 1);
    struct pc_ring_slot *slot = pc_link_slot(link);
    pc_copy(slot->payload, payload, length);
    pc_link_publish_slot(link, slot, kind, label, length, 0);
    return true;
}

PC_INLINE void pc_link_commit(struct pc_link *link, enum pc_packet_kind kind, struct pc_label label,
                              size_t length)
{
    pc_link_publish(link, kind, label, length, 0);
}

/* Space for a payload, in the ring, a shuttle or chunks. */
struct pc_fragment {
    void *payload;
    size_t length;
    unsigned chunk; /* as in its slot */
};

/* Finds space for up to `wanted` bytes, which is at most PC_LARGEST_FRAGMENT. It fails only while
 * this receiver has packets unread or credit withheld: when others hold all the chunks, the ring
 * itself carries the fragment. One that is shorter than wanted need not be committed. */
bool pc_link_reserve_fragment(struct pc_link *link, size_t wanted, struct pc_fragment *fragment);
void pc_link_commit_fragment(struct pc_link *link, enum pc_packet_kind kind, struct pc_label label,
                             const struct pc_fragment *fragment);

/* While this is on, the receiver rings this process's bell whenever it frees space. */
static inline void pc_link_await_space(struct pc_link *link, bool on)
{
    atomic_store_explicit(&link->ring->sender_waits, on, memory_order_relaxed);
}
