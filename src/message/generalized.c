#include "message/generalized.h"

#include "base/error.h"
#include "base/lane.h"
#include "base/memory.h"

struct grequest {
    struct pc_request request;
    struct pc_grequest_callbacks callbacks;
    bool abandoned, freed;
};

static int returned(const char *function, int error)
{
    return error ? pc_fail(error, "a generalized request's %s function failed.", function) : 0;
}

static int call_free(struct grequest *grequest)
{
    if (grequest->freed)
        return 0;
    grequest->freed = true;
    struct pc_user_call call = pc_unlock_for_callback();
    int error = grequest->callbacks.free(grequest->callbacks.closure.context);
    pc_lock_after_callback(call);
    return returned("free", error);
}

static int conclude(struct pc_request *request, bool last)
{
    struct grequest *grequest = (struct grequest *)request;
    struct pc_status status = pc_empty_status();
    struct pc_user_call call = pc_unlock_for_callback();
    int error = grequest->callbacks.query(grequest->callbacks.closure.context, &status);
    pc_lock_after_callback(call);
    request->status = status;
    int free_error = last ? call_free(grequest) : 0;
    return free_error ? free_error : returned("query", error);
}

static int cancel(struct pc_request *request)
{
    struct grequest *grequest = (struct grequest *)request;
    bool complete = pc_request_is_complete(request);
    struct pc_user_call call = pc_unlock_for_callback();
    int error = grequest->callbacks.cancel(grequest->callbacks.closure.context, complete);
    pc_lock_after_callback(call);
    return returned("cancel", error);
}

static int abandon(struct pc_request *request)
{
    struct grequest *grequest = (struct grequest *)request;
    grequest->abandoned = true;
    return pc_request_is_complete(request) ? call_free(grequest) : 0;
}

static void destroy(struct pc_request *request)
{
    pc_closure_drop(&((struct grequest *)request)->callbacks.closure);
    free(request);
}

static const struct pc_request_class class = {
    .cancel = cancel, .conclude = conclude, .abandon = abandon, .destroy = destroy};

int pc_grequest_start(const struct pc_grequest_callbacks *callbacks, struct pc_request **request)
{
    struct grequest *grequest = pc_alloc(sizeof *grequest);
    grequest->callbacks = *callbacks;
    *request = &grequest->request;
    pc_request_init(*request, &class, NULL);
    pc_request_activate(*request);
    /* The handle must last until the request is complete, even if it is freed before. */
    pc_object_publish(pc_hold(*request));
    return 0;
}

int pc_grequest_complete(struct pc_request *request)
{
    struct grequest *grequest = (struct grequest *)request;
    if (request->class != &class || request->state != PC_REQUEST_ACTIVE)
        return pc_fail(PC_ERR_REQUEST, "request 0x%x is %s.", request->object.handle,
                       request->class == &class ? "complete already" : "not a generalized request");
    pc_request_complete(request);
    int error = grequest->abandoned ? call_free(grequest) : 0;
    pc_object_withdraw(&request->object);
    return error;
}

struct pc_grequest_callbacks *pc_grequest_callbacks(struct pc_request *request)
{
    return request->class == &class ? &((struct grequest *)request)->callbacks : NULL;
}
