#include "transport/shm/foresight.h"

struct pc_foresight pc_foresight;

static void foresee_burst(const struct pc_ring *ring, uint32_t mask, uint64_t tail, uint32_t lines)
{
    uint64_t end = tail + 1 + (uint64_t)pc_max(2L * lines, PC_BURST_LINES);
    bool begins = pc_foresight.sent_since_poll == PC_BURST_PACKETS;
    for (uint64_t at = begins ? tail : end - lines; at < end; at++)
        pc_prepare_to_write(&ring->slots[at & mask]);
    pc_foresight.turn_lines = 0;
}

void pc_foresee_more(const struct pc_ring *ring, uint32_t mask, uint64_t tail, uint32_t lines)
{
    pc_foresight.read_since_send = 0;
    if (pc_foresight.sent_since_poll >= PC_BURST_PACKETS) {
        foresee_burst(ring, mask, tail, lines);
        return;
    }
    pc_foresight.turn = &ring->slots[tail & mask];
    pc_foresight.turn_lines = lines;
    if (lines > 1)
        __builtin_prefetch(&ring->slots[(tail + lines) & mask]); /* for pc_link_clear_next */
    if (lines > 1 + PC_POLLED_LINES) {
        /* Nobody polls so long a payload, so it can be taken at once. */
        for (uint32_t i = 1; i < lines; i++)
            pc_prepare_to_write(pc_foresight.turn + i);
        pc_foresight.turn_lines = 1;
    }
}
