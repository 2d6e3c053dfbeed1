#include "file/concentrator.h"

#include "base/memory.h"
#include "base/thread.h"
#include "file/coverage.h"

#include <errno.h>

static struct pc_desk *desk_of(const struct pc_concentrator *concentrator)
{
    return pc_commons_own_desk(concentrator->commons);
}

struct pc_outcome pc_concentrator_flush(struct pc_concentrator *concentrator)
{
    pthread_mutex_lock(&concentrator->flushing);
    struct pc_outcome outcome = pc_storage_flush(concentrator->storage);
    if (!concentrator->lost.number)
        concentrator->lost = outcome;
    outcome = concentrator->lost;
    pthread_mutex_unlock(&concentrator->flushing);
    return outcome;
}

static struct pc_outcome write_marked(const struct pc_concentrator *concentrator,
                                      const struct pc_transfer *transfer, char *data)
{
    const struct pc_coverage *coverage = pc_commons_at(concentrator->commons, transfer->coverage);
    int64_t from = transfer->offset - transfer->base, to = from + transfer->length;
    struct pc_outcome outcome = {0};
    for (struct pc_run run; !outcome.number && (run = pc_coverage_next(coverage, from, to)).length;
         from = run.offset + run.length)
        outcome = pc_storage_move(concentrator->storage, PC_WRITING, data + run.offset, run.length,
                                  transfer->base + run.offset);
    return outcome;
}

static struct pc_outcome perform(struct pc_concentrator *concentrator, struct pc_transfer *transfer)
{
    char *data = pc_commons_at(concentrator->commons, transfer->data);
    if (transfer->context != concentrator->commons->offset)
        return (struct pc_outcome){EBADF, 0};
    if (transfer->operation == PC_OPERATION_FLUSH)
        return pc_concentrator_flush(concentrator);
    if (transfer->operation == PC_OPERATION_MEASURE)
        return pc_storage_own_size(concentrator->storage, &transfer->size);
    if (transfer->operation == PC_OPERATION_WRITE)
        return write_marked(concentrator, transfer, data);
    return pc_storage_move(concentrator->storage, PC_READING,
                           data + (transfer->offset - transfer->base), transfer->length,
                           transfer->offset);
}

/* The inbox is a stack, so each transfer goes in front of the one taken before it. */
static void empty_inbox(struct pc_concentrator *concentrator)
{
    struct pc_list *later = &concentrator->tasks;
    for (uint64_t place = atomic_exchange(&desk_of(concentrator)->inbox, 0); place;) {
        struct pc_task *task = pc_alloc(sizeof *task);
        task->transfer = pc_commons_at(concentrator->commons, place);
        place = task->transfer->earlier;
        pc_list_append(later, &task->node);
        later = &task->node;
    }
}

static bool conflict(const struct pc_transfer *a, const struct pc_transfer *b)
{
    return (a->operation == PC_OPERATION_WRITE || b->operation == PC_OPERATION_WRITE) &&
           a->offset < b->offset + b->length && b->offset < a->offset + a->length;
}

static struct pc_task *task_at(struct pc_list *node)
{
    return PC_CONTAINER(node, struct pc_task, node);
}

/* The oldest task that waits, unless it must wait for one that runs. */
static struct pc_task *next_task(struct pc_concentrator *concentrator)
{
    struct pc_list *tasks = &concentrator->tasks, *first = tasks->next;
    while (first != tasks && task_at(first)->running)
        first = first->next;
    for (struct pc_list *each = tasks->next; first != tasks && each != first; each = each->next)
        if (conflict(task_at(each)->transfer, task_at(first)->transfer))
            return NULL;
    return first == tasks ? NULL : task_at(first);
}

static void *work(void *argument);

/* A worker that cannot be started only makes the queue slower. */
static void call_for_help(struct pc_concentrator *concentrator)
{
    pthread_t *next = &concentrator->workers[concentrator->worker_count];
    if (concentrator->running >= concentrator->worker_count && !concentrator->stopping &&
        concentrator->worker_count < concentrator->most_workers &&
        pc_thread_start(next, work, concentrator))
        concentrator->worker_count++;
    pc_bell_ring(&desk_of(concentrator)->work_bell);
}

static struct pc_task *take_task(struct pc_concentrator *concentrator)
{
    pthread_mutex_lock(&concentrator->lock);
    empty_inbox(concentrator);
    struct pc_task *task = next_task(concentrator);
    if (task) {
        task->running = true;
        concentrator->running++;
        if (next_task(concentrator))
            call_for_help(concentrator);
    }
    pthread_mutex_unlock(&concentrator->lock);
    return task;
}

/* Returns true if other tasks wait. */
static bool retire_task(struct pc_concentrator *concentrator, struct pc_task *task)
{
    pthread_mutex_lock(&concentrator->lock);
    pc_list_remove(&task->node);
    concentrator->running--;
    bool more = next_task(concentrator);
    pthread_mutex_unlock(&concentrator->lock);
    free(task);
    return more;
}

static bool serve(struct pc_concentrator *concentrator, struct pc_task *task)
{
    if (task->run) {
        task->run(concentrator, task);
        return retire_task(concentrator, task);
    }
    struct pc_transfer *transfer = task->transfer;
    struct pc_bell *bell = &pc_commons_desk(concentrator->commons, transfer->requester)->bell;
    transfer->result = perform(concentrator, transfer);
    atomic_store(&transfer->buffer_is_free, true);
    bool more = retire_task(concentrator, task);
    atomic_store(&transfer->is_done, true);
    pc_bell_ring(bell);
    return more;
}

/* Serves all that can be served, and says whether to stop. */
static bool has_finished(void *argument)
{
    struct pc_concentrator *concentrator = argument;
    for (struct pc_task *task; (task = take_task(concentrator));)
        serve(concentrator, task);
    pthread_mutex_lock(&concentrator->lock);
    bool stopping = concentrator->stopping;
    pthread_mutex_unlock(&concentrator->lock);
    return stopping;
}

static void *work(void *argument)
{
    pc_sleep_until(&desk_of(argument)->work_bell, has_finished, argument);
    return NULL;
}

void pc_concentrator_init(struct pc_concentrator *concentrator, const struct pc_commons *commons,
                          const struct pc_storage *storage)
{
    *concentrator = (struct pc_concentrator){.commons = commons,
                                             .storage = storage,
                                             .flushing = PTHREAD_MUTEX_INITIALIZER,
                                             .lock = PTHREAD_MUTEX_INITIALIZER};
    pc_list_init(&concentrator->tasks);
}

int pc_concentrator_start_workers(struct pc_concentrator *concentrator, int most)
{
    pthread_mutex_lock(&concentrator->lock);
    int error = pc_thread_start(&concentrator->workers[0], work, concentrator) ? 0 : PC_ERR_OTHER;
    concentrator->worker_count = !error;
    concentrator->most_workers = (int)pc_min(most, PC_MOST_WORKERS);
    pthread_mutex_unlock(&concentrator->lock);
    return error;
}

void pc_concentrator_stop(struct pc_concentrator *concentrator)
{
    pthread_mutex_lock(&concentrator->lock);
    int count = concentrator->worker_count;
    concentrator->stopping = true;
    pthread_mutex_unlock(&concentrator->lock);
    if (count)
        pc_bell_ring(&desk_of(concentrator)->work_bell);
    for (int i = 0; i < count; i++)
        pc_thread_join(concentrator->workers[i]);
}

void pc_concentrator_submit(struct pc_concentrator *own, struct pc_transfer *transfer)
{
    struct pc_desk *desk = pc_commons_desk(own->commons, transfer->concentrator);
    uint64_t place = (uint64_t)((char *)transfer - (char *)own->commons->header);
    bool for_workers = desk != desk_of(own);
    uint64_t latest = atomic_load(&desk->inbox);
    do
        transfer->earlier = latest;
    while (!atomic_compare_exchange_weak(&desk->inbox, &latest, place));
    for (struct pc_task *task;
         desk == desk_of(own) && !atomic_load(&transfer->is_done) && (task = take_task(own));)
        for_workers = serve(own, task);
    if (for_workers)
        pc_bell_ring(&desk->work_bell);
}

bool pc_concentrator_add(struct pc_concentrator *concentrator, struct pc_task *task)
{
    pthread_mutex_lock(&concentrator->lock);
    bool has_workers = concentrator->worker_count > 0;
    empty_inbox(concentrator);
    if (has_workers) {
        pc_list_append(&concentrator->tasks, &task->node);
        call_for_help(concentrator);
    } else {
        free(task);
    }
    pthread_mutex_unlock(&concentrator->lock);
    return has_workers;
}
