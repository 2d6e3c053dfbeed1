#include "object/errhandler.h"

#include "base/error.h"
#include "base/lane.h"
#include "base/memory.h"
#include "object/errcode.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define PREDEFINED(handle)                                         \
    {                                                              \
        .object = PC_PREDEFINED_OBJECT(PC_KIND_ERRHANDLER, handle) \
    }

struct pc_errhandler pc_errors_are_fatal = PREDEFINED(PC_ERRORS_ARE_FATAL);
struct pc_errhandler pc_errors_abort = PREDEFINED(PC_ERRORS_ABORT);
struct pc_errhandler pc_errors_return = PREDEFINED(PC_ERRORS_RETURN);

/* Its reference to a predefined handler is not counted, which does no harm. */
struct pc_entity pc_null_file = {.object = PC_PREDEFINED_OBJECT(PC_KIND_FILE, PC_FILE_NULL),
                                 .errhandler = &pc_errors_return};

/* What is known of the error that this thread's call is about to return. */
struct suspects {
    struct pc_entity *entity;
    struct pc_errhandler *handler;
    int within;
};

static _Thread_local struct suspects pending;

static _Thread_local struct {
    int error, within;
    char text[PC_MAX_ERROR_STRING];
} latest;

void pc_blame(struct pc_entity *entity)
{
    pc_hold(entity);
    pc_release(pending.entity);
    pending.entity = entity;
}

void pc_blame_handler(struct pc_errhandler *handler)
{
    pc_hold(handler);
    pc_release(pending.handler);
    pending.handler = handler;
}

void pc_error_within(int error)
{
    pending.within = error;
}

void pc_error_remember(int error, const char *call)
{
    latest.error = error;
    latest.within = 0;
    snprintf(latest.text, sizeof latest.text, "%s%s: %s", pc_error_speaker(), call, pc_failure());
}

int pc_error_string(int code, char *text, int *length)
{
    int class, error = pc_error_class(code, &class);
    if (error)
        return error;
    pc_error_text(code, text);
    size_t used = strlen(text);
    if (code && pc_error_name(code) && (code == latest.error || code == latest.within))
        snprintf(text + used, PC_MAX_ERROR_STRING - used, ": %s", latest.text);
    *length = (int)strlen(text);
    return 0;
}

const char *pc_errhandler_name(const struct pc_errhandler *handler)
{
    return handler == &pc_errors_return  ? "mpi_errors_return"
           : handler == &pc_errors_abort ? "mpi_errors_abort"
                                         : "mpi_errors_are_fatal";
}

struct pc_errhandler *pc_initial_errhandler(void)
{
    const char *name = getenv("PARCELL_JOB_ERRHANDLER");
    if (name && strcasecmp(name, pc_errhandler_name(&pc_errors_return)) == 0)
        return &pc_errors_return;
    if (name && strcasecmp(name, pc_errhandler_name(&pc_errors_abort)) == 0)
        return &pc_errors_abort;
    return &pc_errors_are_fatal;
}

static _Noreturn void end_job(int error, const char *call)
{
    enum { HIGHEST_PLAIN_STATUS = 125 };
    char text[PC_MAX_ERROR_STRING];
    pc_error_text(error, text);
    if (pc_error_name(error))
        pc_report("%s: %s (%s)", call, pc_failure(), pc_error_name(error));
    else
        pc_report("%s: %s (error %d%s%s)", call, pc_failure(), error, *text ? ": " : "", text);
    pc_exit(error > 0 && error <= HIGHEST_PLAIN_STATUS ? error : 1);
}

/* The entity is NULL if there is no object to show to a user's handler. */
static void invoke(struct pc_errhandler *handler, const struct pc_entity *entity, int error,
                   const char *call)
{
    if (handler == &pc_errors_return)
        return;
    if (!handler || !handler->callback.call)
        end_job(error, call);
    bool known = entity && entity->object.handle && entity->object.kind == handler->owner;
    uint32_t handle = known ? entity->object.handle : pc_kind_null(handler->owner);
    pc_hold(handler);
    struct pc_user_call outer = pc_unlock_for_callback();
    handler->callback.call(handler->callback.closure.context, handle, error);
    pc_lock_after_callback(outer);
    pc_release(handler);
}

/* For an error that belongs to no object. Until MPI 4 those went to MPI_COMM_WORLD, and many
 * programs still set a handler only there. */
static struct pc_entity *default_subject(int error)
{
    if (error == PC_ERR_FILE)
        return &pc_null_file;
    struct pc_entity *self = (struct pc_entity *)pc_predefined[PC_COMM_SELF];
    return self && !self->errhandler ? (struct pc_entity *)pc_predefined[PC_COMM_WORLD] : self;
}

int pc_raise(struct pc_entity *subject, int error, const char *call)
{
    struct suspects suspects = pending;
    pending = (struct suspects){0};
    int cause = error == PC_ERR_IN_STATUS && suspects.within ? suspects.within : error;
    pc_error_remember(error, call);
    latest.within = cause;
    struct pc_entity *entity = suspects.entity ? suspects.entity
                               : subject       ? subject
                                               : default_subject(error);
    if (suspects.handler)
        invoke(suspects.handler, NULL, cause, call);
    else
        invoke(entity ? entity->errhandler : pc_initial_errhandler(), entity, cause, call);
    pc_release(suspects.entity);
    pc_release(suspects.handler);
    return error;
}

static void destroy(struct pc_object *object)
{
    struct pc_errhandler *handler = (struct pc_errhandler *)object;
    pc_closure_drop(&handler->callback.closure);
    free(handler);
}

int pc_create_errhandler(enum pc_kind owner, const struct pc_errhandler_callback *callback,
                         struct pc_errhandler **handler)
{
    *handler = pc_alloc(sizeof **handler);
    pc_object_init(&(*handler)->object, PC_KIND_ERRHANDLER, destroy);
    (*handler)->owner = owner;
    (*handler)->callback = *callback;
    return 0;
}

/* Any handler may be freed, since pc_get_errhandler gives out predefined ones too. */
int pc_errhandler_free(struct pc_errhandler *handler)
{
    (void)handler;
    return 0;
}

int pc_errhandler_check(const struct pc_errhandler *handler, enum pc_kind kind)
{
    if (pc_object_is_predefined(&handler->object) || handler->owner == kind)
        return 0;
    return pc_fail(PC_ERR_ERRHANDLER, "errhandler was made for a %s, and cannot serve a %s.",
                   pc_kind_noun(handler->owner), pc_kind_noun(kind));
}

int pc_set_errhandler(struct pc_entity *entity, struct pc_errhandler *handler)
{
    int error = pc_errhandler_check(handler, entity->object.kind);
    if (error)
        return error;
    pc_hold(handler);
    pc_release(entity->errhandler);
    entity->errhandler = handler;
    return 0;
}

int pc_get_errhandler(struct pc_entity *entity, struct pc_errhandler **handler)
{
    *handler = pc_hold(entity->errhandler ? entity->errhandler : &pc_errors_are_fatal);
    return 0;
}

int pc_call_errhandler(struct pc_entity *entity, int code)
{
    static const char *const calls[PC_KIND_COUNT] = {
        [PC_KIND_COMM] = "MPI_Comm_call_errhandler",
        [PC_KIND_WIN] = "MPI_Win_call_errhandler",
        [PC_KIND_FILE] = "MPI_File_call_errhandler",
        [PC_KIND_SESSION] = "MPI_Session_call_errhandler",
    };
    pc_describe_failure("the program raised an error.");
    invoke(entity->errhandler, entity, code, calls[entity->object.kind]);
    return 0;
}
