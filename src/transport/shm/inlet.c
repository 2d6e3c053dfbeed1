#include "transport/shm/inlet.h"

#include "base/error.h"
#include "base/list.h"
#include "base/map.h"
#include "base/memory.h"
#include "transport/shm/pool.h"
#include "transport/shm/ring.h"

#include <sys/mman.h>

enum {
    MOST_WATCHED = 16,
    CALLS_PER_SWEEP = 256, /* of the doorbell, by senders that found no place among the watched */
    LINES_PER_RETURN = 64, /* what is not yet returned always leaves room for any packet */
    ALLOWANCE = 1 << 20,
};

struct pc_inlet {
    struct pc_ring *ring;
    uint64_t head, given; /* the next position, and where it was when space was last returned */
    uint32_t mask;
    int process;
    bool paused;
    int64_t held, allowance;
    struct pc_bell *sender_bell;
    struct pc_pool *pool;
    uint64_t offset, head_at_sweep;
    struct pc_list held_back;
};

unsigned pc_packets_since_poll;

static pc_packet_handler *handlers[PC_PACKET_KINDS];
static void (*on_asked)(void);
static struct pc_inlet *watched[MOST_WATCHED];
static int watched_count, calls_since_sweep;
static struct pc_map by_offset, by_process;
static struct pc_list held_back = PC_LIST_EMPTY(held_back);

void pc_transport_on_asked(void (*handler)(void))
{
    on_asked = handler;
}

void pc_transport_on(enum pc_packet_kind kind, pc_packet_handler *handler)
{
    handlers[kind] = handler;
}

void pc_packet_refuse(const struct pc_packet *packet, const char *what)
{
    pc_die("rank %d sent a malformed packet: %s.", packet->process, what);
}

static void wake_waiting_sender(struct pc_inlet *inlet)
{
    if (pc_likely(pc_bell_is_quiet(inlet->sender_bell)))
        return;
    /* Pairs with the barrier after the sender arms its bell. */
    pc_fence();
    if (atomic_load(&inlet->ring->sender_waits))
        pc_bell_wake(inlet->sender_bell);
}

static void give_space(struct pc_inlet *inlet)
{
    inlet->given = inlet->head;
    atomic_store_explicit(&inlet->ring->consumed, inlet->head, memory_order_release);
    if (pc_likely(inlet->held <= inlet->allowance))
        atomic_store_explicit(&inlet->ring->credit, inlet->head, memory_order_release);
    else if (pc_list_is_empty(&inlet->held_back))
        pc_list_append(&held_back, &inlet->held_back);
    wake_waiting_sender(inlet);
}

void pc_inlet_hold(struct pc_inlet *inlet, int64_t bytes)
{
    inlet->held += bytes;
    if (pc_unlikely(inlet->held + ALLOWANCE < inlet->allowance))
        inlet->allowance = inlet->held + ALLOWANCE;
}

void pc_transport_grant(void)
{
    for (struct pc_list *node; (node = pc_list_pop(&held_back));) {
        struct pc_inlet *inlet = PC_CONTAINER(node, struct pc_inlet, held_back);
        inlet->allowance = inlet->held + ALLOWANCE;
        give_space(inlet);
    }
}

void pc_inlet_pause(struct pc_inlet *inlet)
{
    inlet->paused = true;
}

static struct pc_ring_slot *ready_slot(const struct pc_inlet *inlet)
{
    struct pc_ring_slot *slot = &inlet->ring->slots[inlet->head & inlet->mask];
    uint32_t mark = atomic_load_explicit(&slot->mark, memory_order_acquire);
    return mark == (uint32_t)inlet->head ? slot : NULL;
}

const struct pc_label *pc_inlet_peek(const struct pc_inlet *inlet, unsigned lines)
{
    uint64_t position = inlet->head + lines;
    const struct pc_ring_slot *slot = &inlet->ring->slots[position & inlet->mask];
    bool is_ready = atomic_load_explicit(&slot->mark, memory_order_acquire) == (uint32_t)position;
    return is_ready ? &slot->label : NULL;
}

static const void *chunk_of(struct pc_inlet *inlet, const struct pc_ring_slot *slot)
{
    if (!inlet->pool)
        inlet->pool = pc_pool_of(inlet->process);
    return inlet->pool->chunks[slot->chunk - 1];
}

/* Takes at most one lap, which covers every packet that was ready at the start. */
PC_NOINLINE static void drain(struct pc_inlet *inlet, bool may_pause)
{
    uint64_t last = inlet->head + inlet->mask;
    inlet->paused = false;
    for (struct pc_ring_slot *slot; inlet->head <= last && (slot = ready_slot(inlet));) {
        bool has_chunk = slot->chunk;
        struct pc_packet packet = {.inlet = inlet,
                                   .process = inlet->process,
                                   .label = slot->label,
                                   .length = slot->length};
        packet.payload = has_chunk ? chunk_of(inlet, slot) : pc_slot_payload(slot, packet.length);
        handlers[slot->kind](&packet);
        inlet->head += has_chunk ? 1 : pc_slot_lines(packet.length);
        if (has_chunk || inlet->head - inlet->given >= LINES_PER_RETURN)
            give_space(inlet);
        if (may_pause && inlet->paused)
            break;
    }
}

static struct pc_inlet *open_inlet(uint64_t offset)
{
    struct pc_inlet *inlet = pc_alloc(sizeof *inlet);
    uint32_t lines = pc_ring_lines(pc_self.job);
    inlet->ring = pc_segment_map(&pc_self.job->segment, offset, pc_ring_bytes(lines));
    if (!inlet->ring || pc_process_find(inlet->ring->sender, &inlet->process))
        pc_die("cannot receive from another process: %s", pc_failure());
    inlet->head = inlet->given = PC_RING_START;
    inlet->mask = lines - 1;
    inlet->allowance = ALLOWANCE;
    inlet->sender_bell = &pc_process_seat(inlet->process)->bell;
    pc_list_init(&inlet->held_back);
    inlet->offset = offset;
    pc_map_put(&by_offset, offset, inlet);
    pc_map_put(&by_process, (uint64_t)inlet->process, inlet);
    return inlet;
}

/* Stops watching the senders that have been silent since the last sweep. */
static void sweep(void)
{
    struct pc_inlet *dropped[MOST_WATCHED];
    int kept = 0, dropped_count = 0;
    for (int i = 0; i < watched_count; i++) {
        struct pc_inlet *inlet = watched[i];
        if (inlet->head == inlet->head_at_sweep) {
            atomic_store(&inlet->ring->attention, PC_RING_IDLE);
            dropped[dropped_count++] = inlet;
        } else {
            watched[kept++] = inlet;
        }
        inlet->head_at_sweep = inlet->head;
    }
    watched_count = kept;
    calls_since_sweep = 0;
    /* A sender that still saw its ring watched has published by the end of this. */
    if (dropped_count)
        pc_bell_barrier(&pc_self.seat->bell);
    for (int i = 0; i < dropped_count; i++)
        drain(dropped[i], false);
}

static void answer(struct pc_inlet *inlet)
{
    if (watched_count < MOST_WATCHED) {
        watched[watched_count++] = inlet;
        atomic_store(&inlet->ring->attention, PC_RING_WATCHED);
    } else {
        calls_since_sweep++;
        atomic_store(&inlet->ring->attention, PC_RING_IDLE);
        /* Pairs with the fence in pc_link_alert: the sender calls again, or its packet is seen. */
        pc_fence();
    }
    drain(inlet, false);
}

PC_NOINLINE static void answer_doorbell(void)
{
    uint64_t top = atomic_exchange(&pc_self.seat->doorbell, 0);
    if (top & PC_DOORBELL_ASKED)
        on_asked();
    for (uint64_t offset = top & ~(uint64_t)PC_DOORBELL_ASKED; offset;) {
        struct pc_inlet *inlet = pc_map_get(&by_offset, offset);
        if (!inlet)
            inlet = open_inlet(offset);
        offset = inlet->ring->next_queued;
        answer(inlet);
    }
    if (calls_since_sweep >= CALLS_PER_SWEEP)
        sweep();
}

bool pc_transport_poll(void)
{
    bool moved = false;
    pc_packets_since_poll = 0;
    for (int i = 0; i < watched_count; i++) {
        if (ready_slot(watched[i])) {
            drain(watched[i], true);
            moved = true;
        }
    }
    if (pc_unlikely(atomic_load_explicit(&pc_self.seat->doorbell, memory_order_relaxed))) {
        answer_doorbell();
        moved = true;
    }
    return moved;
}

void pc_transport_forget(int process)
{
    answer_doorbell();
    struct pc_inlet *inlet = pc_map_get(&by_process, (uint64_t)process);
    if (inlet) {
        drain(inlet, false);
        for (int i = 0; i < watched_count; i++)
            if (watched[i] == inlet)
                watched[i] = watched[--watched_count];
        pc_list_remove(&inlet->held_back);
        pc_map_remove(&by_offset, inlet->offset);
        pc_map_remove(&by_process, (uint64_t)process);
        munmap(inlet->ring, pc_ring_bytes(inlet->mask + 1));
        pc_segment_give_back(&pc_self.job->segment, inlet->offset, pc_ring_bytes(inlet->mask + 1));
        free(inlet);
    }
    pc_pool_forget(process);
}
