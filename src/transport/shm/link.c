#include "transport/shm/link.h"

#include "base/error.h"

#include <sys/mman.h>

/* A chunk is free again once its receiver has consumed the packet that names it. */
static struct {
    struct pc_link *link;
    uint64_t end;
} holders[PC_CHUNKS];

static unsigned next_chunk;

void pc_link_open(struct pc_link *link, int process)
{
    struct pc_job *job = pc_process_job(process);
    uint32_t lines = pc_ring_lines(job);
    uint64_t offset = pc_segment_claim(&job->segment, pc_ring_bytes(lines));
    struct pc_ring *ring = offset ? pc_segment_map(&job->segment, offset, pc_ring_bytes(lines)) : 0;
    if (!ring)
        pc_die("%s", pc_failure());
    atomic_init(&ring->attention, PC_RING_IDLE);
    atomic_init(&ring->consumed, PC_RING_START);
    atomic_init(&ring->credit, PC_RING_START);
    ring->sender = pc_process_name(pc_self.rank);
    *link = (struct pc_link){.ring = ring,
                             .seat = pc_process_seat(process),
                             .tail = PC_RING_START,
                             .mask = lines - 1,
                             .offset = offset};
}

void pc_link_close(struct pc_link *link)
{
    for (int index = 0; index < PC_CHUNKS; index++)
        if (holders[index].link == link)
            holders[index].link = NULL;
    munmap(link->ring, pc_ring_bytes(link->mask + 1));
    link->ring = NULL;
}

static void ring_doorbell(struct pc_link *link)
{
    uint64_t top = atomic_load(&link->seat->doorbell);
    do
        link->ring->next_queued = top & ~(uint64_t)PC_DOORBELL_ASKED;
    while (!atomic_compare_exchange_weak(&link->seat->doorbell, &top,
                                         link->offset | (top & PC_DOORBELL_ASKED)));
}

void pc_link_alert(struct pc_link *link)
{
    /* Pairs with the barrier after the receiver arms its bell, or marks the ring idle. */
    pc_fence();
    uint32_t idle = PC_RING_IDLE;
    if (atomic_load(&link->ring->attention) == PC_RING_IDLE &&
        atomic_compare_exchange_strong(&link->ring->attention, &idle, PC_RING_QUEUED))
        ring_doorbell(link);
    pc_bell_wake(&link->seat->bell);
}

static bool has_consumed(struct pc_link *link, uint64_t end)
{
    /* Pairs with the release in give_space: the receiver has finished with the chunk. */
    if (link->consumed < end)
        link->consumed = atomic_load_explicit(&link->ring->consumed, memory_order_acquire);
    return link->consumed >= end;
}

/* The end of the link's packet that took a chunk `age` chunks ago; 1 is the latest. */
static uint64_t chunk_end(const struct pc_link *link, unsigned age)
{
    return link->chunk_ends[(link->chunks_sent - age) % PC_LINK_CHUNKS];
}

/* Returns an index plus one, or 0. */
static unsigned free_chunk(void)
{
    for (unsigned tried = 0; tried < PC_CHUNKS; tried++) {
        unsigned index = next_chunk++ % PC_CHUNKS;
        if (!holders[index].link || has_consumed(holders[index].link, holders[index].end))
            return index + 1;
    }
    return 0;
}

bool pc_link_reserve_fragment(struct pc_link *link, size_t wanted, struct pc_fragment *fragment)
{
    if (wanted > PC_PACKET_MOST) {
        if (!pc_link_has_room(link, 1) || !has_consumed(link, chunk_end(link, PC_LINK_CHUNKS)))
            return false;
        unsigned chunk = free_chunk();
        if (chunk) {
            pc_link_clear_next(link, 1);
            size_t length = (size_t)pc_min((int64_t)wanted, PC_CHUNK_BYTES);
            *fragment = (struct pc_fragment){pc_own_pool()->chunks[chunk - 1], length, chunk};
            return true;
        }
        if (!has_consumed(link, chunk_end(link, 1)))
            return false;
        wanted = PC_PACKET_MOST;
    }
    *fragment = (struct pc_fragment){pc_link_reserve(link, wanted), wanted, 0};
    return fragment->payload;
}

void pc_link_commit_fragment(struct pc_link *link, enum pc_packet_kind kind, struct pc_label label,
                             const struct pc_fragment *fragment)
{
    pc_link_publish(link, kind, label, fragment->length, fragment->chunk);
    if (!fragment->chunk)
        return;
    holders[fragment->chunk - 1].link = link;
    holders[fragment->chunk - 1].end = link->tail;
    link->chunk_ends[link->chunks_sent++ % PC_LINK_CHUNKS] = link->tail;
}
