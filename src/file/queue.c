#include "file/queue.h"

#include "base/lane.h"
#include "base/memory.h"
#include "base/thread.h"
#include "file/file.h"
#include "message/progress.h"

#include <sched.h>

struct job {
    struct pc_request request;
    struct pc_list node;
    struct pc_file_task task;
    int error;
    char *failure;
    bool is_abandoned;
};

/* The jobs of all files that have been performed, and wait for the hook. */
static pthread_mutex_t performed_lock = PTHREAD_MUTEX_INITIALIZER;
static struct pc_list performed = PC_LIST_EMPTY(performed);

static bool complete_jobs(void);
static struct pc_hook hook = {PC_LIST_EMPTY(hook.node), complete_jobs};
static int unfinished; /* under the lane */

/* Converts what was read, and frees the task. A failed access counts as having moved nothing. */
static int conclude(struct pc_file_task *task, int error, struct pc_status *status)
{
    int64_t bytes = task->access.done;
    if (task->stored.bytes && task->access.direction == PC_WRITING)
        bytes = pc_data_size(&task->user);
    else if (task->stored.bytes && !error)
        error = pc_stored_convert(&task->stored, PC_READING, &task->user, &bytes);
    free(task->stored.bytes);
    pc_release(task->user.type);
    if (status) {
        *status = pc_empty_status();
        status->bytes = error ? 0 : bytes;
    }
    return error;
}

static struct job *take_performed(void)
{
    pthread_mutex_lock(&performed_lock);
    struct pc_list *node = pc_list_pop(&performed);
    pthread_mutex_unlock(&performed_lock);
    return node ? PC_CONTAINER(node, struct job, node) : NULL;
}

static void complete(struct job *job)
{
    if (--unfinished == 0)
        pc_hook_disable(&hook);
    int error = job->error ? pc_fail(job->error, "%s", job->failure) : 0;
    free(job->failure);
    if ((error = conclude(&job->task, error, &job->request.status)))
        pc_request_fail(&job->request, error);
    if (job->is_abandoned)
        pc_file_keep_error(job->task.access.file, error);
    pc_request_complete(&job->request);
}

static bool complete_jobs(void)
{
    bool any = false;
    for (struct job *job; (job = take_performed()); any = true)
        complete(job);

    /* A rank that spins may hold the core that its own I/O is waiting for. */
    if (!any)
        sched_yield();
    return any;
}

static void perform_job(struct pc_queue *queue, struct job *job)
{
    struct pc_access *access = &job->task.access;
    const struct pc_commons *commons = &access->file->commons;
    struct pc_bell *bell = commons->seat_bells[commons->crew->place];
    atomic_fetch_sub(&queue->independents, !access->is_collective);
    job->error = access->perform(access);
    if (job->error)
        job->failure = pc_clone_string(pc_failure());
    pthread_mutex_lock(&performed_lock);
    pc_list_append(&performed, &job->node);
    pthread_mutex_unlock(&performed_lock);
    pc_bell_ring(bell);
    pc_outside_work_end();
}

static void *perform_jobs(void *argument)
{
    struct pc_queue *queue = argument;
    pthread_mutex_lock(&queue->lock);
    while (!queue->stopping) {
        struct pc_list *node = queue->busy ? NULL : pc_list_pop(&queue->waiting);
        if (!node) {
            pthread_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        queue->busy = true;
        pthread_mutex_unlock(&queue->lock);
        perform_job(queue, PC_CONTAINER(node, struct job, node));
        pthread_mutex_lock(&queue->lock);
        queue->busy = false;
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

void pc_queue_init(struct pc_queue *queue)
{
    *queue =
        (struct pc_queue){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    pc_list_init(&queue->waiting);
}

void pc_queue_stop(struct pc_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->stopping = true;
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    if (queue->has_thread)
        pc_thread_join(queue->thread);
}

static int abandon_job(struct pc_request *request)
{
    struct job *job = (struct job *)request;
    job->is_abandoned = true;
    if (pc_request_is_complete(request))
        pc_file_keep_error(job->task.access.file, pc_request_error(request));
    return 0;
}

static void destroy_job(struct pc_request *request)
{
    free(request);
}

static void enqueue(struct pc_file *file, struct job *job)
{
    struct pc_queue *queue = &file->queue;
    bool is_independent = !job->task.access.is_collective;
    pthread_mutex_lock(&queue->lock);
    atomic_fetch_add(&queue->independents, is_independent);
    pc_list_append(&queue->waiting, &job->node);
    pthread_mutex_unlock(&queue->lock);
    pthread_cond_signal(&queue->changed);

    /* The access ahead may be waiting for other ranks, and should now stop. */
    pc_bell_ring(&pc_commons_own_desk(&file->commons)->bell);
}

int pc_queue_start(struct pc_file_task *task, struct pc_request **request)
{
    static const struct pc_request_class class = {
        .cancel = pc_request_keep_going, .abandon = abandon_job, .destroy = destroy_job};
    struct pc_file *file = task->access.file;
    struct pc_queue *queue = &file->queue;
    if (!queue->has_thread && !pc_thread_start(&queue->thread, perform_jobs, queue))
        return conclude(task, PC_ERR_OTHER, NULL);
    queue->has_thread = true;
    struct job *job = pc_alloc(sizeof *job);
    pc_request_init(&job->request, &class, &file->entity);
    pc_request_activate(&job->request);
    job->task = *task;
    job->task.access.in_background = true;
    *request = &job->request;
    unfinished++;
    pc_hook_enable(&hook);
    pc_outside_work_begin();
    enqueue(file, job);
    return 0;
}

static bool take_turn(struct pc_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    bool is_free = !queue->busy && pc_list_is_empty(&queue->waiting);
    queue->busy |= is_free;
    pthread_mutex_unlock(&queue->lock);
    return is_free;
}

static void end_turn(struct pc_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->busy = false;
    if (!pc_list_is_empty(&queue->waiting))
        pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

int pc_queue_run(struct pc_file_task *task, struct pc_status *status)
{
    struct pc_queue *queue = &task->access.file->queue;
    if (!take_turn(queue)) {
        struct pc_request *request = NULL;
        int error = pc_queue_start(task, &request);
        return error ? error : pc_request_finish(request, status);
    }
    task->access.call = pc_unlock_for_callback();
    int error = task->access.perform(&task->access);
    end_turn(queue);
    pc_lock_after_callback(task->access.call);
    return conclude(task, error, status);
}

int pc_queue_call(struct pc_file *file, int (*perform)(struct pc_access *access))
{
    /* An access of no bytes does nothing. */
    struct pc_file_task task = {
        .access = {.file = file, .perform = perform ? perform : pc_access_alone}};
    int error = pc_queue_run(&task, NULL);
    if (!error && unfinished)
        complete_jobs();
    return error;
}
