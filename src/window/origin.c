#include "window/origin.h"

#include "base/spares.h"
#include "message/progress.h"
#include "message/route.h"
#include "message/stream.h"
#include "window/batch.h"

enum {
    BATCH_COST = 64,               /* besides its payload and its answer */
    MOST_UNCONFIRMED = 256 * 1024, /* for each target */
    MOST_MESSAGES = 256
};

struct operation {
    struct pc_list node;
    uint64_t number;
    int64_t parts; /* that have not ended; starting it is one */
    struct pc_target *target;
    struct pc_data result;      /* holds the type */
    struct pc_request *request; /* may be NULL */
};

static struct pc_spares spares = {.size = sizeof(struct operation)};

static struct operation *begin(struct pc_win *win, const struct pc_transfer *transfer,
                               struct pc_request *request)
{
    struct operation *operation = pc_spare_take(&spares);
    *operation = (struct operation){
        .number = ++win->operations, .parts = 1, .target = transfer->target, .request = request};
    if (transfer->result)
        operation->result = *transfer->result;
    pc_hold(operation->result.type);
    pc_list_append(&transfer->target->traffic.operations, &operation->node);
    return operation;
}

static void end_part(struct operation *operation)
{
    if (--operation->parts > 0)
        return;
    pc_list_remove(&operation->node);
    pc_release(operation->result.type);
    if (operation->request)
        pc_request_complete(operation->request);
    pc_spare_give_back(&spares, operation);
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
    struct operation *operation = message->owner;
    if (operation->result.type) {
        operation->target->traffic.messages--;
        if (message->status.bytes == 0)
            note_missing_data(operation);
    }
    end_part(operation);
}

static void confirm(struct pc_traffic *traffic, uint32_t mark)
{
    traffic->confirmed = traffic->sent - (uint32_t)((uint32_t)traffic->sent - mark);
}

static void take_fetched(const struct pc_packet *packet)
{
    const struct pc_receipt *receipt = packet->payload;
    struct operation *operation = (struct operation *)(uintptr_t)receipt->operation;
    int64_t bytes = (int64_t)(packet->length - sizeof *receipt);
    if (bytes)
        pc_stream_write(&operation->result, receipt->position, receipt + 1, bytes);
    else
        note_missing_data(operation);
    end_part(operation);
}

void pc_origin_hear(struct pc_target *target, struct pc_order order, const struct pc_packet *packet)
{
    struct pc_traffic *traffic = &target->traffic;
    const struct pc_receipt *receipt = packet->payload;
    const struct pc_run *run = packet->payload;
    switch (order.action) {
    case PC_ACTION_FETCHED:
        confirm(traffic, order.mark);
        take_fetched(packet);
        break;
    case PC_ACTION_STORED:
        traffic->messages--;
        end_part((struct operation *)(uintptr_t)receipt->operation);
        break;
    case PC_ACTION_CONFIRMED:
        confirm(traffic, order.mark);
        break;
    case PC_ACTION_GRANTED:
        target->hold = order.detail;
        traffic->wants_lock = false;
        break;
    case PC_ACTION_REFUSED:
        traffic->refused = true;
        traffic->bad_address = run->offset;
        traffic->bad_bytes = run->length;
        break;
    default:
        target->posts++;
    }
}

void pc_origin_ask(const struct pc_win *win, struct pc_target *target)
{
    struct pc_traffic *traffic = &target->traffic;
    if (traffic->asked == traffic->sent)
        return;
    traffic->asked = traffic->sent;
    struct pc_order order = {.action = PC_ACTION_CONFIRM, .mark = (uint32_t)traffic->sent};
    pc_win_send(win, target->rank, order, NULL, 0);
}

static bool has_room(void *argument)
{
    const struct pc_traffic *traffic = argument;
    return traffic->sent - traffic->confirmed < MOST_UNCONFIRMED &&
           traffic->messages < MOST_MESSAGES;
}

/* Returns the bytes of the stream that it took. */
static int64_t send_batch(struct pc_win *win, const struct pc_transfer *transfer,
                          struct operation *operation, int64_t at)
{
    struct pc_traffic *traffic = &transfer->target->traffic;
    struct pc_batch batch;
    pc_batch_make(&batch, transfer, (struct pc_receipt){(uintptr_t)operation, at});
    traffic->sent += BATCH_COST + batch.length;
    if (transfer->result) {
        operation->parts++;
        traffic->asked = traffic->sent += (uint64_t)batch.bytes;
    }
    batch.order.mark = (uint32_t)traffic->sent;
    pc_win_send(win, transfer->target->rank, batch.order, batch.payload, batch.length);
    if (traffic->sent - traffic->asked >= MOST_UNCONFIRMED / 4)
        pc_origin_ask(win, transfer->target);
    return batch.bytes;
}

/* True if the stream goes on from `at` with a long run that one message can carry. */
static bool find_long_run(const struct pc_transfer *transfer, int64_t at, struct pc_run *run,
                          struct pc_data *local)
{
    int64_t covered;
    if (transfer->element || transfer->bytes - at < PC_LONG_RUN)
        return false;
    *local = *pc_transfer_buffer(transfer);
    if (at > 0 && !pc_data_is_run(local))
        return false;
    pc_data_runs(&transfer->layout, at, transfer->bytes - at, run, 1, &covered);
    run->offset += transfer->offset;
    if (!pc_data_is_run(local))
        return run->length == transfer->bytes;
    *local = pc_bytes(pc_offset(pc_data_start(local), at), run->length);
    return run->length >= PC_LONG_RUN;
}

static void send_long_run(struct pc_win *win, struct operation *operation, struct pc_run run,
                          const struct pc_data *local)
{
    bool gets = operation->result.type;
    int rank = operation->target->rank;
    struct pc_long_run wanted = {{(uintptr_t)operation, 0}, run};
    struct pc_order order = {.action = gets ? PC_ACTION_LONG_GET : PC_ACTION_LONG_PUT};
    struct pc_route route = {win->comm, rank, gets ? PC_TAG_GET : PC_TAG_PUT, PC_CHANNEL_SERVICE,
                             0};
    operation->target->traffic.messages++;
    operation->parts += gets ? 1 : 2;
    pc_win_send(win, rank, order, &wanted, sizeof wanted);
    struct pc_request *message =
        gets ? pc_route_receive(&route, local) : pc_route_send(&route, local);
    pc_request_then(message, end_message, operation);
    pc_release(message);
}

void pc_transfer_by_packets(struct pc_win *win, const struct pc_transfer *transfer,
                            struct pc_request *request)
{
    struct pc_traffic *traffic = &transfer->target->traffic;
    /* Other threads may free the types while this one waits. */
    struct pc_type *held[] = {pc_hold(transfer->layout.type),
                              pc_hold(pc_transfer_buffer(transfer)->type)};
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
    end_part(operation);
    pc_release(held[0]);
    pc_release(held[1]);
}

/* What a flush waits for. Other threads may go on starting more. */
struct goal {
    const struct pc_traffic *traffic;
    uint64_t last_operation, confirmed;
};

static bool is_reached(void *argument)
{
    const struct goal *goal = argument;
    const struct pc_list *pending = &goal->traffic->operations;
    return goal->traffic->confirmed >= goal->confirmed &&
           (pc_list_is_empty(pending) ||
            ((const struct operation *)pending->next)->number > goal->last_operation);
}

int pc_origin_flush(struct pc_win *win, struct pc_target *first, int count, bool remotely)
{
    uint64_t last_operation = win->operations;
    for (int i = 0; remotely && i < count; i++)
        pc_origin_ask(win, &first[i]);
    struct pc_target *refuser = NULL;
    for (struct pc_target *target = first; target < first + count; target++) {
        struct goal goal = {&target->traffic, last_operation, remotely ? target->traffic.asked : 0};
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
