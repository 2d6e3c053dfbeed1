#include "collective/schedule.h"

#include "base/memory.h"
#include "collective/scratch.h"

enum { FIRST_STEP_ROOM = 8, SPARE_STEP_ROOM = 1024 };

/* The last one that ended, so that a run of blocking calls allocates nothing. */
static struct pc_schedule *spare;

static const struct pc_request_class one_time = {.destroy = pc_schedule_destroy};
static const struct pc_request_class persistent = {.start = pc_schedule_start,
                                                   .destroy = pc_schedule_destroy};

struct pc_schedule *pc_schedule_new(const struct pc_call *call, struct pc_op *op)
{
    struct pc_schedule *schedule = spare ? spare : pc_alloc(sizeof *schedule);
    spare = NULL;
    pc_request_init(&schedule->request, call->form.persistent ? &persistent : &one_time,
                    &call->comm->entity);
    schedule->call = *call;
    schedule->rank = call->comm->rank;
    schedule->size = call->comm->local->size;
    schedule->op = pc_hold(op);
    schedule->step_count = 0;
    schedule->scratch = NULL;
    schedule->out_of_memory = schedule->error_is_hearsay = false;
    pc_list_init(&schedule->ready);
    return schedule;
}

void pc_schedule_destroy(struct pc_request *request)
{
    struct pc_schedule *schedule = PC_CONTAINER(request, struct pc_schedule, request);
    for (size_t i = 0; i < schedule->step_count; i++) {
        pc_release(schedule->steps[i].data.type);
        if (schedule->steps[i].kind == PC_STEP_COPY)
            pc_release(schedule->steps[i].source.type);
    }
    pc_release(schedule->op);
    pc_scratch_give_back(schedule->scratch);
    if (!spare && schedule->step_room <= SPARE_STEP_ROOM) {
        spare = schedule;
        return;
    }
    free(schedule->steps);
    free(schedule);
}

static struct pc_step *add_step(struct pc_schedule *schedule, enum pc_step_kind kind,
                                struct pc_data data)
{
    if (schedule->step_count == schedule->step_room) {
        schedule->step_room = schedule->step_room ? 2 * schedule->step_room : FIRST_STEP_ROOM;
        schedule->steps = pc_resize(schedule->steps, schedule->step_room, sizeof *schedule->steps);
    }
    struct pc_step *step = &schedule->steps[schedule->step_count++];
    step->kind = kind;
    step->data = data;
    pc_hold(data.type);
    return step;
}

static void add_transfer(struct pc_schedule *schedule, enum pc_step_kind kind, int rank,
                         struct pc_data data, bool across)
{
    struct pc_step *step = add_step(schedule, kind, data);
    step->schedule = schedule;
    step->peer = rank;
    step->inner = !across && pc_comm_is_inter(schedule->call.comm);
}

void pc_add_send(struct pc_schedule *schedule, int rank, struct pc_data data)
{
    add_transfer(schedule, PC_STEP_SEND, rank, data, false);
}

void pc_add_receive(struct pc_schedule *schedule, int rank, struct pc_data data)
{
    add_transfer(schedule, PC_STEP_RECEIVE, rank, data, false);
}

void pc_add_send_across(struct pc_schedule *schedule, int rank, struct pc_data data)
{
    add_transfer(schedule, PC_STEP_SEND, rank, data, true);
}

void pc_add_receive_across(struct pc_schedule *schedule, int rank, struct pc_data data)
{
    add_transfer(schedule, PC_STEP_RECEIVE, rank, data, true);
}

void pc_add_wait(struct pc_schedule *schedule)
{
    if (schedule->step_count && schedule->steps[schedule->step_count - 1].kind != PC_STEP_WAIT)
        add_step(schedule, PC_STEP_WAIT, (struct pc_data){0});
}

void pc_add_copy(struct pc_schedule *schedule, struct pc_data to, struct pc_data from)
{
    if (to.base == from.base && to.count == from.count && to.type == from.type)
        return;
    add_step(schedule, PC_STEP_COPY, to)->source = from;
    pc_hold(from.type);
}

void pc_add_reduce(struct pc_schedule *schedule, struct pc_data out, struct pc_data left,
                   struct pc_data right)
{
    if (!out.count)
        return;
    struct pc_step *step = add_step(schedule, PC_STEP_REDUCE, out);
    step->left = left.base;
    step->right = right.base;
}

struct pc_data pc_add_scratch(struct pc_schedule *schedule, int64_t count, struct pc_type *type)
{
    struct pc_data data = {NULL, count, type};
    if (count && !pc_scratch_take(&schedule->scratch, &data))
        schedule->out_of_memory = true;
    return data;
}

struct pc_blocks pc_add_scratch_blocks(struct pc_schedule *schedule, struct pc_blocks shape,
                                       int first, int end)
{
    shape.base = NULL;
    struct pc_data range = pc_block_range(&shape, first, end);
    shape.base = pc_offset(pc_add_scratch_like(schedule, range).base, -(intptr_t)range.base);
    return shape;
}
