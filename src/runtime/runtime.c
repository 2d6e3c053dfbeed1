#include "runtime/runtime.h"

#include "base/error.h"
#include "base/lane.h"
#include "base/memory.h"
#include "base/settings.h"
#include "check/checked.h"
#include "collective/collective.h"
#include "comm/dynamic/spawn.h"
#include "comm/meeting.h"
#include "context/session.h"
#include "job/job.h"
#include "message/lifecycle.h"
#include "object/attribute.h"
#include "object/errhandler.h"
#include "object/info.h"
#include "profile/profile.h"
#include "runtime/environment.h"

#include <pthread.h>

enum world_stage { WORLD_UNUSED, WORLD_LIVE, WORLD_ENDING, WORLD_ENDED };

bool pc_running;

static _Atomic enum world_stage world_stage;
static atomic_bool threads_expected;
static int sessions;
static int thread_level;
static pthread_t main_thread;

int pc_not_running(void)
{
    if (pc_finalized())
        return pc_fail(PC_ERR_OTHER, "called after MPI_Finalize, with no session open.");
    if (pc_self.job)
        return pc_fail(PC_ERR_OTHER, "called after the last MPI_Session_finalize.");
    return pc_fail(PC_ERR_OTHER, "called before MPI_Init or MPI_Session_init.");
}

int pc_runtime_load_settings(void)
{
    return pc_settings_load(pc_job_should_warn()) ? 0 : PC_ERR_ARG;
}

void pc_runtime_expect_threads(void)
{
    pc_anytime_lock();
    threads_expected = true;
    if (!pc_lane_is_locking()) {
        pc_lane_set_locking(true);
        pc_unlock_quietly();
    }
    pc_anytime_unlock();
}

static int start(int level)
{
    int error = pc_runtime_load_settings();
    if (error || (error = pc_job_join()))
        return error;
    if (!pc_profile_start())
        return PC_ERR_OTHER;
    pc_types_start();
    pc_groups_start();
    pc_comms_start();
    pc_checker_start();
    if (!pc_messages_start())
        return PC_ERR_OTHER;
    pc_meetings_start();
    pc_environment_start();
    thread_level = level;
    main_thread = pthread_self();
    pc_running = true;
    pc_lane_set_stopped(false);
    return 0;
}

static int enter(int level)
{
    int error = sessions ? 0 : start(level);
    if (!error)
        sessions++;
    return error;
}

/* While other sessions live, their messages may rightly stay pending, and they move ours on. */
static void settle_if_last(void)
{
    if (sessions == 1) {
        pc_process_buffer_drop();
        pc_messages_settle();
    }
}

static void leave(void)
{
    settle_if_last();
    if (sessions == 1)
        pc_messages_stop();
    if (--sessions == 0) {
        pc_running = false;
        pc_lane_set_stopped(true);
        pc_job_leave();
    }
}

static int delete_attributes_of_builtin_types(void)
{
    int error = 0;
    for (int handle = 0; !error && sessions == 1 && handle < PC_PREDEFINED_HANDLES; handle++)
        if (pc_predefined[handle] && pc_predefined[handle]->kind == PC_KIND_TYPE)
            error = pc_attributes_delete_all((struct pc_entity *)pc_predefined[handle]);
    return error;
}

/* The communicators that the user has made from a session, or NULL for the world model, and not
 * freed. Each is held, and a NULL ends the list. */
static struct pc_comm **comms_of(const struct pc_session *session)
{
    const struct pc_handles *table = &pc_handle_tables[PC_KIND_COMM];
    struct pc_comm **comms = pc_alloc_array(table->slots + 1, sizeof *comms), **end = comms;
    for (uint32_t i = 0; i < table->slots; i++) {
        struct pc_comm *comm = pc_handle_slot(table, i)->item;
        if (comm && comm->entity.object.users && comm->session == session)
            *end++ = pc_hold(comm);
    }
    return comms;
}

static void drop_buffers(struct pc_comm **comms)
{
    for (; *comms; comms++)
        pc_buffer_drop(&(*comms)->attached[PC_SLOT_BUFFER]);
}

static void release_all(struct pc_comm **comms)
{
    for (struct pc_comm **each = comms; *each; each++)
        pc_release(*each);
    free(comms);
}

static void start_world(void)
{
    pc_world_model_start();
    struct pc_entity *world = &pc_builtin_comm(PC_COMM_WORLD)->entity;
    struct pc_errhandler *initial = pc_initial_errhandler();
    if (initial != &pc_errors_are_fatal) {
        pc_set_errhandler(world, initial);
        pc_set_errhandler(&pc_builtin_comm(PC_COMM_SELF)->entity, initial);
    }
    world->hints = pc_info_new();
    pc_put_memory_kinds(world->hints, NULL);
}

int pc_init_thread(int required, int *provided)
{
    if (world_stage != WORLD_UNUSED)
        return pc_fail(PC_ERR_OTHER, "MPI_Init has been called before, and may be called only "
                                     "once. Sessions can start again.");
    int error = enter(required);
    if (error)
        return error;
    start_world();
    *provided = thread_level = required;
    main_thread = pthread_self();
    world_stage = WORLD_LIVE;
    pc_anytime_lock();
    if (required < PC_THREAD_MULTIPLE && !threads_expected)
        pc_lane_set_locking(false);
    pc_anytime_unlock();
    return pc_parent_connect();
}

int pc_init(void)
{
    int provided;
    return pc_init_thread(PC_THREAD_SINGLE, &provided);
}

static int end_world(struct pc_comm *world, struct pc_comm *self)
{
    int error = pc_attributes_delete_all(&self->entity);
    if (error || (error = pc_attributes_delete_all(&world->entity)) ||
        (error = delete_attributes_of_builtin_types()))
        return error;
    if (pc_checking && (error = pc_check_before_parting(NULL, sessions == 1)))
        return error;
    struct pc_comm **comms = comms_of(NULL);
    drop_buffers((struct pc_comm *[]){world, self, NULL});
    drop_buffers(comms);
    release_all(comms);
    settle_if_last();
    error = pc_final_barrier(world);
    if (!error && pc_checking && sessions == 1)
        pc_check_after_parting(NULL);
    return error;
}

int pc_finalize(void)
{
    if (world_stage != WORLD_LIVE)
        return pc_fail(PC_ERR_OTHER, world_stage == WORLD_UNUSED ? "MPI_Init was never called."
                                                                 : "it has been called before.");
    world_stage = WORLD_ENDING;
    struct pc_comm *world = pc_builtin_comm(PC_COMM_WORLD);
    int error = end_world(world, pc_builtin_comm(PC_COMM_SELF));
    if (error) {
        world_stage = WORLD_LIVE;
        return error;
    }
    /* The other ranks may have gone by now, so this one ends too, whatever it finds. */
    if ((error = pc_collectives_review(world)))
        pc_blame_handler(world->entity.errhandler ? world->entity.errhandler
                                                  : &pc_errors_are_fatal);
    leave();
    pc_world_model_stop();
    world_stage = WORLD_ENDED;
    return error;
}

int pc_session_init(const struct pc_info *info, struct pc_errhandler *handler,
                    struct pc_session **session)
{
    int level, error = pc_thread_level_hint(info, &level);
    if (error || (error = enter(level)))
        return error;
    *session = pc_session_new();
    struct pc_entity *entity = &(*session)->entity;
    pc_info_put(entity->hints, "thread_level", pc_thread_level_name(level));
    pc_put_memory_kinds(entity->hints, info);
    return pc_set_errhandler(entity, handler);
}

/* All the barriers start before any is waited for, since the other processes may have these
 * communicators in several sessions, and end those in any order. */
static int meet_on_all(struct pc_comm **comms)
{
    size_t count = 0, started = 0;
    while (comms[count])
        count++;
    struct pc_request **requests = pc_alloc_array(count + 1, sizeof *requests);
    int error = 0;
    while (started < count &&
           !(error = pc_barrier(comms[started], (struct pc_form){&requests[started], false})))
        started++;
    for (size_t i = 0; i < started; i++) {
        int outcome = pc_request_finish(requests[i], NULL);
        error = error ? error : outcome;
    }
    free(requests);
    return error;
}

int pc_session_finalize(struct pc_session *session)
{
    int error = delete_attributes_of_builtin_types();
    if (error)
        return error;
    if (pc_checking)
        pc_check_before_parting(session, sessions == 1);
    struct pc_comm **comms = comms_of(session);
    drop_buffers(comms);
    pc_buffer_drop(&session->buffer);
    error = meet_on_all(comms);
    release_all(comms);
    if (!error && pc_checking && sessions == 1)
        pc_check_after_parting(session);
    if (!error)
        leave();
    return error;
}

bool pc_initialized(void)
{
    return world_stage != WORLD_UNUSED;
}

bool pc_finalized(void)
{
    return world_stage == WORLD_ENDED;
}

void pc_abort(int code)
{
    pc_report("MPI_Abort: the program ends the job, with code %d.", code);
    pc_job_abort(code);
}

int pc_query_thread(int *level)
{
    *level = thread_level;
    return 0;
}

int pc_is_thread_main(bool *is_main)
{
    *is_main = pthread_equal(main_thread, pthread_self());
    return 0;
}
