#include "transport/inlet.h"

pc_packet_handler *pc_packet_handlers[PC_PACKET_KINDS];

static struct pc_list held_back = PC_LIST_EMPTY(held_back);

void pc_transport_on(enum pc_packet_kind kind, pc_packet_handler *handler)
{
    pc_packet_handlers[kind] = handler;
}

void pc_inlet_init(struct pc_inlet *inlet, void (*give_credit)(struct pc_inlet *inlet))
{
    *inlet = (struct pc_inlet){.allowance = PC_INLET_ALLOWANCE, .give_credit = give_credit};
    pc_list_init(&inlet->held_back);
}

void pc_inlet_hold_back(struct pc_inlet *inlet)
{
    if (pc_list_is_empty(&inlet->held_back))
        pc_list_append(&held_back, &inlet->held_back);
}

void pc_transport_grant(void)
{
    for (struct pc_list *node; (node = pc_list_pop(&held_back));) {
        struct pc_inlet *inlet = PC_CONTAINER(node, struct pc_inlet, held_back);
        inlet->allowance = inlet->held + PC_INLET_ALLOWANCE;
        inlet->give_credit(inlet);
    }
}
