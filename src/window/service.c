#include "window/service.h"

#include "base/memory.h"
#include "message/progress.h"
#include "message/route.h"
#include "window/batch.h"
#include "window/bundle.h"
#include "window/control.h"
#include "window/origin.h"

#include <string.h>

/* Far more than an origin that keeps to its limits can send before it has the lock. */
enum { MOST_HELD_BACK = 4 * PC_MOST_UNCONFIRMED };

/* An origin that waits for this rank's lock. */
struct pc_win_waiter {
    struct pc_list node;
    struct pc_ticket ticket;
    int rank;
    struct pc_list held_back; /* its later orders, which have been checked */
    size_t held_bytes;
};

struct held_order {
    struct pc_list node;
    struct pc_order order;
    char payload[];
};

/* A long put that is arriving. */
struct arrival {
    struct pc_win *win; /* held */
    int rank;
    uint64_t operation;
    int64_t bytes; /* 0 if it was refused */
};

static bool grant_everywhere(void);

/* Ranks that map the window release its lock without a packet, so waiters need a hook. */
static struct pc_hook granter = {PC_LIST_EMPTY(granter.node), grant_everywhere};
static struct pc_list contended = PC_LIST_EMPTY(contended);

static void refuse(const struct pc_win *win, int rank, struct pc_run run)
{
    pc_win_send(win, rank, (struct pc_order){.action = PC_ACTION_REFUSED}, &run, sizeof run);
}

static void serve_batch(struct pc_win *win, int rank, struct pc_order order,
                        const struct pc_strip *strips)
{
    static _Alignas(PC_CACHE_LINE) char before[PC_BATCH_MOST];
    struct pc_run stray;
    size_t bytes = 0;
    if (pc_win_is_dynamic(win) && !pc_batch_is_attached(win, strips, order.strips, &stray))
        refuse(win, rank, stray);
    else
        bytes = pc_batch_apply(pc_win_self(win), order, strips, before);
    if (order.action == PC_ACTION_FETCH)
        pc_win_send(win, rank, (struct pc_order){.action = PC_ACTION_FETCHED, .mark = order.mark},
                    before, bytes);
}

static void report_stored(struct pc_request *receive)
{
    struct arrival *arrival = receive->owner;
    if (arrival->bytes && (receive->status.bytes != arrival->bytes || receive->status.error))
        pc_win_refuse(arrival->win, arrival->rank, "a put's data has the wrong length");
    else
        pc_win_send(arrival->win, arrival->rank, (struct pc_order){.action = PC_ACTION_STORED},
                    &arrival->operation, sizeof arrival->operation);
    pc_win_dispatch();
    pc_release(arrival->win);
    free(arrival);
}

/* A refused run still has its message, but this end of it is empty. */
static void serve_long_run(struct pc_win *win, int rank, struct pc_order order,
                           const struct pc_long_run *wanted)
{
    struct pc_run run = wanted->run;
    if (pc_win_is_dynamic(win) &&
        !pc_ranges_cover(&win->regions, (uintptr_t)run.offset, run.length)) {
        refuse(win, rank, run);
        run.length = 0;
    }
    struct pc_data data = pc_bytes(pc_offset(win->base, run.offset), run.length);
    struct pc_route route = {win->comm, rank, PC_TAG_GET, PC_CHANNEL_SERVICE, 0};
    if (order.action == PC_ACTION_LONG_GET) {
        pc_win_dispatch();
        pc_release(pc_route_send(&route, &data));
        return;
    }
    route.tag = PC_TAG_PUT;
    struct arrival arrival = {pc_hold(win), rank, wanted->operation, run.length};
    struct pc_request *receive = pc_route_receive(&route, &data);
    pc_request_then(receive, report_stored, pc_clone(&arrival, sizeof arrival));
    pc_release(receive);
}

/* Any order to a target but a request for the lock. After an unlock, the caller grants. */
static void serve(struct pc_win *win, int rank, struct pc_order order, const void *payload)
{
    switch (order.action) {
    case PC_ACTION_APPLY:
    case PC_ACTION_FETCH:
        serve_batch(win, rank, order, payload);
        break;
    case PC_ACTION_LONG_PUT:
    case PC_ACTION_LONG_GET:
        serve_long_run(win, rank, order, payload);
        break;
    case PC_ACTION_CONFIRM:
        pc_fence();
        pc_win_send(win, rank, (struct pc_order){.action = PC_ACTION_CONFIRMED, .mark = order.mark},
                    NULL, 0);
        break;
    case PC_ACTION_UNLOCK:
        pc_control_release(win, pc_win_self(win)->control, order.detail);
        break;
    default:
        win->targets[rank].completes++;
    }
}

static void dismiss(struct pc_win *win, struct pc_win_waiter *waiter, bool granted)
{
    win->targets[waiter->rank].guest.waiter = NULL;
    if (granted)
        pc_win_tell(win, waiter->rank, PC_ACTION_GRANTED);
    for (struct held_order *held; (held = (void *)pc_list_pop(&waiter->held_back)); free(held))
        if (granted)
            serve(win, waiter->rank, held->order, held->payload);
    free(waiter);
}

/* Tickets are served in order, so only the first waiter needs a look. */
static bool admit_waiters(struct pc_win *win)
{
    bool moved = false;
    while (!pc_list_is_empty(&win->waiters)) {
        const struct pc_win_waiter *first = (struct pc_win_waiter *)win->waiters.next;
        if (!pc_ticket_is_served(win, pc_win_self(win)->control, first->ticket))
            return moved;
        dismiss(win, (struct pc_win_waiter *)pc_list_pop(&win->waiters), true);
        moved = true;
    }
    pc_list_remove(&win->queued);
    return moved;
}

bool pc_service_grant(struct pc_win *win)
{
    if (!admit_waiters(win))
        return false;
    pc_win_dispatch();
    return true;
}

static bool grant_everywhere(void)
{
    bool moved = false;
    for (struct pc_list *node = contended.next, *next; node != &contended; node = next) {
        next = node->next;
        moved |= pc_service_grant(PC_CONTAINER(node, struct pc_win, queued));
    }
    if (pc_list_is_empty(&contended))
        pc_hook_disable(&granter);
    return moved;
}

static void queue_for_lock(struct pc_win *win, int rank, enum pc_hold hold)
{
    struct pc_win_waiter *waiter = pc_alloc(sizeof *waiter);
    waiter->ticket = pc_ticket_take(pc_win_self(win)->control, hold);
    waiter->rank = rank;
    pc_list_init(&waiter->held_back);
    pc_list_append(&win->waiters, &waiter->node);
    win->targets[rank].guest = (struct pc_guest){hold, waiter};
    admit_waiters(win);
    if (!pc_list_is_empty(&win->waiters) && pc_list_is_empty(&win->queued)) {
        pc_list_append(&contended, &win->queued);
        pc_hook_enable(&granter);
    }
}

static void try_lock(struct pc_win *win, int rank)
{
    bool granted = pc_control_try_shared(pc_win_self(win)->control);
    win->targets[rank].guest.hold = granted ? PC_HOLD_SHARED : PC_HOLD_NONE;
    pc_win_tell(win, rank, granted ? PC_ACTION_GRANTED : PC_ACTION_DENIED);
}

static void hold_back(struct pc_win_waiter *waiter, struct pc_order order, const void *payload)
{
    struct held_order *held = pc_resize(NULL, 1, sizeof *held + order.length);
    held->order = order;
    memcpy(held->payload, payload, order.length);
    pc_list_append(&waiter->held_back, &held->node);
    waiter->held_bytes += sizeof *held + order.length;
}

/* What is wrong with an order to this target, whose length suits its action; or NULL. */
static const char *request_flaw(const struct pc_win *win, int rank, struct pc_order order,
                                const void *payload)
{
    const struct pc_guest *guest = &win->targets[rank].guest;
    bool names_a_lock = order.detail == PC_HOLD_SHARED || order.detail == PC_HOLD_EXCLUSIVE;
    if (guest->waiter && guest->waiter->held_bytes > MOST_HELD_BACK)
        return "an origin is too far ahead of its lock";
    switch (order.action) {
    case PC_ACTION_APPLY:
    case PC_ACTION_FETCH:
        return pc_batch_flaw(win, order, payload, pc_win_payload_most(win, rank));
    case PC_ACTION_LONG_PUT:
    case PC_ACTION_LONG_GET:
        return pc_run_is_inside(win, ((const struct pc_long_run *)payload)->run)
                   ? NULL
                   : "an access is outside the window";
    case PC_ACTION_LOCK:
    case PC_ACTION_TRY_LOCK:
        return names_a_lock && !guest->hold && !guest->waiter ? NULL : "a lock cannot be taken";
    case PC_ACTION_UNLOCK:
        return names_a_lock && guest->hold == order.detail ? NULL : "an unlock has no lock";
    default:
        return NULL;
    }
}

static void take_request(struct pc_win *win, int rank, struct pc_order order, const void *payload)
{
    struct pc_guest *guest = &win->targets[rank].guest;
    if (order.action == PC_ACTION_LOCK)
        queue_for_lock(win, rank, order.detail);
    else if (order.action == PC_ACTION_TRY_LOCK)
        try_lock(win, rank);
    else if (guest->waiter)
        hold_back(guest->waiter, order, payload);
    else
        serve(win, rank, order, payload);
    if (order.action == PC_ACTION_UNLOCK) {
        guest->hold = PC_HOLD_NONE;
        admit_waiters(win);
    }
}

static bool length_suits_action(struct pc_order order)
{
    switch (order.action) {
    case PC_ACTION_APPLY:
    case PC_ACTION_FETCH:
    case PC_ACTION_FETCHED:
        return true; /* its contents decide */
    case PC_ACTION_LONG_PUT:
    case PC_ACTION_LONG_GET:
        return order.length == sizeof(struct pc_long_run);
    case PC_ACTION_STORED:
        return order.length == sizeof(uint64_t);
    case PC_ACTION_REFUSED:
        return order.length == sizeof(struct pc_run);
    default:
        return order.length == 0;
    }
}

/* Returns what is wrong with the order, having done none of it, or NULL. */
static const char *take_order(int process, struct pc_order order, const void *payload)
{
    struct pc_comm *comm = pc_comm_of_context(order.context);
    if (!comm || !comm->attached[PC_SLOT_SERVICE])
        return NULL;
    struct pc_win *win = PC_CONTAINER(comm->attached[PC_SLOT_SERVICE], struct pc_win, service);
    int rank = pc_group_rank_of(win->comm->local, process);
    if (rank == PC_UNDEFINED)
        return "its sender is no member of the window";
    if (!length_suits_action(order))
        return "an order to a window has the wrong length";
    if (!pc_order_is_for_target(order))
        return pc_origin_hear(win, &win->targets[rank], order, payload);
    const char *flaw = request_flaw(win, rank, order, payload);
    if (!flaw)
        take_request(win, rank, order, payload);
    return flaw;
}

static const char *take_orders(const struct pc_packet *packet)
{
    const char *payload = packet->payload;
    struct pc_order order;
    memcpy(&order, &packet->label, sizeof order);
    for (size_t at = 0; order.length <= packet->length - at; at += sizeof order) {
        const char *flaw = take_order(packet->process, order, payload + at);
        at += (size_t)pc_round_up(order.length, 8);
        if (flaw || at >= packet->length)
            return flaw;
        if (packet->length - at < sizeof order)
            break;
        memcpy(&order, payload + at, sizeof order);
    }
    return "an order to a window is cut short";
}

static void on_packet(const struct pc_packet *packet)
{
    const char *flaw = take_orders(packet);
    if (flaw)
        pc_packet_refuse(packet, flaw);
    pc_win_dispatch();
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
    if (!win->comm->attached[PC_SLOT_SERVICE])
        return;
    win->comm->attached[PC_SLOT_SERVICE] = NULL;
    pc_win_dispatch();
    while (!pc_list_is_empty(&win->waiters))
        dismiss(win, (struct pc_win_waiter *)pc_list_pop(&win->waiters), false);
    pc_list_remove(&win->queued);
}
