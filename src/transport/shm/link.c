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
                             .offset = offset,
                             .shuttles = pc_shuttles_of(process)};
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

static bool is_free(unsigned chunk)
{
    return !holders[chunk].link || has_consumed(holders[chunk].link, holders[chunk].end);
}

/* Chunks take turns, because one that is still in its last reader's own cache is slow to write.
 * Leaves next_chunk at the one that it finds. */
static bool find_free_chunk(unsigned wanted)
{
    if (next_chunk + wanted > PC_CHUNKS)
        next_chunk = 0;
    for (unsigned tried = 0; tried < PC_CHUNKS; tried++) {
        if (is_free(next_chunk))
            return true;
        next_chunk = (next_chunk + 1) % PC_CHUNKS;
    }
    return false;
}

static unsigned chunks_for(size_t length)
{
    return (unsigned)((length + PC_CHUNK_BYTES - 1) / PC_CHUNK_BYTES);
}

/* As much of `length` as fits the free chunks from next_chunk on. */
static struct pc_fragment take_chunks(size_t length)
{
    unsigned first = next_chunk++;
    while (next_chunk < first + chunks_for(length) && next_chunk < PC_CHUNKS && is_free(next_chunk))
        next_chunk++;
    length = (size_t)pc_min((int64_t)length, (int64_t)(next_chunk - first) * PC_CHUNK_BYTES);
    return (struct pc_fragment){pc_own_pool()->chunks[first], length, first + 1};
}

static bool reserve_in_ring(struct pc_link *link, size_t length, struct pc_fragment *fragment)
{
    *fragment = (struct pc_fragment){pc_link_reserve(link, length), length, 0};
    return fragment->payload;
}

bool pc_link_reserve_fragment(struct pc_link *link, size_t wanted, struct pc_fragment *fragment)
{
    if (!pc_link_has_room(link, 1))
        return false;
    fragment->length = wanted;
    if (wanted >= PC_SHUTTLE_LEAST && wanted <= PC_SHUTTLE_BYTES &&
        (fragment->payload = pc_shuttle_take(link->shuttles, &fragment->chunk))) {
        pc_link_clear_next(link, 1);
        return true;
    }
    if (wanted <= PC_PACKET_MOST)
        return reserve_in_ring(link, wanted, fragment);
    pc_link_clear_next(link, 1);
    unsigned chunks = chunks_for(wanted);
    if (!has_consumed(link, chunk_end(link, PC_LINK_CHUNKS + 1 - chunks)))
        return false;
    if (find_free_chunk(chunks)) {
        *fragment = take_chunks(wanted);
        return true;
    }
    return has_consumed(link, chunk_end(link, 1)) &&
           reserve_in_ring(link, PC_PACKET_MOST, fragment);
}

void pc_link_commit_fragment(struct pc_link *link, enum pc_packet_kind kind, struct pc_label label,
                             const struct pc_fragment *fragment)
{
    pc_link_publish(link, kind, label, fragment->length, fragment->chunk);
    if (!fragment->chunk || pc_place_is_shuttle(fragment->chunk))
        return;
    for (unsigned i = 0; i < chunks_for(fragment->length); i++) {
        holders[fragment->chunk - 1 + i].link = link;
        holders[fragment->chunk - 1 + i].end = link->tail;
        link->chunk_ends[link->chunks_sent++ % PC_LINK_CHUNKS] = link->tail;
    }
}
