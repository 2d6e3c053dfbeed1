#include "transport/net/wire.h"

#include "base/error.h"
#include "base/memory.h"
#include "job/spread.h"
#include "transport/net/arrival.h"
#include "transport/net/keeper.h"
#include "transport/net/vigil.h"

#include <string.h>

struct pc_list pc_wires = PC_LIST_EMPTY(pc_wires);
struct pc_list pc_stalled_wires = PC_LIST_EMPTY(pc_stalled_wires);

struct pc_card pc_own_card;

static struct pc_map by_process;

struct pc_wire *pc_wire_of(int process)
{
    struct pc_wire *wire = pc_map_get(&by_process, (uint64_t)process);
    if (pc_likely(wire))
        return wire;
    wire = pc_alloc(sizeof *wire);
    pc_inlet_init(&wire->inlet, pc_arrivals_give_credit);
    wire->inlet.is_remote = true;
    wire->process = process;
    wire->is_neighbour = !pc_process_is_remote(process);
    pc_list_init(&wire->queue);
    pc_list_init(&wire->stalled);
    pc_list_init(&wire->watched);
    pc_list_append(&pc_wires, &wire->node);
    pc_map_put(&by_process, (uint64_t)process, wire);
    return wire;
}

struct pc_operation *pc_wire_new_frame(struct pc_wire *wire, enum pc_frame_type type,
                                       size_t payload)
{
    struct pc_operation *operation = pc_buffer_take(PC_SEND_FRAME, payload);
    operation->wire = wire;
    *pc_frame_of(operation) =
        (struct pc_frame){.key = pc_frame_key, .source = pc_self.rank, .type = (uint16_t)type};
    return operation;
}

void pc_wire_take_card(struct pc_wire *wire, const struct pc_card *card)
{
    if (wire->has_address)
        return;
    wire->has_address = pc_fabric_add_peer(card, &wire->address);
    if (!wire->has_address)
        pc_vigil_failure(wire, pc_failure());
    /* This rank may have said that it is stuck, while the peer had yet to start. */
    pc_vigil_review(wire);
    pc_keeper_announce();
}

void pc_wire_look_up(struct pc_wire *wire)
{
    if (wire->has_address || wire->failure)
        return;
    struct pc_card card = {0};
    pc_net_unlock();
    enum pc_lookup lookup = pc_directory_find(wire->process, &card);
    pc_net_lock();
    if (lookup == PC_LOOKUP_FOUND) {
        pc_wire_take_card(wire, &card);
    } else if (lookup == PC_LOOKUP_FAILED && !wire->has_address) {
        pc_vigil_failure(wire, pc_failure());
        pc_vigil_review(wire);
    }
}

PC_COLD static void introduce_self(struct pc_wire *wire)
{
    struct pc_operation *operation = pc_wire_new_frame(wire, PC_FRAME_CARD, sizeof pc_own_card);
    memcpy(pc_payload_of(operation), &pc_own_card, sizeof pc_own_card);
    pc_list_append(&wire->queue, &operation->node);
    wire->is_introduced = true;
}

/* Returns false if the operation is still this wire's to post. */
static bool post(struct pc_wire *wire, struct pc_operation *operation)
{
    if (operation->kind == PC_SEND_FRAME) {
        pc_frame_of(operation)->acknowledged = wire->received;
        pc_frame_of(operation)->credit = wire->credit_given;
    }
    enum pc_posting posting = pc_fabric_post(operation, wire->address);
    if (posting == PC_POST_FAILED)
        pc_vigil_failure(wire, pc_failure());
    if (posting == PC_POST_FAILED || posting == PC_POST_LATER)
        return false;
    pc_list_remove(&operation->node);
    if (posting == PC_POSTED_DONE)
        pc_buffer_give_back(operation);
    return true;
}

PC_INLINE void post_queue(struct pc_wire *wire)
{
    bool may_post = wire->has_address && !wire->failure;
    while (may_post && !pc_list_is_empty(&wire->queue))
        may_post = post(wire, PC_CONTAINER(wire->queue.next, struct pc_operation, node));
    if (may_post || wire->failure) {
        pc_list_remove(&wire->stalled);
    } else if (pc_list_is_empty(&wire->stalled)) {
        pc_list_append(&pc_stalled_wires, &wire->stalled);
        pc_keeper_nudge();
    }
}

static void number_frame(struct pc_wire *wire, struct pc_frame *frame)
{
    frame->number = wire->sent++;
    wire->credit_told = wire->credit_given;
    if (frame->type == PC_FRAME_PACKET || frame->type == PC_FRAME_ASIDE) {
        wire->sent_by_last_payload = wire->sent;
        wire->parting = PC_TOGETHER;
    }
}

void pc_wire_send(struct pc_operation *operation)
{
    struct pc_wire *wire = operation->wire;
    if (operation->kind == PC_SEND_FRAME && pc_frame_is_numbered(pc_frame_of(operation)))
        number_frame(wire, pc_frame_of(operation));
    if (pc_unlikely(!wire->is_introduced))
        introduce_self(wire);
    pc_list_append(&wire->queue, &operation->node);
    pc_vigil_expect(wire);
    post_queue(wire);
}

void pc_wire_signal(struct pc_wire *wire, enum pc_frame_type type)
{
    pc_wire_send(pc_wire_new_frame(wire, type, 0));
}

static struct pc_wire *rotate_stalled(void)
{
    struct pc_list *node = pc_list_pop(&pc_stalled_wires);
    pc_list_append(&pc_stalled_wires, node);
    return PC_CONTAINER(node, struct pc_wire, stalled);
}

/* They take turns to be first, since the first may use all the room that the provider has. The list
 * may change during a look-up, so no place in it is kept. */
void pc_wires_retry(void)
{
    int count = 0;
    for (struct pc_list *node = pc_stalled_wires.next; node != &pc_stalled_wires; node = node->next)
        count++;
    rotate_stalled();
    for (; count > 0 && pc_wires_are_stalled(); count--) {
        struct pc_wire *wire = rotate_stalled();
        pc_wire_look_up(wire);
        post_queue(wire);
        if (pc_list_is_empty(&wire->queue))
            pc_keeper_announce();
    }
}
