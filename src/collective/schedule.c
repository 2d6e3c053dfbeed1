#include "collective/schedule.h"

#include "base/error.h"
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
    pc_among_all(schedule);
    schedule->op = pc_hold(op);
    schedule->step_count = schedule->in_flight = 0;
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

void pc_among_all(struct pc_schedule *schedule)
{
    schedule->team.level = PC_AMONG_ALL;
    schedule->rank = schedule->call.comm->rank;
    schedule->size = schedule->call.comm->local->size;
}

int pc_among_host(struct pc_schedule *schedule, int root)
{
    const struct pc_hosts *hosts = schedule->call.hosts;
    schedule->team.level = PC_AMONG_HOST;
    schedule->rank = hosts->own_lane;
    schedule->size = pc_host_size(hosts, hosts->own);
    return pc_leading_lane(hosts, hosts->own, root);
}

void pc_among_lane(struct pc_schedule *schedule)
{
    schedule->team.level = PC_AMONG_LANE;
    schedule->rank = schedule->call.hosts->own;
    schedule->size = schedule->call.hosts->count;
}

bool pc_among_leaders(struct pc_schedule *schedule, int root)
{
    const struct pc_hosts *hosts = schedule->call.hosts;
    pc_among_lane(schedule);
    schedule->team = (struct pc_team){PC_AMONG_LEADERS, root};
    return hosts->own_lane == pc_leading_lane(hosts, hosts->own, root);
}

static int rank_in_group(const struct pc_schedule *schedule, int member)
{
    const struct pc_hosts *hosts = schedule->call.hosts;
    if (pc_likely(schedule->team.level == PC_AMONG_ALL))
        return member;
    if (schedule->team.level == PC_AMONG_HOST)
        return pc_rank_at(hosts, hosts->own, member);
    if (schedule->team.level == PC_AMONG_LANE)
        return pc_rank_at(hosts, member, hosts->own_lane);
    return pc_rank_at(hosts, member, pc_leading_lane(hosts, member, schedule->team.root));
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
    step->peer = rank_in_group(schedule, rank);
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

void pc_add_copy_from(struct pc_schedule *schedule, int sender, struct pc_data to,
                      struct pc_data from)
{
    struct pc_step *step = add_step(schedule, PC_STEP_COPY, to);
    step->peer = sender;
    step->source = from;
    pc_hold(from.type);
}

void pc_add_copy(struct pc_schedule *schedule, struct pc_data to, struct pc_data from)
{
    if (to.base != from.base || to.count != from.count || to.type != from.type)
        pc_add_copy_from(schedule, schedule->call.comm->rank, to, from);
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

int64_t *pc_add_numbers(struct pc_schedule *schedule, int count)
{
    struct pc_data numbers = {NULL, count, pc_builtin_type(PC_INT64_T)};
    if (!pc_scratch_take(&schedule->scratch, &numbers))
        pc_die("there is no memory for a list of %d numbers.", count);
    return numbers.base;
}

void pc_add_displacements(struct pc_schedule *schedule, struct pc_blocks *blocks,
                          struct pc_numbers counts)
{
    int64_t *starts = pc_add_numbers(schedule, schedule->size);
    for (int i = 0; i < schedule->size; i++)
        starts[i] = i ? starts[i - 1] + pc_number(counts, i - 1) : 0;
    blocks->counts = counts;
    blocks->displacements = PC_NUMBERS(starts);
}
