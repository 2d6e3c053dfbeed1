/* Moving ring lines between cores before they are needed. All of this is only hints.
 *
 * A line costs a trip between the cores to write and another to read, and stores wait for their
 * lines one at a time. What to fetch early depends on how this process sends:
 *
 *   in a burst          It soon writes the lines ahead, so it takes those now.
 *   in a conversation   The receiver polls the next slot, and would take it back. So the process
 *                       takes it once a packet arrives, and the trip overlaps the way from that
 *                       receive to the next send, which it expects to be as long as the last.
 */
#pragma once

#include "base/prefetch.h"
#include "transport/shm/ring.h"

enum {
    PC_BURST_PACKETS = 3, /* sent with no poll between them */
    PC_BURST_LINES = 16,  /* how far ahead a burst is fetched */
};

struct pc_foresight {
    unsigned sent_since_poll;
    unsigned read_since_send; /* packets of several lines */
    unsigned turn_lines;      /* how many to take for the next turn; 0 outside a conversation */
    const struct pc_ring_slot *turn;
};

PC_GLOBAL struct pc_foresight pc_foresight;

void pc_foresee_more(const struct pc_ring *ring, uint32_t mask, uint64_t tail, uint32_t lines);

/* After sending a packet of that many lines, which ends at `tail`. */
PC_INLINE void pc_foresee_send(const struct pc_ring *ring, uint32_t mask, uint64_t tail,
                               uint32_t lines)
{
    if (++pc_foresight.sent_since_poll > PC_BURST_PACKETS && lines == 1)
        pc_prepare_to_write(&ring->slots[(tail + PC_BURST_LINES) & mask]);
    else
        pc_foresee_more(ring, mask, tail, lines);
}

enum { PC_STREAM_PACKETS = 8, PC_STREAM_PAUSES = 24 };

/* Between two polls of one wait. A reader on the heels of a stream takes away the lines that the
 * sender is about to write, so it lets the sender get ahead. */
static inline void pc_foresee_stream(void)
{
    if (pc_likely(pc_foresight.read_since_send <= PC_STREAM_PACKETS))
        return;
    pc_foresight.read_since_send = PC_STREAM_PACKETS;
    for (int i = 0; i < PC_STREAM_PAUSES; i++)
        pc_relax();
}

/* A payload of up to this many lines is polled along with its slot, and so arrives with it. */
enum { PC_POLLED_LINES = 4 };

/* Before handling the first packet that a poll finds in a ring. Returns how many lines after the
 * slot to poll for that sender's next packet. */
static inline unsigned pc_foresee_turn(const struct pc_ring_slot *slot)
{
    unsigned turn_lines = pc_foresight.turn_lines;
    if (!turn_lines)
        return 0;
    pc_foresight.turn_lines = 0;
    unsigned payload_lines = slot->chunk ? 0 : pc_slot_lines(slot->length) - 1;
    /* Copying a longer one gives the other end the time to take the lines back. */
    bool is_quick = !slot->chunk && payload_lines <= PC_POLLED_LINES;
    for (unsigned i = 0; is_quick && i < turn_lines; i++)
        pc_prepare_to_write(pc_foresight.turn + i);
    for (unsigned i = 1; i <= payload_lines; i++)
        __builtin_prefetch(slot + i);
    return is_quick ? payload_lines : 0;
}
