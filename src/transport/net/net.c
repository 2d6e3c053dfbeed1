#include "transport/net/net.h"

#include "base/error.h"
#include "job/spread.h"
#include "transport/net/arrival.h"
#include "transport/net/keeper.h"
#include "transport/net/vigil.h"

#include <stdlib.h>
#include <unistd.h>

/* Asking the provider may cost a system call, which would slow the messages within this host. So a
 * network that has been quiet for long is asked only at every so many polls. */
enum { POLLS_UNTIL_QUIET = 4096, POLLS_PER_LOOK = 16 };

uint64_t pc_frame_key;

static pc_packet_vet *vet;
static pid_t owner; /* 0 until the endpoint is open */
static bool has_left, is_exiting;
static unsigned idle_polls;
static struct pc_operation *filling; /* from reserving to committing, while the lock is held */

static void close_endpoint(void)
{
    pc_keeper_stop();
    pc_fabric_close();
    owner = 0;
}

/* The keeper must be gone before libfabric's destructors run. An exit handler that comes after this
 * one may still call MPI, and pc_keeper_resume then starts it again. */
static void before_exit(void)
{
    if (owner != getpid())
        return;
    is_exiting = true;
    if (has_left)
        close_endpoint();
    else
        pc_keeper_stop();
}

static bool open_endpoint(void)
{
    if (is_exiting)
        return pc_fail(false, "the network cannot start again while the process exits.");
    if (!pc_fabric_open(&pc_own_card))
        return false;
    if (pc_fabric_limits.message < sizeof(struct pc_frame) + 2 * (size_t)PC_SHORT_PAYLOAD)
        return pc_fail(false, "libfabric's provider takes messages of only %zu bytes.",
                       pc_fabric_limits.message);
    if (!pc_directory_publish(&pc_own_card))
        return false;
    pc_frame_key = pc_job_secret() + PC_FRAME_VERSION;
    owner = getpid();
    atexit(before_exit);
    return true;
}

bool pc_net_start(pc_packet_vet *packet_vet)
{
    vet = packet_vet;
    if (!owner && !open_endpoint())
        return false;
    has_left = false;
    pc_net_lock();
    pc_vigil_begin();
    pc_net_unlock();
    return pc_keeper_start();
}

struct pc_wire *pc_net_wire(int process)
{
    pc_net_lock();
    struct pc_wire *wire = pc_wire_of(process);
    pc_wire_look_up(wire);
    pc_net_unlock();
    return wire;
}

size_t pc_net_packet_most(void)
{
    size_t most = pc_fabric_limits.message - sizeof(struct pc_frame);
    return most < PC_LONG_PAYLOAD ? most : PC_LONG_PAYLOAD;
}

void *pc_net_reserve(struct pc_wire *wire, size_t length)
{
    pc_net_lock();
    if (wire->spent + pc_packet_cost(length) - wire->credit > PC_WINDOW) {
        pc_net_unlock();
        return NULL;
    }
    wire->spent += pc_packet_cost(length);
    filling = pc_wire_new_frame(wire, PC_FRAME_PACKET, length);
    return pc_payload_of(filling);
}

void pc_net_commit(enum pc_packet_kind kind, struct pc_label label, uint32_t ticket)
{
    struct pc_frame *frame = pc_frame_of(filling);
    frame->kind = (uint16_t)kind;
    frame->label = label;
    frame->ticket = ticket;
    idle_polls = 0;
    pc_wire_send(filling);
    pc_net_unlock();
}

void pc_net_withdraw(struct pc_wire *wire, uint32_t ticket, struct pc_label label)
{
    pc_net_lock();
    struct pc_operation *request = pc_wire_new_frame(wire, PC_FRAME_WITHDRAW, 0);
    pc_frame_of(request)->ticket = ticket;
    pc_frame_of(request)->label = label;
    pc_wire_send(request);
    pc_net_unlock();
}

bool pc_net_offer_stands(struct pc_wire *wire, uint32_t ticket, bool accept)
{
    pc_net_lock();
    bool stands = pc_map_get(&wire->offers, ticket);
    if (stands && accept)
        pc_map_remove(&wire->offers, ticket);
    pc_net_unlock();
    return stands;
}

static bool may_skip_a_poll(void)
{
    return pc_spread.local_size > 1 && pc_spread.hosts > 1 && ++idle_polls > POLLS_UNTIL_QUIET &&
           idle_polls % POLLS_PER_LOOK && !pc_keeper.has_news;
}

static void stand_in_for_keeper(void)
{
    bool must_beat = pc_keeper.beat_is_due;
    /* A lane may take long over what has come already, and the peers must get answers meanwhile. */
    if (!pc_keeper.has_news || must_beat)
        pc_arrivals_reap();
    if (pc_unlikely(must_beat)) {
        pc_keeper.beat_is_due = false;
        pc_vigil_beat();
    }
}

bool pc_net_poll(void)
{
    if (may_skip_a_poll())
        return false;
    pc_keeper_resume();
    atomic_store_explicit(&pc_keeper.lane_has_polled, true, memory_order_relaxed);
    pc_net_lock();
    stand_in_for_keeper();
    bool moved = pc_keeper.has_news;
    if (moved) {
        idle_polls = 0;
        atomic_store_explicit(&pc_keeper.has_news, false, memory_order_relaxed);
        if (!pc_arrivals_deliver(vet))
            pc_keeper_announce();
    }
    pc_net_unlock();
    return moved;
}

uint64_t pc_net_mark_arrivals(void)
{
    pc_net_lock();
    uint64_t mark = pc_arrival_counts.ready;
    pc_net_unlock();
    return mark;
}

bool pc_net_has_delivered(uint64_t mark)
{
    return pc_arrival_counts.delivered >= mark;
}

bool pc_net_is_settled(void)
{
    pc_net_lock();
    bool is_settled = pc_vigil_is_settled();
    pc_net_unlock();
    return is_settled;
}

void pc_net_flush(void)
{
    pc_net_lock();
    pc_vigil_ask_all();
    pc_net_unlock();
}

bool pc_net_is_acknowledged(const struct pc_wire *wire)
{
    pc_net_lock();
    bool is_acknowledged = wire->acknowledged == wire->sent;
    pc_net_unlock();
    return is_acknowledged;
}

void pc_net_ask(struct pc_wire *wire)
{
    pc_net_lock();
    if (wire->acknowledged != wire->sent)
        pc_wire_signal(wire, PC_FRAME_QUESTION);
    pc_net_unlock();
}

void pc_net_say_goodbye(void)
{
    pc_net_lock();
    pc_vigil_say_goodbye();
    pc_net_unlock();
}

void pc_net_leave(void)
{
    pc_net_lock();
    pc_vigil_end();
    pc_net_unlock();
    has_left = true;
    if (is_exiting)
        close_endpoint();
}
