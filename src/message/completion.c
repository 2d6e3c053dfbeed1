#include "message/completion.h"

#include "base/error.h"
#include "message/progress.h"
#include "object/errhandler.h"

#include <stdio.h>

/* How a call treats requests that are not complete, and those that are. */
enum manner { WAIT, TEST, LOOK };

struct list {
    int count;
    struct pc_request **requests;
    int found; /* what the latest search stopped at */
};

/* The first failure among several requests. */
struct failure {
    int error, index;
    char text[PC_ERROR_TEXT];
};

static bool is_in(const struct pc_request *request, enum pc_request_state state)
{
    return request && request->state == state;
}

/* Ends the user's part in a complete request, unless they only look. */
PC_INLINE void retire(struct pc_request **place, enum manner manner)
{
    struct pc_request *request = *place;
    if (manner == LOOK)
        return;
    request->state = PC_REQUEST_INACTIVE;
    if (pc_unlikely(request->class->start))
        return;
    *place = NULL;
    request->object.users--;
    pc_request_release(request);
}

PC_NOINLINE static int report_unusual(struct pc_request **place, struct pc_status *status,
                                      enum manner manner)
{
    struct pc_request *request = *place;
    if (!is_in(request, PC_REQUEST_COMPLETE)) {
        if (status) {
            *status = pc_empty_status();
            status->sets_error = true;
        }
        return 0;
    }
    int error = request->class->conclude ? request->class->conclude(request, manner != LOOK) : 0;
    if (!error)
        error = pc_request_error(request);
    if (status) {
        *status = request->status;
        status->error = error;
    }
    if (error)
        pc_blame(request->subject);
    retire(place, manner);
    return error;
}

/* Reports a request that is not active. */
PC_INLINE int report(struct pc_request **place, struct pc_status *status, enum manner manner)
{
    const struct pc_request *request = *place;
    if (pc_unlikely(!is_in(request, PC_REQUEST_COMPLETE) || request->status.error ||
                    request->class->conclude))
        return report_unusual(place, status, manner);
    if (status)
        *status = request->status;
    retire(place, manner);
    return 0;
}

static void note(struct failure *failure, int error, int index)
{
    if (pc_likely(!error) || failure->error)
        return;
    failure->error = error;
    failure->index = index;
    snprintf(failure->text, sizeof failure->text, "%s", pc_failure());
}

static int fail_in_status(const struct failure *failure, struct pc_status *statuses, int count)
{
    if (pc_likely(!failure->error))
        return 0;
    for (int i = 0; statuses && i < count; i++)
        statuses[i].sets_error = true;
    pc_error_within(failure->error);
    return pc_fail(PC_ERR_IN_STATUS, "request %d failed: %s", failure->index, failure->text);
}

/* Goes on from where it last stopped, so that waiting for n requests takes n steps. */
static bool none_is_active(void *argument)
{
    struct list *list = argument;
    struct pc_request **next = list->requests + list->found, **end = list->requests + list->count;
    while (next < end && !is_in(*next, PC_REQUEST_ACTIVE))
        next++;
    list->found = (int)(next - list->requests);
    return next == end;
}

/* True if one is complete, or none ever will be: then `found` is MPI_UNDEFINED. */
static bool one_is_complete(void *argument)
{
    struct list *list = argument;
    bool any_is_active = false;
    for (list->found = 0; list->found < list->count; list->found++) {
        if (is_in(list->requests[list->found], PC_REQUEST_COMPLETE))
            return true;
        any_is_active |= is_in(list->requests[list->found], PC_REQUEST_ACTIVE);
    }
    list->found = PC_UNDEFINED;
    return !any_is_active;
}

PC_INLINE bool reach(bool (*holds)(void *), struct list *list, enum manner manner)
{
    if (holds(list))
        return true;
    struct pc_awaited awaited = {.requests = list->requests, .count = list->count};
    if (manner == WAIT) {
        pc_wait_for(holds, list, &awaited);
        return true;
    }
    pc_poll_for(&awaited);
    return holds(list);
}

static int any(struct list list, enum manner manner, int *index, bool *flag,
               struct pc_status *status)
{
    *flag = reach(one_is_complete, &list, manner);
    *index = list.found;
    if (!*flag)
        return 0;
    struct pc_request *none = NULL;
    return report(list.found == PC_UNDEFINED ? &none : &list.requests[list.found], status, manner);
}

PC_INLINE int all(int count, struct pc_request **requests, enum manner manner, bool *flag,
                  struct pc_status *statuses)
{
    *flag = reach(none_is_active, &(struct list){count, requests, 0}, manner);
    if (!*flag)
        return 0;
    struct failure failure;
    failure.error = 0;
    /* Two loops, so that the common one need not ask about statuses each time. */
    for (int i = 0; statuses && i < count; i++)
        note(&failure, report(&requests[i], &statuses[i], manner), i);
    for (int i = 0; !statuses && i < count; i++)
        note(&failure, report(&requests[i], NULL, manner), i);
    return fail_in_status(&failure, statuses, count);
}

static int some(struct list list, enum manner manner, int *done, int *indices,
                struct pc_status *statuses)
{
    /* Even if one is complete already: a loop over this call must not starve the others. */
    pc_advance();
    bool reached = reach(one_is_complete, &list, manner);
    *done = reached && list.found == PC_UNDEFINED ? PC_UNDEFINED : 0;
    if (list.found == PC_UNDEFINED)
        return 0;
    struct failure failure;
    failure.error = 0;
    for (int i = list.found; i < list.count; i++) {
        if (!is_in(list.requests[i], PC_REQUEST_COMPLETE))
            continue;
        note(&failure, report(&list.requests[i], statuses ? &statuses[*done] : NULL, manner), i);
        indices[(*done)++] = i;
    }
    return fail_in_status(&failure, statuses, *done);
}

int pc_wait(struct pc_request **request, struct pc_status *status)
{
    if (*request)
        pc_request_wait(*request);
    return report(request, status, WAIT);
}

int pc_waitany(int count, struct pc_request **requests, int *index, struct pc_status *status)
{
    return any((struct list){count, requests, 0}, WAIT, index, &(bool){0}, status);
}

int pc_waitall(int count, struct pc_request **requests, struct pc_status *statuses)
{
    return all(count, requests, WAIT, &(bool){0}, statuses);
}

int pc_waitsome(int count, struct pc_request **requests, int *done, int *indices,
                struct pc_status *statuses)
{
    return some((struct list){count, requests, 0}, WAIT, done, indices, statuses);
}

int pc_test(struct pc_request **request, bool *flag, struct pc_status *status)
{
    return pc_testany(1, request, &(int){0}, flag, status);
}

int pc_testany(int count, struct pc_request **requests, int *index, bool *flag,
               struct pc_status *status)
{
    return any((struct list){count, requests, 0}, TEST, index, flag, status);
}

int pc_testall(int count, struct pc_request **requests, bool *flag, struct pc_status *statuses)
{
    return all(count, requests, TEST, flag, statuses);
}

int pc_testsome(int count, struct pc_request **requests, int *done, int *indices,
                struct pc_status *statuses)
{
    return some((struct list){count, requests, 0}, TEST, done, indices, statuses);
}

int pc_request_get_status(struct pc_request *request, bool *flag, struct pc_status *status)
{
    return pc_request_get_status_any(1, &request, &(int){0}, flag, status);
}

int pc_request_get_status_any(int count, struct pc_request **requests, int *index, bool *flag,
                              struct pc_status *status)
{
    return any((struct list){count, requests, 0}, LOOK, index, flag, status);
}

int pc_request_get_status_all(int count, struct pc_request **requests, bool *flag,
                              struct pc_status *statuses)
{
    return all(count, requests, LOOK, flag, statuses);
}

int pc_request_get_status_some(int count, struct pc_request **requests, int *done, int *indices,
                               struct pc_status *statuses)
{
    return some((struct list){count, requests, 0}, LOOK, done, indices, statuses);
}

static int blamed(struct pc_request *request, int error)
{
    if (pc_unlikely(error))
        pc_blame(request->subject);
    return error;
}

static int check_startable(struct pc_request *request)
{
    if (!request)
        return pc_fail(PC_ERR_REQUEST, "the request is MPI_REQUEST_NULL.");
    if (!request->class->start)
        return blamed(request, pc_fail(PC_ERR_REQUEST, "request 0x%x is not persistent.",
                                       request->object.handle));
    if (request->state != PC_REQUEST_INACTIVE)
        return blamed(request,
                      pc_fail(PC_ERR_REQUEST, "request 0x%x is still active. Wait for it first.",
                              request->object.handle));
    return 0;
}

int pc_start(struct pc_request *request)
{
    int error = check_startable(request);
    if (error)
        return error;
    pc_request_activate(request);
    error = request->class->start(request);
    if (error && request->state == PC_REQUEST_ACTIVE) {
        request->state = PC_REQUEST_INACTIVE;
        pc_release(request);
    }
    return blamed(request, error);
}

int pc_startall(int count, struct pc_request **requests)
{
    int error = 0;
    for (int i = 0; i < count && !error; i++)
        if ((error = check_startable(requests[i])))
            pc_describe_failure("array_of_requests[%d]: %s", i, pc_failure());
    for (int i = 0; i < count && !error; i++)
        error = pc_start(requests[i]);
    return error;
}

int pc_cancel(struct pc_request *request)
{
    if (!request->class->cancel)
        return blamed(request, pc_fail(PC_ERR_REQUEST,
                                       "request 0x%x is of a kind that cannot be "
                                       "cancelled.",
                                       request->object.handle));
    if (request->state == PC_REQUEST_INACTIVE)
        return blamed(request, pc_fail(PC_ERR_REQUEST, "request 0x%x has not been started.",
                                       request->object.handle));
    return blamed(request, request->class->cancel(request));
}

int pc_request_free(struct pc_request **request)
{
    struct pc_request *freed = *request;
    if (!freed)
        return pc_fail(PC_ERR_REQUEST, "request is MPI_REQUEST_NULL.");
    int error = freed->class->abandon ? freed->class->abandon(freed) : 0;
    if (error)
        return blamed(freed, error);
    pc_object_withdraw(&freed->object);
    *request = NULL;
    return 0;
}
