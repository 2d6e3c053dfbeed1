/* Runs schedules.
 *
 * A blocking call runs its own. Any other schedule is run first by the call that starts it, and
 * after each wait by a progress hook, which sees only those whose transfers have all ended. So a
 * poll costs nothing for a schedule that is waiting, and no step runs in a packet handler.
 *
 * Whoever runs a schedule counts as one of its transfers in flight. That keeps it off the ready
 * list, and so away from other threads, while a user's operation runs unlocked.
 */
#include "base/lane.h"
#include "collective/schedule.h"
#include "collective/scratch.h"
#include "job/spread.h"
#include "message/progress.h"
#include "message/route.h"
#include "object/errhandler.h"

static bool run_ready(void);

static struct pc_list ready = PC_LIST_EMPTY(ready);
static struct pc_hook hook = {PC_LIST_EMPTY(hook.node), run_ready};

/* After an error the steps go on, so that no other rank is left waiting for this one. */
static void check(struct pc_schedule *schedule, const struct pc_arrival *arrival)
{
    if (pc_likely(pc_arrival_agrees(&schedule->call, arrival)))
        return;
    /* What a sound rank says is nearer to the cause than another rank's failure. */
    bool hearsay = (arrival->stamp ^ schedule->call.stamp) == PC_STAMP_SPOILED;
    if (schedule->error_is_hearsay && !hearsay)
        schedule->request.status.error = 0;
    if (!schedule->request.status.error)
        schedule->error_is_hearsay = hearsay;
    pc_request_fail(&schedule->request, pc_disagreement(&schedule->call, arrival));
}

/* Ranks that disagree may go on to wait for each other, and across hosts nobody would report that.
 * So there, an error that is going to end the job does not wait for the end of the call. */
static bool is_doomed(const struct pc_schedule *schedule)
{
    if (pc_likely(!schedule->request.status.error) || !pc_spread.networked)
        return false;
    const struct pc_entity *comm = &schedule->call.comm->entity;
    const struct pc_errhandler *handler = comm->errhandler;
    return comm->object.handle && !schedule->error_is_hearsay &&
           (!handler || handler == &pc_errors_are_fatal || handler == &pc_errors_abort);
}

static void transfer_ended(struct pc_request *transfer)
{
    const struct pc_step *step = transfer->owner;
    const struct pc_status *status = &transfer->status;
    struct pc_schedule *schedule = step->schedule;
    if (pc_unlikely(status->error && status->error != PC_ERR_TRUNCATE))
        pc_request_fail(&schedule->request, pc_request_error(transfer));
    else if (step->kind == PC_STEP_RECEIVE)
        check(schedule,
              &(struct pc_arrival){step->peer, status->stamp, status->error ? -1 : status->bytes,
                                   pc_data_size(&step->data)});
    pc_release(transfer);
    bool goes_on = --schedule->in_flight == 0 || is_doomed(schedule);
    if (goes_on && schedule->call.form.request && pc_list_is_empty(&schedule->ready)) {
        pc_list_append(&ready, &schedule->ready);
        pc_hook_enable(&hook);
    }
}

static void start_transfer(struct pc_schedule *schedule, struct pc_step *step)
{
    const struct pc_call *call = &schedule->call;
    struct pc_route route = {
        .comm = step->inner ? call->comm->inner : call->comm,
        .rank = step->peer,
        .tag = call->tag | (step->inner ? PC_TAG_INNER : 0),
        .channel = PC_CHANNEL_COLLECTIVE,
        .stamp = call->stamp | (schedule->request.status.error ? PC_STAMP_SPOILED : 0),
    };
    bool sends = step->kind == PC_STEP_SEND;
    if (sends && pc_route_try_send(&route, &step->data))
        return;
    schedule->in_flight++;
    pc_request_then(sends ? pc_route_send(&route, &step->data)
                          : pc_route_receive(&route, &step->data),
                    transfer_ended, step);
}

static void copy(struct pc_schedule *schedule, const struct pc_step *step)
{
    int64_t bytes = pc_data_size(&step->source), room = pc_data_size(&step->data);
    check(schedule, &(struct pc_arrival){step->peer, schedule->call.stamp, bytes, room});
    if (bytes && room)
        pc_data_copy(&step->data, &step->source, pc_min(bytes, room));
}

/* A user's function can leave its result only on the right. */
static void reduce(struct pc_op *op, const struct pc_step *step)
{
    const struct pc_data *out = &step->data;
    struct pc_data sum = *out;
    if (op->function && out->base == step->left)
        sum.base = step->right;
    pc_op_apply(op, step->left, step->right, sum.base, sum.count, sum.type);
    if (sum.base != out->base)
        pc_data_copy(out, &sum, pc_data_size(out));
}

/* Runs steps until one must wait. Returns true at the end. */
static bool run(struct pc_schedule *schedule)
{
    schedule->in_flight++;
    while (schedule->next < schedule->step_count && !is_doomed(schedule)) {
        struct pc_step *step = &schedule->steps[schedule->next++];
        if (step->kind == PC_STEP_SEND || step->kind == PC_STEP_RECEIVE)
            start_transfer(schedule, step);
        else if (step->kind == PC_STEP_COPY)
            copy(schedule, step);
        else if (step->kind == PC_STEP_REDUCE && !schedule->request.status.error)
            reduce(schedule->op, step);
        else if (step->kind == PC_STEP_WAIT && schedule->in_flight > 1)
            break;
    }
    if (is_doomed(schedule))
        pc_raise(&schedule->call.comm->entity, pc_request_error(&schedule->request),
                 pc_lane.call.name);
    return --schedule->in_flight == 0;
}

static bool run_ready(void)
{
    bool moved = false;
    for (struct pc_list *node; (node = pc_list_pop(&ready)); moved = true) {
        struct pc_schedule *schedule = PC_CONTAINER(node, struct pc_schedule, ready);
        if (run(schedule))
            pc_request_complete(&schedule->request);
    }
    if (pc_list_is_empty(&ready))
        pc_hook_disable(&hook);
    return moved;
}

int pc_schedule_start(struct pc_request *request)
{
    struct pc_schedule *schedule = PC_CONTAINER(request, struct pc_schedule, request);
    schedule->next = 0;
    schedule->error_is_hearsay = false;
    if (run(schedule))
        pc_request_complete(request);
    return 0;
}

static bool has_landed(void *schedule)
{
    return !((struct pc_schedule *)schedule)->in_flight || is_doomed(schedule);
}

static int run_to_end(struct pc_schedule *schedule)
{
    pc_request_activate(&schedule->request);
    schedule->next = 0;
    while (!run(schedule))
        pc_wait_until(has_landed, schedule);
    pc_request_complete(&schedule->request);
    return pc_request_finish(&schedule->request, NULL);
}

int pc_schedule_submit(struct pc_schedule *schedule)
{
    struct pc_form form = schedule->call.form;
    if (pc_unlikely(schedule->out_of_memory)) {
        pc_release(schedule);
        return pc_scratch_ran_out();
    }
    if (!form.request)
        return run_to_end(schedule);
    *form.request = &schedule->request;
    if (form.persistent)
        return 0;
    pc_request_activate(&schedule->request);
    return pc_schedule_start(&schedule->request);
}
