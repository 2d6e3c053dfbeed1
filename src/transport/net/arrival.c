#include "transport/net/arrival.h"

#include "base/error.h"
#include "transport/net/bulk.h"
#include "transport/net/keeper.h"
#include "transport/net/vigil.h"

/* Receives are used in turn, so many long ones would only empty the caches. */
enum { SHORT_RECEIVES = 32, LONG_RECEIVES = 4 };

enum { DELIVERIES_PER_POLL = 256 };

/* Far more than the window lets a sender have on the way. */
enum { FURTHEST_AHEAD = 1 << 20 };

struct pc_list pc_asides = PC_LIST_EMPTY(pc_asides);

/* Frames and bulk transfers, in the order in which the lane must see them. */
static struct pc_list ready = PC_LIST_EMPTY(ready);

struct pc_arrival_counts pc_arrival_counts;

static size_t receives_posted[2]; /* short and long */

static void make_ready(struct pc_operation *operation)
{
    pc_list_append(&ready, &operation->node);
    pc_arrival_counts.ready++;
    pc_keeper_announce();
}

static void refuse(struct pc_operation *operation, const char *fault)
{
    pc_packet_refuse(&(struct pc_packet){.process = operation->wire->process}, fault);
    pc_buffer_give_back(operation);
}

static void take_packet(struct pc_wire *wire, struct pc_operation *operation)
{
    uint32_t cost = wire->arrived_cost + pc_packet_cost(pc_payload_length(operation));
    if (cost - wire->credit_given > PC_WINDOW) {
        refuse(operation, "it had no credit");
        return;
    }
    wire->arrived_cost = cost;
    if (pc_frame_of(operation)->ticket)
        pc_map_put(&wire->offers, pc_frame_of(operation)->ticket, wire);
    make_ready(operation);
}

static void withdraw(struct pc_wire *wire, const struct pc_frame *request)
{
    if (!pc_map_get(&wire->offers, request->ticket))
        return;
    pc_map_remove(&wire->offers, request->ticket);
    struct pc_operation *answer = pc_wire_new_frame(wire, PC_FRAME_WITHDRAWN, 0);
    pc_frame_of(answer)->ticket = request->ticket;
    pc_frame_of(answer)->label = request->label;
    pc_wire_send(answer);
}

/* A frame that is still in the queue will do as well. */
static void answer(struct pc_wire *wire)
{
    if (pc_list_is_empty(&wire->queue))
        pc_wire_signal(wire, PC_FRAME_ANSWER);
}

PC_INLINE void take_effect(struct pc_wire *wire, struct pc_operation *operation)
{
    struct pc_frame *frame = pc_frame_of(operation);
    switch (frame->type) {
    case PC_FRAME_PACKET:
        wire->parting = PC_TOGETHER;
        take_packet(wire, operation);
        return;
    case PC_FRAME_ASIDE:
        wire->parting = PC_TOGETHER;
        pc_asides_add(operation);
        return;
    case PC_FRAME_WITHDRAWN:
        frame->kind = PC_PACKET_WITHDRAWN;
        make_ready(operation);
        return;
    case PC_FRAME_WITHDRAW:
        withdraw(wire, frame);
        break;
    case PC_FRAME_GOODBYE:
        wire->parting = PC_THEY_PARTED;
        answer(wire);
        break;
    case PC_FRAME_QUESTION:
        answer(wire);
        break;
    case PC_FRAME_CARD:
        wire->is_introduced = true;
        pc_wire_take_card(wire, (const struct pc_card *)pc_payload_of(operation));
        break;
    default:
        break;
    }
    pc_buffer_give_back(operation);
}

static void take_in_order(struct pc_wire *wire, struct pc_operation *operation)
{
    uint32_t number = pc_frame_of(operation)->number;
    if (number - wire->received > FURTHEST_AHEAD || pc_map_get(&wire->early, number)) {
        refuse(operation, "it is repeated, or far ahead of the others");
    } else if (number != wire->received) {
        pc_map_put(&wire->early, number, operation);
    } else {
        do {
            wire->received++;
            take_effect(wire, operation);
            if ((operation = pc_map_get(&wire->early, wire->received)))
                pc_map_remove(&wire->early, wire->received);
        } while (operation);
    }
}

/* A frame that has been overtaken tells less than is known. */
static void take_counts(struct pc_wire *wire, const struct pc_frame *frame)
{
    bool advances = pc_is_after(frame->acknowledged, wire->acknowledged);
    if (advances)
        wire->acknowledged = frame->acknowledged;
    if (advances || wire->acknowledged == wire->sent)
        pc_vigil_sign_of_life(wire);
    bool gives = pc_is_after(frame->credit, wire->credit);
    if (gives)
        wire->credit = frame->credit;
    if (gives || (advances && wire->acknowledged == wire->sent))
        pc_keeper_announce();
}

static void drop_stranger(struct pc_operation *operation)
{
    static bool reported;
    if (!reported)
        pc_report("dropping what comes from the network without this job's key.");
    reported = true;
    pc_buffer_give_back(operation);
}

/* Takes over a frame from the network, of any length and content. */
static void take_frame(struct pc_operation *operation)
{
    const struct pc_frame *frame = pc_frame_of(operation);
    if (!pc_frame_is_ours(frame, operation->length)) {
        drop_stranger(operation);
        return;
    }
    struct pc_wire *wire = operation->wire = pc_wire_of(frame->source);
    const char *fault = pc_frame_fault(frame, operation->length);
    if (pc_is_after(frame->acknowledged, wire->sent) || pc_is_after(frame->credit, wire->spent))
        fault = "it acknowledges what was never sent";
    if (wire->is_neighbour && frame->type >= PC_FRAME_PACKET && frame->type < PC_FRAME_CREDIT)
        fault = "that rank should use shared memory";
    if (fault) {
        refuse(operation, fault);
        return;
    }
    take_counts(wire, frame);
    if (pc_frame_is_numbered(frame))
        take_in_order(wire, operation);
    else
        take_effect(wire, operation);
}

/* Nothing says whose frame a failed receive was. If a peer's, that peer waits in vain for word. */
static void complete(const struct pc_completion *completion)
{
    struct pc_operation *operation = completion->operation;
    receives_posted[operation->is_tagged] -= operation->kind == PC_RECEIVE_FRAME;
    if (completion->error && operation->wire)
        pc_vigil_failure(operation->wire, completion->error);
    if (pc_operation_is_bulk(operation)) {
        if (pc_bulk_has_ended(completion))
            make_ready(operation);
    } else if (operation->kind == PC_SEND_FRAME || completion->error) {
        pc_buffer_give_back(operation);
    } else {
        operation->length = completion->length;
        take_frame(operation);
    }
}

PC_NOINLINE static void post_receives(bool is_long, size_t wanted)
{
    /* The other half of the provider's queue is for bulk bytes. */
    while (receives_posted[is_long] < wanted &&
           4 * receives_posted[is_long] < pc_fabric_limits.receives) {
        struct pc_operation *operation =
            pc_buffer_take(PC_RECEIVE_FRAME, is_long ? pc_net_packet_most() : PC_SHORT_PAYLOAD);
        enum pc_posting posting = pc_fabric_post(operation, 0);
        if (posting == PC_POST_FAILED)
            pc_die("cannot receive from the network: %s", pc_failure());
        if (posting == PC_POST_LATER) {
            pc_buffer_give_back(operation);
            return;
        }
        receives_posted[is_long]++;
    }
}

bool pc_arrivals_reap(void)
{
    struct pc_completion completions[PC_COMPLETIONS_MOST];
    if (receives_posted[false] < SHORT_RECEIVES)
        post_receives(false, SHORT_RECEIVES);
    if (receives_posted[true] < LONG_RECEIVES)
        post_receives(true, LONG_RECEIVES);
    int count = pc_fabric_reap(completions);
    for (int i = 0; i < count; i++)
        complete(&completions[i]);
    if (pc_unlikely(pc_wires_are_stalled()))
        pc_wires_retry();
    if (pc_unlikely(!pc_list_is_empty(&pc_asides)))
        pc_asides_deliver();
    return count;
}

/* A sender that lacks credit is owed most of the window, so this is never too little. */
static void give_credit(struct pc_wire *wire)
{
    wire->credit_given = wire->delivered_cost;
    if (pc_likely(wire->credit_given - wire->credit_told < PC_WINDOW / 4))
        return;
    /* One that has parted may be gone, so it must not come to owe an acknowledgement. */
    wire->credit_told = wire->credit_given;
    pc_wire_signal(wire, wire->parting == PC_THEY_PARTED ? PC_FRAME_ANSWER : PC_FRAME_CREDIT);
}

void pc_arrivals_give_credit(struct pc_inlet *inlet)
{
    pc_net_lock();
    give_credit(PC_CONTAINER(inlet, struct pc_wire, inlet));
    pc_net_unlock();
}

static void handle(struct pc_operation *operation, pc_packet_vet *vet)
{
    const struct pc_frame *frame = pc_frame_of(operation);
    struct pc_packet packet = {&operation->wire->inlet, operation->wire->process, frame->label,
                               pc_payload_of(operation), pc_payload_length(operation)};
    pc_packet_handler *handler = pc_packet_handlers[frame->kind];
    const char *fault = handler ? vet(frame->kind, &packet) : "nothing here takes its kind";
    if (fault)
        pc_packet_refuse(&packet, fault);
    else
        handler(&packet);
}

static void deliver_frame(struct pc_operation *operation, pc_packet_vet *vet)
{
    struct pc_wire *wire = operation->wire;
    pc_net_unlock();
    handle(operation, vet);
    pc_net_lock();
    if (pc_frame_of(operation)->type == PC_FRAME_PACKET)
        wire->delivered_cost += pc_packet_cost(pc_payload_length(operation));
    pc_buffer_give_back(operation);
    if (pc_inlet_may_give_credit(&wire->inlet))
        give_credit(wire);
}

bool pc_arrivals_deliver(pc_packet_vet *vet)
{
    struct pc_list *node;
    for (int left = DELIVERIES_PER_POLL; left > 0 && (node = pc_list_pop(&ready)); left--) {
        struct pc_operation *operation = PC_CONTAINER(node, struct pc_operation, node);
        struct pc_inlet *inlet = &operation->wire->inlet;
        inlet->paused = false;
        pc_arrival_counts.delivered++;
        if (operation->kind == PC_RECEIVE_FRAME)
            deliver_frame(operation, vet);
        else
            pc_bulk_deliver(operation);
        if (inlet->paused)
            break;
    }
    return pc_list_is_empty(&ready);
}
