#include "file/call.h"

#include "base/memory.h"
#include "collective/collective.h"
#include "file/party.h"
#include "file/referee.h"

static int convert(struct pc_file_task *task)
{
    struct pc_access *access = &task->access;
    int error = pc_stored_prepare(&task->stored, &task->user);
    if (error)
        return error;
    int64_t bytes = access->bytes = task->user.count * task->stored.item_size;
    access->memory = pc_bytes(task->stored.bytes, bytes);
    return access->direction == PC_READING
               ? 0
               : pc_stored_convert(&task->stored, PC_WRITING, &task->user, &bytes);
}

/* Sets the access's memory and length, and counts its etypes. */
static int measure(struct pc_file_task *task, int64_t *etypes)
{
    struct pc_access *access = &task->access;
    const struct pc_view *view = &access->file->view;
    access->memory = task->user;
    access->bytes = pc_data_size(&task->user);
    if (pc_view_is_empty(view) && access->direction == PC_READING)
        access->bytes = 0;
    if (access->bytes == 0)
        return 0;
    if (pc_view_is_empty(view))
        return pc_fail(PC_ERR_TYPE, "the view's filetype is empty, so it cannot take %lld bytes.",
                       (long long)access->bytes);
    int error =
        pc_representation_converts(view->representation, access->direction) ? convert(task) : 0;
    if (!error && access->bytes % view->etype_size != 0)
        error = pc_fail(PC_ERR_TYPE,
                        "the data takes %lld bytes, which is not a whole number of etypes of %lld.",
                        (long long)access->bytes, (long long)view->etype_size);
    *etypes = error ? 0 : access->bytes / view->etype_size;
    return error;
}

/* Takes a place at the shared pointer for each rank, in rank order. */
static int take_in_order(struct pc_file *file, int64_t etypes, int64_t *offset)
{
    struct pc_comm *comm = file->comm;
    int last = comm->local->size - 1;
    int64_t through = etypes, start = 0;
    struct pc_data sum = {&through, 1, pc_builtin_type(PC_INT64_T)};
    struct pc_data word = pc_bytes(&start, sizeof start);
    int error = pc_scan(NULL, &sum, pc_builtin_op(PC_SUM), comm, PC_BLOCKING);
    if (!error && comm->rank == last)
        start = pc_referee_advance(file, pc_max(through, 0));
    if (!error)
        error = pc_bcast(&word, last, comm, PC_BLOCKING);
    *offset = (int64_t)((uint64_t)start + (uint64_t)through - (uint64_t)etypes);
    return error;
}

/* A pointer moves by what was asked for, also past the end of the file. */
static int locate(struct pc_access *access, int call, int64_t offset, int64_t etypes, int error)
{
    struct pc_file *file = access->file;
    if ((call & PC_AT_SHARED) && (call & PC_COLLECTIVE)) {
        int failed = take_in_order(file, etypes, &offset);
        error = error ? error : failed;
    } else if (call & PC_AT_SHARED) {
        offset = pc_referee_advance(file, etypes);
    } else if (!(call & PC_AT_OFFSET)) {
        offset = file->pointer;
    }
    if (!error)
        error = pc_view_locate(&file->view, offset, access->bytes, &access->position);
    if (!error && !(call & (PC_AT_OFFSET | PC_AT_SHARED)))
        file->pointer += etypes;
    return error;
}

static int refuse(struct pc_file_task *task, int error)
{
    char *failure = pc_clone_string(pc_failure());
    free(task->stored.bytes);
    pc_release(task->user.type);
    if (task->access.is_collective)
        pc_queue_call(task->access.file, pc_party_stay_away);
    pc_describe_failure("%s", failure);
    free(failure);
    return error;
}

static int prepare(struct pc_file_task *task, struct pc_file *file, int call, int64_t offset,
                   const struct pc_data *data)
{
    enum pc_direction direction = call & PC_WRITING;
    bool is_collective = (call & PC_COLLECTIVE) && file->crew.size > 1;
    *task = (struct pc_file_task){
        .access = {.file = file,
                   .perform = is_collective ? pc_access_together : pc_access_alone,
                   .direction = direction,
                   .is_collective = is_collective},
        .user = *data,
        .stored.representation = file->view.representation};
    int64_t etypes = 0;
    pc_hold(data->type);
    int error = pc_file_check_direction(file, direction);
    if (!error && !(call & PC_AT_SHARED))
        error = pc_file_check_seekable(file);
    if (!error)
        error = measure(task, &etypes);
    if ((error = locate(&task->access, call, offset, etypes, error)))
        return refuse(task, error);
    file->has_written |= direction == PC_WRITING && task->access.bytes > 0;
    return 0;
}

int pc_file_call(struct pc_file *file, int call, int64_t offset, const struct pc_data *data,
                 struct pc_status *status)
{
    struct pc_file_task task;
    int error = prepare(&task, file, call, offset, data);
    return error ? error : pc_queue_run(&task, status);
}

int pc_file_call_nonblocking(struct pc_file *file, int call, int64_t offset,
                             const struct pc_data *data, struct pc_request **request)
{
    struct pc_file_task task;
    int error = prepare(&task, file, call, offset, data);
    return error ? error : pc_queue_start(&task, request);
}

int pc_file_call_begin(struct pc_file *file, int call, int64_t offset, const struct pc_data *data)
{
    if (file->split)
        return pc_fail(PC_ERR_IO, "a split collective on \"%s\" has begun already. End that first.",
                       pc_path_shown(file->name));
    file->split_direction = call & PC_WRITING;
    return pc_file_call_nonblocking(file, call, offset, data, &file->split);
}

int pc_file_call_end(struct pc_file *file, enum pc_direction direction, struct pc_status *status)
{
    if (!file->split || file->split_direction != direction)
        return pc_fail(PC_ERR_IO, "no split collective %s on \"%s\" has begun.",
                       pc_direction_verb(direction), pc_path_shown(file->name));
    struct pc_request *request = file->split;
    file->split = NULL;
    return pc_request_finish(request, status);
}
