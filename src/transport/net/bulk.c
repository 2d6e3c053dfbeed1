#include "transport/net/bulk.h"

#include "base/error.h"
#include "base/memory.h"
#include "job/spread.h"
#include "transport/net/keeper.h"
#include "transport/net/net.h"
#include "transport/net/vigil.h"

/* A transfer's end is a sign of life, which even a slow and crowded link must give in time. */
enum { LONGEST = 1 << 20 };

struct transfer {
    struct pc_operation operation;
    struct pc_bulk bulk;
};

static size_t receives_posted, sends_registered;
static struct pc_list unregistered = PC_LIST_EMPTY(unregistered); /* sends, oldest first */

size_t pc_net_bulk_most(void)
{
    return pc_fabric_limits.message < LONGEST ? pc_fabric_limits.message : LONGEST;
}

static struct transfer *new_transfer(enum pc_operation_kind kind, struct pc_wire *wire,
                                     const struct pc_bulk *bulk)
{
    struct transfer *transfer = pc_alloc(sizeof *transfer);
    transfer->operation = (struct pc_operation){.kind = kind,
                                                .wire = wire,
                                                .bytes = bulk->bytes,
                                                .length = bulk->length,
                                                .is_tagged = true,
                                                .tag = bulk->tag};
    transfer->bulk = *bulk;
    return transfer;
}

static bool post_receive(struct pc_wire *wire, const struct pc_bulk *bulk)
{
    struct transfer *transfer = new_transfer(PC_RECEIVE_BULK, wire, bulk);
    if (!pc_fabric_register(&transfer->operation, bulk->length) ||
        pc_fabric_post(&transfer->operation, 0) != PC_POSTED) {
        pc_fabric_deregister(&transfer->operation);
        free(transfer);
        return false;
    }
    receives_posted++;
    wire->transfers++;
    pc_vigil_expect(wire);
    return true;
}

bool pc_net_receive_bulk(struct pc_wire *wire, struct pc_bulk *bulk)
{
    /* A provider may have few bits of tag, and the key's own is that of long frames. */
    static uint64_t count;
    count = count % pc_fabric_limits.tag_mask + 1;
    bulk->tag = (pc_frame_key + count) & pc_fabric_limits.tag_mask;
    pc_net_lock();
    bool posted = 2 * (receives_posted + 1) < pc_fabric_limits.receives && post_receive(wire, bulk);
    pc_net_unlock();
    return posted;
}

/* Memory that cannot be registered now may be once another send has ended. */
static void start_sends(void)
{
    while (!pc_list_is_empty(&unregistered)) {
        struct pc_operation *operation = PC_CONTAINER(unregistered.next, struct pc_operation, node);
        int process = operation->wire->process;
        if (!pc_fabric_register(operation, operation->length)) {
            if (sends_registered)
                return;
            pc_die("cannot send to rank %d on host %s: %s", process, pc_process_host_name(process),
                   pc_failure());
        }
        sends_registered++;
        pc_list_remove(&operation->node);
        pc_wire_send(operation);
    }
}

void pc_net_send_bulk(struct pc_wire *wire, const struct pc_bulk *bulk)
{
    pc_net_lock();
    wire->transfers++;
    pc_list_append(&unregistered, &new_transfer(PC_SEND_BULK, wire, bulk)->operation.node);
    start_sends();
    pc_net_unlock();
}

bool pc_bulk_has_ended(const struct pc_completion *completion)
{
    struct pc_operation *operation = completion->operation;
    bool receives = operation->kind == PC_RECEIVE_BULK;
    receives_posted -= receives;
    sends_registered -= !receives;
    pc_fabric_deregister(operation);
    start_sends();
    if (completion->error)
        return false;
    if (receives && completion->length != operation->length) {
        pc_vigil_failure(operation->wire, "it sent fewer bytes than it was asked for");
        return false;
    }
    pc_vigil_sign_of_life(operation->wire);
    return true;
}

void pc_bulk_deliver(struct pc_operation *operation)
{
    struct transfer *transfer = PC_CONTAINER(operation, struct transfer, operation);
    operation->wire->transfers--;
    pc_net_unlock();
    transfer->bulk.done(transfer->bulk.argument);
    free(transfer);
    pc_net_lock();
}
