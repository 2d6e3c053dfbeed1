#include "transport/shm/inlet.h"

#include "base/error.h"
#include "base/list.h"
#include "base/map.h"
#include "base/memory.h"
#include "transport/shm/foresight.h"
#include "transport/shm/ring.h"
#include "transport/shm/shuttle.h"

#include <sys/mman.h>

enum {
    MOST_WATCHED = 16,
    CALLS_PER_SWEEP = 256, /* of the doorbell, by senders that found no place among the watched */
    LINES_PER_RETURN = 64, /* what is not yet returned always leaves room for any packet */
};

struct reader {
    struct pc_inlet inlet;
    struct pc_ring *ring;
    uint64_t head, given; /* the next position, and where it was when space was last returned */
    uint32_t mask;
    unsigned polled_lines; /* after the next slot */
    int process;
    struct pc_bell *sender_bell;
    struct pc_shuttles *shuttles;
    uint64_t offset, head_at_sweep;
};

static void (*on_asked)(void);
static struct reader *watched[MOST_WATCHED], *peeked;
static int watched_count, calls_since_sweep;
static struct pc_map by_offset, by_process;

void pc_transport_on_asked(void (*handler)(void))
{
    on_asked = handler;
}

static void wake_waiting_sender(struct reader *reader)
{
    if (pc_likely(pc_bell_is_quiet(reader->sender_bell)))
        return;
    /* Pairs with the barrier after the sender arms its bell. */
    pc_fence();
    if (atomic_load(&reader->ring->sender_waits))
        pc_bell_wake(reader->sender_bell);
}

static void give_space(struct reader *reader)
{
    reader->given = reader->head;
    atomic_store_explicit(&reader->ring->consumed, reader->head, memory_order_release);
    if (pc_inlet_may_give_credit(&reader->inlet))
        atomic_store_explicit(&reader->ring->credit, reader->head, memory_order_release);
    wake_waiting_sender(reader);
}

PC_INLINE void give_space_if_due(struct reader *reader)
{
    if (pc_unlikely(reader->head - reader->given >= LINES_PER_RETURN))
        give_space(reader);
}

static void give_credit(struct pc_inlet *inlet)
{
    give_space((struct reader *)inlet);
}

static struct pc_ring_slot *next_slot(const struct reader *reader)
{
    return &reader->ring->slots[reader->head & reader->mask];
}

static struct pc_ring_slot *ready_slot(const struct reader *reader)
{
    struct pc_ring_slot *slot = next_slot(reader);
    return pc_slot_is_ready(slot, (uint32_t)reader->head) ? slot : NULL;
}

static void pass_chunk(struct reader *reader, unsigned chunk)
{
    pc_chunk_read(reader->shuttles, chunk);
    reader->head++;
    /* The sender may be waiting for its chunks. A shuttle stays here. */
    if (!pc_place_is_shuttle(chunk))
        give_space(reader);
}

PC_INLINE void pass_lines(struct reader *reader, size_t length)
{
    if (length >= PC_SHUTTLE_LEAST)
        pc_shuttles_missed(reader->shuttles);
    reader->head += pc_slot_lines(length);
}

PC_NOINLINE static void take_chunk(struct reader *reader, const struct pc_ring_slot *slot,
                                   struct pc_packet *packet)
{
    packet->payload = pc_chunk_arrived(reader->shuttles, slot->chunk);
    pc_packet_handlers[slot->kind](packet);
    pass_chunk(reader, slot->chunk);
}

PC_INLINE void take(struct reader *reader, struct pc_ring_slot *slot, struct pc_packet *packet)
{
    packet->label = slot->label;
    packet->length = slot->length;
    if (pc_unlikely(slot->chunk)) {
        take_chunk(reader, slot, packet);
    } else if (pc_likely(packet->length <= PC_SLOT_MOST)) {
        packet->payload = slot->payload;
        pc_packet_handlers[slot->kind](packet);
        reader->head++;
    } else {
        packet->payload = slot + 1;
        pc_foresight.read_since_send++;
        pc_packet_handlers[slot->kind](packet);
        pass_lines(reader, packet->length);
    }
}

void pc_packet_foresee_next(const struct pc_packet *packet)
{
    const struct reader *reader = (struct reader *)packet->inlet;
    if (!packet->inlet->is_remote)
        __builtin_prefetch(&reader->ring->slots[(reader->head + 1) & reader->mask]);
}

struct pc_followers pc_packet_followers(const struct pc_packet *packet)
{
    if (packet->inlet->is_remote || packet->length > PC_SLOT_MOST)
        return (struct pc_followers){0};
    const struct reader *reader = (struct reader *)packet->inlet;
    const struct pc_ring_slot *slot = next_slot(reader);
    uint64_t to_wrap = reader->mask - (reader->head & reader->mask);
    return (struct pc_followers){slot + 1,
                                 slot + 1 + pc_min((int64_t)to_wrap, LINES_PER_RETURN - 1),
                                 (uint32_t)reader->head + 1};
}

void pc_followers_end(const struct pc_packet *packet, struct pc_followers followers)
{
    struct reader *reader = (struct reader *)packet->inlet;
    /* One line less, which `take` adds for the handler's own packet. */
    if (followers.next)
        reader->head += followers.mark - 1 - (uint32_t)reader->head;
}

/* Takes at most one lap, which covers every packet that was ready at the start. */
PC_INLINE void drain_from(struct reader *reader, struct pc_ring_slot *slot, bool may_pause)
{
    uint64_t last = reader->head + reader->mask;
    struct pc_packet packet;
    packet.inlet = &reader->inlet;
    packet.process = reader->process;
    reader->inlet.paused = false;
    do {
        take(reader, slot, &packet);
        give_space_if_due(reader);
    } while (!(may_pause && reader->inlet.paused) && reader->head <= last &&
             (slot = ready_slot(reader)));
}

static void drain(struct reader *reader)
{
    struct pc_ring_slot *slot = ready_slot(reader);
    if (slot)
        drain_from(reader, slot, false);
}

PC_NOINLINE static void drain_watched(struct reader *reader, struct pc_ring_slot *slot,
                                      bool may_pause)
{
    reader->polled_lines = pc_foresee_turn(slot);
    drain_from(reader, slot, may_pause);
}

static struct reader *open_reader(uint64_t offset)
{
    struct reader *reader = pc_alloc(sizeof *reader);
    uint32_t lines = pc_ring_lines(pc_self.job);
    reader->ring = pc_segment_map(&pc_self.job->segment, offset, pc_ring_bytes(lines));
    if (!reader->ring || pc_process_find(reader->ring->sender, &reader->process))
        pc_die("cannot receive from another process: %s", pc_failure());
    reader->head = reader->given = PC_RING_START;
    reader->mask = lines - 1;
    pc_inlet_init(&reader->inlet, give_credit);
    reader->sender_bell = &pc_process_seat(reader->process)->bell;
    reader->shuttles = pc_shuttles_of(reader->process);
    reader->offset = offset;
    pc_map_put(&by_offset, offset, reader);
    pc_map_put(&by_process, (uint64_t)reader->process, reader);
    return reader;
}

/* Stops watching the senders that have been silent since the last sweep. */
static void sweep(void)
{
    struct reader *dropped[MOST_WATCHED];
    int kept = 0, dropped_count = 0;
    for (int i = 0; i < watched_count; i++) {
        struct reader *reader = watched[i];
        if (reader->head == reader->head_at_sweep) {
            atomic_store(&reader->ring->attention, PC_RING_IDLE);
            dropped[dropped_count++] = reader;
        } else {
            watched[kept++] = reader;
        }
        reader->head_at_sweep = reader->head;
    }
    watched_count = kept;
    calls_since_sweep = 0;
    /* A sender that still saw its ring watched has published by the end of this. */
    if (dropped_count)
        pc_bell_barrier(&pc_self.seat->bell);
    for (int i = 0; i < dropped_count; i++)
        drain(dropped[i]);
}

static void answer(struct reader *reader)
{
    if (watched_count < MOST_WATCHED) {
        watched[watched_count++] = reader;
        atomic_store(&reader->ring->attention, PC_RING_WATCHED);
    } else {
        calls_since_sweep++;
        atomic_store(&reader->ring->attention, PC_RING_IDLE);
        /* Pairs with the fence in pc_link_alert: the sender calls again, or its packet is seen. */
        pc_fence();
    }
    drain(reader);
}

PC_NOINLINE static void answer_doorbell(void)
{
    uint64_t top = atomic_exchange(&pc_self.seat->doorbell, 0);
    if (top & PC_DOORBELL_ASKED)
        on_asked();
    for (uint64_t offset = top & ~(uint64_t)PC_DOORBELL_ASKED; offset;) {
        struct reader *reader = pc_map_get(&by_offset, offset);
        if (!reader)
            reader = open_reader(offset);
        offset = reader->ring->next_queued;
        answer(reader);
    }
    if (calls_since_sweep >= CALLS_PER_SWEEP)
        sweep();
}

/* The next slot if it is ready. Until then, the lines after it are polled too. */
PC_INLINE struct pc_ring_slot *poll_ring(const struct reader *reader)
{
    struct pc_ring_slot *slot = ready_slot(reader);
    for (unsigned line = 1; !slot && pc_unlikely(line <= reader->polled_lines); line++)
        __builtin_prefetch(next_slot(reader) + line);
    return slot;
}

static bool doorbell_has_rung(void)
{
    return atomic_load_explicit(&pc_self.seat->doorbell, memory_order_relaxed);
}

bool pc_transport_poll(bool may_pause)
{
    bool moved = false;
    pc_foresight.sent_since_poll = 0;
    for (int i = 0; i < watched_count; i++) {
        struct pc_ring_slot *slot = poll_ring(watched[i]);
        if (slot) {
            drain_watched(watched[i], slot, may_pause);
            moved = true;
        }
    }
    if (pc_unlikely(doorbell_has_rung())) {
        answer_doorbell();
        moved = true;
    }
    return moved;
}

static bool any_is_ready_after(int index)
{
    while (++index < watched_count)
        if (ready_slot(watched[index]))
            return true;
    return false;
}

const struct pc_ring_slot *pc_transport_peek(int polls)
{
    pc_foresight.sent_since_poll = 0;
    for (; polls > 0 && !doorbell_has_rung(); polls -= 1 + watched_count)
        for (int i = 0; i < watched_count; i++) {
            const struct pc_ring_slot *slot = poll_ring(watched[i]);
            if (!slot)
                continue;
            peeked = watched[i];
            peeked->polled_lines = pc_foresee_turn(slot);
            return any_is_ready_after(i) ? NULL : slot;
        }
    return NULL;
}

const void *pc_transport_peek_chunk(void)
{
    return pc_chunk_arrived(peeked->shuttles, next_slot(peeked)->chunk);
}

void pc_transport_skip(void)
{
    const struct pc_ring_slot *slot = next_slot(peeked);
    if (slot->chunk)
        pass_chunk(peeked, slot->chunk);
    else
        pass_lines(peeked, slot->length);
    give_space_if_due(peeked);
}

void pc_transport_forget(int process)
{
    answer_doorbell();
    struct reader *reader = pc_map_get(&by_process, (uint64_t)process);
    if (reader) {
        drain(reader);
        for (int i = 0; i < watched_count; i++)
            if (watched[i] == reader)
                watched[i] = watched[--watched_count];
        pc_list_remove(&reader->inlet.held_back);
        pc_map_remove(&by_offset, reader->offset);
        pc_map_remove(&by_process, (uint64_t)process);
        munmap(reader->ring, pc_ring_bytes(reader->mask + 1));
        pc_segment_give_back(&pc_self.job->segment, reader->offset,
                             pc_ring_bytes(reader->mask + 1));
        free(reader);
    }
    pc_shuttles_forget(process);
    pc_pool_forget(process);
}
