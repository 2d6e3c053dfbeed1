#include "transport/net/aside.h"

#include "base/copy.h"
#include "base/thread.h"
#include "transport/net/arrival.h"
#include "transport/net/keeper.h"

static pc_aside_handler *_Atomic handler;
static bool is_delivering;

size_t pc_aside_most(void)
{
    return pc_net_packet_most();
}

void pc_aside_on(pc_aside_handler *new_handler)
{
    handler = new_handler;
}

void pc_aside_send(int process, const void *head, size_t head_length, const void *body,
                   size_t body_length)
{
    pc_net_lock();
    struct pc_wire *wire = pc_wire_of(process);
    pc_wire_look_up(wire);
    struct pc_operation *operation =
        pc_wire_new_frame(wire, PC_FRAME_ASIDE, head_length + body_length);
    pc_copy(pc_payload_of(operation), head, head_length);
    pc_copy(pc_payload_of(operation) + head_length, body, body_length);
    pc_wire_send(operation);
    pc_net_unlock();
}

void pc_asides_add(struct pc_operation *operation)
{
    pc_outside_work_begin();
    pc_list_append(&pc_asides, &operation->node);
}

static void handle(const struct pc_operation *operation)
{
    int process = operation->wire->process;
    const char *fault =
        handler ? handler(process, pc_payload_of(operation), pc_payload_length(operation))
                : "nothing here takes asides";
    if (fault)
        pc_packet_refuse(&(struct pc_packet){.process = process}, fault);
}

void pc_asides_deliver(void)
{
    if (is_delivering)
        return;
    is_delivering = true;
    for (struct pc_list *node; (node = pc_list_pop(&pc_asides));) {
        struct pc_operation *operation = PC_CONTAINER(node, struct pc_operation, node);
        pc_net_unlock();
        handle(operation);
        pc_outside_work_end();
        pc_net_lock();
        pc_buffer_give_back(operation);
    }
    is_delivering = false;
}
