#include "message/request.h"

#include "base/error.h"
#include "message/progress.h"

struct pc_spares pc_plain_requests = {.size = sizeof(struct pc_request)};

uint32_t pc_request_new_pass(void)
{
    static uint32_t passes;
    return ++passes ? passes : ++passes;
}

void pc_request_destroy(struct pc_object *object)
{
    pc_request_dismantle((struct pc_request *)object);
}

void pc_request_fail(struct pc_request *request, int error)
{
    if (request->status.error)
        return;
    request->status.error = error;
    free(request->failure);
    request->failure = pc_clone_string(pc_failure());
}

int pc_request_error(const struct pc_request *request)
{
    if (pc_unlikely(request->status.error && request->failure))
        pc_describe_failure("%s", request->failure);
    return request->status.error;
}

void pc_request_then(struct pc_request *request, void (*on_complete)(struct pc_request *),
                     void *owner)
{
    request->on_complete = on_complete;
    request->owner = owner;
    if (pc_request_is_complete(request))
        on_complete(request);
}

static bool is_not_active(void *request)
{
    return ((struct pc_request *)request)->state != PC_REQUEST_ACTIVE;
}

void pc_request_wait(struct pc_request *request)
{
    if (request->state == PC_REQUEST_ACTIVE)
        pc_wait_for(is_not_active, request, &(struct pc_awaited){.requests = &request, .count = 1});
}

int pc_request_finish(struct pc_request *request, struct pc_status *status)
{
    pc_request_wait(request);
    if (status)
        *status = request->status;
    int error = pc_request_error(request);
    pc_request_release(request);
    return error;
}

static void destroy_plain(struct pc_request *request)
{
    pc_spare_give_back(&pc_plain_requests, request);
}

int pc_request_keep_going(struct pc_request *request)
{
    (void)request;
    return 0;
}

const struct pc_request_class pc_plain_request_class = {.cancel = pc_request_keep_going,
                                                        .destroy = destroy_plain};

struct pc_request *pc_request_new(struct pc_entity *subject)
{
    struct pc_request *request = pc_spare_take(&pc_plain_requests);
    pc_request_init(request, &pc_plain_request_class, subject);
    pc_request_activate(request);
    return request;
}
