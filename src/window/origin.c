#include "window/origin.h"

#include "base/spares.h"
#include "message/progress.h"
#include "message/route.h"
#include "message/stream.h"
#include "window/batch.h"
#include "window/bundle.h"

enum { BATCH_COST = 64 }; /* besides its payload and its answer */

enum { LONG_RUN = 16 * 1024 }; /* and longer ones go as messages */

_Static_assert(2 * PC_MOST_UNCONFIRMED < PC_MARK_MASK, "a mark names one total");

struct operation {
    struct pc_list node;
    uint64_t number;
    int64_t parts; /* that have not ended; starting it is one */
    const struct pc_win *win;
    struct pc_target *target;
    struct pc_data result;      /* holds the type */
    struct pc_request *request; /* may be NULL */
};

/* A part of an operation that waits for an answer. The answer itself never says where it goes. */
struct part {
    struct pc_list node;
    struct operation *operation;
    int64_t position, bytes; /* in the stream */
    uint32_t mark;
};

int pc_origin_locks_asked;

static struct pc_spares spare_operations = {.size = sizeof(struct operation)};
static struct pc_spares spare_parts = {.size = sizeof(struct part)};

static struct operation *begin(struct pc_win *win, const struct pc_transfer *transfer,
                               struct pc_request *request)
{
    struct operation *operation = pc_spare_take(&spare_operations);
    *operation = (struct operation){.number = ++win->operations,
                                    .parts = 1,
                                    .win = win,
                                    .target = transfer->target,
                                    .request = request};
    if (transfer->result)
        operation->result = *transfer->result;
    pc_hold(operation->result.type);
    pc_list_append(&transfer->target->traffic.operations, &operation->node);
    return operation;
}

static void count_down(struct operation *operation)
{
    if (--operation->parts > 0)
        return;
    pc_list_remove(&operation->node);
    pc_release(operation->result.type);
    if (operation->request)
        pc_request_complete(operation->request);
    pc_spare_give_back(&spare_operations, operation);
}

/* `due` is the list in which the answer will look for it, or NULL. */
static struct part *begin_part(struct operation *operation, int64_t position, int64_t bytes,
                               struct pc_list *due)
{
    struct part *part = pc_spare_take(&spare_parts);
    *part = (struct part){PC_LIST_EMPTY(part->node), operation, position, bytes,
                          operation->target->traffic.sent & PC_MARK_MASK};
    if (due)
        pc_list_append(due, &part->node);
    operation->parts++;
    return part;
}

static void end_part(struct part *part)
{
    pc_list_remove(&part->node);
    count_down(part->operation);
    pc_spare_give_back(&spare_parts, part);
}

static int describe_refusal(const struct pc_target *target)
{
    return pc_not_attached(target->rank, target->traffic.bad_address, target->traffic.bad_bytes);
}

/* Whoever waits for a request would otherwise take its buffer for filled. */
static void note_missing_data(const struct operation *operation)
{
    if (operation->request)
        pc_request_fail(operation->request, describe_refusal(operation->target));
}

static void end_message(struct pc_request *message)
{
    struct part *part = message->owner;
    const struct operation *operation = part->operation;
    if (operation->result.type) {
        operation->target->traffic.messages--;
        if (message->status.bytes == 0 && pc_win_is_dynamic(operation->win))
            note_missing_data(operation);
        else if (message->status.bytes != part->bytes || message->status.error)
            pc_win_refuse(operation->win, operation->target->rank,
                          "a get's data has the wrong length");
    }
    end_part(part);
}

static const char *take_confirmation(struct pc_traffic *traffic, uint32_t mark)
{
    uint64_t behind = (traffic->asked - mark) & PC_MARK_MASK;
    if (behind > traffic->asked - traffic->confirmed)
        return "a window's target confirms what it was not asked";
    traffic->confirmed = traffic->asked - behind;
    return NULL;
}

static const char *take_fetched(const struct pc_win *win, struct pc_traffic *traffic,
                                struct pc_order order, const void *data)
{
    struct part *part = (struct part *)traffic->fetches.next;
    if (pc_list_is_empty(&traffic->fetches) || part->mark != order.mark)
        return "a window's target answers what it was not asked";
    if (order.length != part->bytes && (order.length || !pc_win_is_dynamic(win)))
        return "a get's data has the wrong length";
    const char *flaw = take_confirmation(traffic, order.mark);
    if (flaw)
        return flaw;
    if (order.length)
        pc_stream_write(&part->operation->result, part->position, data, part->bytes);
    else
        note_missing_data(part->operation);
    end_part(part);
    return NULL;
}

static const char *take_stored(struct pc_traffic *traffic, const uint64_t *number)
{
    for (struct pc_list *node = traffic->stores.next; node != &traffic->stores; node = node->next) {
        struct part *part = (struct part *)node;
        if (part->operation->number == *number) {
            traffic->messages--;
            end_part(part);
            return NULL;
        }
    }
    return "a window's target has stored what was not sent";
}

static const char *take_lock(struct pc_target *target, bool granted)
{
    enum pc_asking asking = target->traffic.asking;
    if (asking == PC_ASKING_NOT || (!granted && asking != PC_ASKING_TO_TRY))
        return "an answer about a lock fits no request";
    if (!granted)
        target->hold = PC_HOLD_NONE;
    target->traffic.asking = PC_ASKING_NOT;
    pc_origin_locks_asked--;
    return NULL;
}

static const char *take_refusal(const struct pc_win *win, struct pc_traffic *traffic,
                                const struct pc_run *run)
{
    if (!pc_win_is_dynamic(win))
        return "an access is refused in a window that is not dynamic";
    traffic->refused = true;
    traffic->bad_address = run->offset;
    traffic->bad_bytes = run->length;
    return NULL;
}

const char *pc_origin_hear(const struct pc_win *win, struct pc_target *target,
                           struct pc_order order, const void *payload)
{
    switch (order.action) {
    case PC_ACTION_FETCHED:
        return take_fetched(win, &target->traffic, order, payload);
    case PC_ACTION_STORED:
        return take_stored(&target->traffic, payload);
    case PC_ACTION_CONFIRMED:
        return take_confirmation(&target->traffic, order.mark);
    case PC_ACTION_GRANTED:
    case PC_ACTION_DENIED:
        return take_lock(target, order.action == PC_ACTION_GRANTED);
    case PC_ACTION_REFUSED:
        return take_refusal(win, &target->traffic, payload);
    default:
        target->posts++;
        return NULL;
    }
}

void pc_origin_request_lock(const struct pc_win *win, struct pc_target *target,
                            enum pc_asking asking, enum pc_hold hold)
{
    target->hold = hold;
    target->traffic.asking = asking;
    pc_origin_locks_asked++;
    enum pc_action action = asking == PC_ASKING_TO_TRY ? PC_ACTION_TRY_LOCK : PC_ACTION_LOCK;
    pc_win_send(win, target->rank, (struct pc_order){.action = action, .detail = hold}, NULL, 0);
}

static bool is_answered(void *argument)
{
    return ((const struct pc_traffic *)argument)->asking == PC_ASKING_NOT;
}

void pc_origin_await_lock(struct pc_target *target)
{
    if (!is_answered(&target->traffic))
        pc_wait_until(is_answered, &target->traffic);
}

void pc_origin_ask(const struct pc_win *win, struct pc_target *target)
{
    struct pc_traffic *traffic = &target->traffic;
    if (traffic->asked == traffic->sent)
        return;
    traffic->asked = traffic->sent;
    struct pc_order order = {.action = PC_ACTION_CONFIRM, .mark = traffic->sent & PC_MARK_MASK};
    pc_win_send(win, target->rank, order, NULL, 0);
}

static bool has_room(void *argument)
{
    const struct pc_traffic *traffic = argument;
    return traffic->sent - traffic->confirmed < PC_MOST_UNCONFIRMED &&
           traffic->messages < PC_MOST_LONG_RUNS;
}

/* Returns the bytes of the stream that it took. */
static int64_t send_batch(struct pc_win *win, const struct pc_transfer *transfer,
                          struct operation *operation, int64_t at)
{
    struct pc_traffic *traffic = &transfer->target->traffic;
    static struct pc_batch batch; /* too large for a thread's stack; nothing here unlocks */
    pc_batch_make(&batch, transfer, at, pc_win_payload_most(win, transfer->target->rank));
    traffic->sent += BATCH_COST + batch.length;
    if (transfer->result) {
        traffic->asked = traffic->sent += (uint64_t)batch.bytes;
        begin_part(operation, at, batch.bytes, &traffic->fetches);
    }
    batch.order.mark = traffic->sent & PC_MARK_MASK;
    pc_win_send(win, transfer->target->rank, batch.order, batch.payload, batch.length);
    if (traffic->sent - traffic->asked >= PC_MOST_UNCONFIRMED / 4)
        pc_origin_ask(win, transfer->target);
    return batch.bytes;
}

/* True if the stream goes on from `at` with a long run that one message can carry. */
static bool find_long_run(const struct pc_transfer *transfer, int64_t at, struct pc_run *run,
                          struct pc_data *local)
{
    int64_t covered;
    if (transfer->element || transfer->bytes - at < LONG_RUN)
        return false;
    *local = *pc_transfer_buffer(transfer);
    if (at > 0 && !pc_data_is_run(local))
        return false;
    pc_data_runs(&transfer->layout, at, transfer->bytes - at, run, 1, &covered);
    run->offset += transfer->offset;
    if (!pc_data_is_run(local))
        return run->length == transfer->bytes;
    *local = pc_bytes(pc_offset(pc_data_start(local), at), run->length);
    return run->length >= LONG_RUN;
}

static void send_long_run(struct pc_win *win, struct operation *operation, struct pc_run run,
                          const struct pc_data *local)
{
    bool gets = operation->result.type;
    int rank = operation->target->rank;
    struct pc_long_run wanted = {operation->number, run};
    struct pc_order order = {.action = gets ? PC_ACTION_LONG_GET : PC_ACTION_LONG_PUT};
    struct pc_route route = {win->comm, rank, gets ? PC_TAG_GET : PC_TAG_PUT, PC_CHANNEL_SERVICE,
                             0};
    operation->target->traffic.messages++;
    if (!gets)
        begin_part(operation, 0, 0, &operation->target->traffic.stores);
    pc_win_send(win, rank, order, &wanted, sizeof wanted);
    pc_win_dispatch();
    struct pc_request *message =
        gets ? pc_route_receive(&route, local) : pc_route_send(&route, local);
    pc_request_then(message, end_message, begin_part(operation, 0, run.length, NULL));
    pc_release(message);
}

void pc_transfer_by_packets(struct pc_win *win, const struct pc_transfer *transfer,
                            struct pc_request *request)
{
    struct pc_traffic *traffic = &transfer->target->traffic;
    /* Other threads may free the types while this one waits. */
    struct pc_type *held[] = {pc_hold(transfer->layout.type),
                              pc_hold(pc_transfer_buffer(transfer)->type)};
    /* Its answer can be on its way while the user computes. Those that follow it can gather. */
    bool leads = transfer->result && pc_list_is_empty(&traffic->fetches) && !traffic->asking;
    struct operation *operation = begin(win, transfer, request);
    for (int64_t at = 0; at < transfer->bytes;) {
        if (!has_room(traffic))
            pc_wait_until(has_room, traffic);
        struct pc_run run;
        struct pc_data local;
        if (find_long_run(transfer, at, &run, &local)) {
            send_long_run(win, operation, run, &local);
            at += run.length;
        } else {
            at += send_batch(win, transfer, operation, at);
        }
    }
    if (leads)
        pc_win_dispatch();
    count_down(operation);
    pc_release(held[0]);
    pc_release(held[1]);
}

/* What a flush waits for. Other threads may go on starting more. */
struct goal {
    const struct pc_traffic *traffic;
    uint64_t last_operation, confirmed;
    bool remotely;
};

static bool is_reached(void *argument)
{
    const struct goal *goal = argument;
    const struct pc_list *pending = &goal->traffic->operations;
    return goal->traffic->confirmed >= goal->confirmed &&
           !(goal->remotely && goal->traffic->asking == PC_ASKING_AHEAD) &&
           (pc_list_is_empty(pending) ||
            ((const struct operation *)pending->next)->number > goal->last_operation);
}

int pc_origin_flush(struct pc_win *win, struct pc_target *first, int count, bool remotely)
{
    uint64_t last_operation = win->operations;
    for (int i = 0; remotely && i < count; i++)
        pc_origin_ask(win, &first[i]);
    pc_win_dispatch();
    struct pc_target *refuser = NULL;
    for (struct pc_target *target = first; target < first + count; target++) {
        struct goal goal = {&target->traffic, last_operation, remotely ? target->traffic.asked : 0,
                            remotely};
        if (!is_reached(&goal))
            pc_wait_until(is_reached, &goal);
        if (target->traffic.refused)
            refuser = target;
        target->traffic.refused = false;
    }
    return refuser ? describe_refusal(refuser) : 0;
}

static bool has_no_messages(void *argument)
{
    return ((const struct pc_traffic *)argument)->messages == 0;
}

void pc_origin_await_messages(struct pc_target *target)
{
    if (!has_no_messages(&target->traffic))
        pc_wait_until(has_no_messages, &target->traffic);
}
