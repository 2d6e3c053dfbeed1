#include "window/service.h"

#include "base/memory.h"
#include "message/outbox.h"
#include "message/progress.h"
#include "message/route.h"
#include "window/batch.h"
#include "window/control.h"
#include "window/origin.h"

#include <string.h>

/* An origin that waits for this rank's lock. */
struct waiter {
    struct pc_list node;
    struct pc_ticket ticket;
    int rank;
};

/* A long put that is arriving. */
struct arrival {
    struct pc_win *win;
    int rank;
    struct pc_receipt receipt;
};

static bool grant_everywhere(void);

/* Ranks that map the window release its lock without a packet, so waiters need a hook. */
static struct pc_hook hook = {PC_LIST_EMPTY(hook.node), grant_everywhere};
static struct pc_list contended = PC_LIST_EMPTY(contended);

void pc_win_send(const struct pc_win *win, int rank, struct pc_order order, const void *payload,
                 size_t length)
{
    order.context = pc_comm_context_at(win->comm, rank);
    order.rank = (uint32_t)win->comm->rank;
    struct pc_label label;
    memcpy(&label, &order, sizeof label);
    pc_post(pc_win_process(win, rank), PC_PACKET_WINDOW, label, payload, length);
}

static void answer_lock(const struct pc_win *win, int rank, enum pc_hold hold)
{
    pc_win_send(win, rank, (struct pc_order){.action = PC_ACTION_GRANTED, .detail = hold}, NULL, 0);
}

/* Tickets are served in order, so only the first waiter needs a look. */
bool pc_service_grant(struct pc_win *win)
{
    bool moved = false;
    while (!pc_list_is_empty(&win->waiters)) {
        struct waiter *waiter = (struct waiter *)win->waiters.next;
        if (!pc_ticket_is_served(win, pc_win_self(win)->control, waiter->ticket))
            return moved;
        answer_lock(win, waiter->rank, waiter->ticket.hold);
        free(pc_list_pop(&win->waiters));
        moved = true;
    }
    pc_list_remove(&win->queued);
    return moved;
}

static bool grant_everywhere(void)
{
    bool moved = false;
    for (struct pc_list *node = contended.next, *next; node != &contended; node = next) {
        next = node->next;
        moved |= pc_service_grant(PC_CONTAINER(node, struct pc_win, queued));
    }
    if (pc_list_is_empty(&contended))
        pc_hook_disable(&hook);
    return moved;
}

static void queue_for_lock(struct pc_win *win, int rank, enum pc_hold hold)
{
    struct waiter *waiter = pc_alloc(sizeof *waiter);
    waiter->ticket = pc_ticket_take(pc_win_self(win)->control, hold);
    waiter->rank = rank;
    pc_list_append(&win->waiters, &waiter->node);
    pc_service_grant(win);
    if (!pc_list_is_empty(&win->waiters) && pc_list_is_empty(&win->queued)) {
        pc_list_append(&contended, &win->queued);
        pc_hook_enable(&hook);
    }
}

static void refuse(const struct pc_win *win, int rank, struct pc_run run)
{
    pc_win_send(win, rank, (struct pc_order){.action = PC_ACTION_REFUSED}, &run, sizeof run);
}

static void serve_batch(struct pc_win *win, struct pc_order order, const char *payload)
{
    struct {
        struct pc_receipt receipt;
        char data[PC_PACKET_MOST];
    } answer;
    bool fetches = order.action == PC_ACTION_FETCH;
    if (fetches) {
        memcpy(&answer.receipt, payload, sizeof answer.receipt);
        payload += sizeof answer.receipt;
    }
    const struct pc_strip *strips = (const struct pc_strip *)payload;
    struct pc_run stray;
    size_t bytes = 0;
    if (pc_win_is_dynamic(win) && !pc_batch_is_attached(win, strips, order.strips, &stray))
        refuse(win, order.rank, stray);
    else
        bytes = pc_batch_apply(pc_win_self(win), order, strips, answer.data);
    if (fetches)
        pc_win_send(win, order.rank,
                    (struct pc_order){.action = PC_ACTION_FETCHED, .mark = order.mark}, &answer,
                    sizeof answer.receipt + bytes);
}

static void report_stored(struct pc_request *receive)
{
    struct arrival *arrival = receive->owner;
    pc_win_send(arrival->win, arrival->rank, (struct pc_order){.action = PC_ACTION_STORED},
                &arrival->receipt, sizeof arrival->receipt);
    free(arrival);
}

/* A refused run still has its message, but this end of it is empty. */
static void serve_long_run(struct pc_win *win, struct pc_order order,
                           const struct pc_long_run *wanted)
{
    struct pc_run run = wanted->run;
    if (pc_win_is_dynamic(win) &&
        !pc_ranges_cover(&win->regions, (uintptr_t)run.offset, run.length)) {
        refuse(win, order.rank, run);
        run.length = 0;
    }
    struct pc_data data = pc_bytes(pc_offset(win->base, run.offset), run.length);
    struct pc_route route = {win->comm, order.rank, PC_TAG_GET, PC_CHANNEL_SERVICE, 0};
    if (order.action == PC_ACTION_LONG_GET) {
        pc_release(pc_route_send(&route, &data));
        return;
    }
    route.tag = PC_TAG_PUT;
    struct arrival arrival = {win, order.rank, wanted->receipt};
    struct pc_request *receive = pc_route_receive(&route, &data);
    pc_request_then(receive, report_stored, pc_clone(&arrival, sizeof arrival));
    pc_release(receive);
}

static void serve(struct pc_win *win, struct pc_order order, const struct pc_packet *packet)
{
    struct pc_control *control = pc_win_self(win)->control;
    switch (order.action) {
    case PC_ACTION_APPLY:
    case PC_ACTION_FETCH:
        serve_batch(win, order, packet->payload);
        break;
    case PC_ACTION_LONG_PUT:
    case PC_ACTION_LONG_GET:
        serve_long_run(win, order, packet->payload);
        break;
    case PC_ACTION_CONFIRM:
        pc_fence();
        pc_win_send(win, order.rank,
                    (struct pc_order){.action = PC_ACTION_CONFIRMED, .mark = order.mark}, NULL, 0);
        break;
    case PC_ACTION_LOCK:
        queue_for_lock(win, order.rank, order.detail);
        break;
    case PC_ACTION_TRY_LOCK:
        answer_lock(win, order.rank,
                    pc_control_try_shared(control) ? PC_HOLD_SHARED : PC_HOLD_NONE);
        break;
    case PC_ACTION_UNLOCK:
        pc_control_release(win, control, order.detail);
        pc_service_grant(win);
        break;
    case PC_ACTION_COMPLETE:
        win->completions_due--;
        break;
    default:
        pc_origin_hear(&win->targets[order.rank], order, packet);
    }
}

static void on_packet(const struct pc_packet *packet)
{
    struct pc_order order;
    memcpy(&order, &packet->label, sizeof order);
    struct pc_comm *comm = pc_comm_of_context(order.context);
    struct pc_attachment *service = comm ? comm->attached[PC_SLOT_SERVICE] : NULL;
    if (service)
        serve(PC_CONTAINER(service, struct pc_win, service), order, packet);
}

void pc_service_start(struct pc_win *win)
{
    pc_transport_on(PC_PACKET_WINDOW, on_packet);
    pc_list_init(&win->waiters);
    pc_list_init(&win->queued);
    win->comm->attached[PC_SLOT_SERVICE] = &win->service;
}

void pc_service_stop(struct pc_win *win)
{
    win->comm->attached[PC_SLOT_SERVICE] = NULL;
}
