#include "message/receive.h"

#include "base/lane.h"
#include "base/spares.h"
#include "message/inbox.h"
#include "object/errhandler.h"

static struct pc_spares spare_receives = {.size = sizeof(struct pc_receive)};

static int begin(struct pc_request *request)
{
    struct pc_receive *receive = (struct pc_receive *)request;
    if (pc_likely(receive->route.rank != PC_PROC_NULL)) {
        receive->poster = pc_lane.call.name;
        pc_inbox_receive(receive);
    } else {
        request->status = pc_no_process_status();
        pc_request_complete(request);
    }
    return 0;
}

static int cancel(struct pc_request *request)
{
    struct pc_receive *receive = (struct pc_receive *)request;
    if (receive->matcher) {
        pc_inbox_withdraw(receive);
        request->status.cancelled = true;
        pc_request_complete(request);
    }
    return 0;
}

static void destroy(struct pc_request *request)
{
    struct pc_receive *receive = (struct pc_receive *)request;
    pc_release(receive->data.type);
    pc_spare_give_back(&spare_receives, receive);
}

static const struct pc_request_class once = {.cancel = cancel, .destroy = destroy};
static const struct pc_request_class persistent = {
    .start = begin, .cancel = cancel, .destroy = destroy};

PC_INLINE struct pc_receive *new_receive(const struct pc_request_class *class,
                                         const struct pc_route *route, const struct pc_data *data)
{
    struct pc_receive *receive = pc_spare_take(&spare_receives);
    pc_request_init(&receive->request, class, (struct pc_entity *)route->comm);
    receive->matcher = NULL;
    /* Field by field: a wide load of what was just stored in parts would stall. */
    receive->route = (struct pc_route){route->comm, route->rank, route->tag, route->channel, 0};
    receive->data.base = data->base;
    receive->data.count = data->count;
    receive->data.type = data->type;
    receive->blocking = false;
    pc_hold(data->type);
    return receive;
}

PC_INLINE struct pc_receive *start_receive(const struct pc_route *route, const struct pc_data *data)
{
    struct pc_receive *receive = new_receive(&once, route, data);
    pc_request_activate(&receive->request);
    begin(&receive->request);
    return receive;
}

struct pc_request *pc_route_receive(const struct pc_route *route, const struct pc_data *data)
{
    return &start_receive(route, data)->request;
}

int pc_recv(const struct pc_data *data, int source, int tag, struct pc_comm *comm,
            struct pc_status *status)
{
    struct pc_route route = pc_user_route(comm, source, tag);
    if (pc_likely(!pc_lane.observed) && pc_inbox_take_whole(&route, data, status))
        return 0;
    struct pc_receive *receive = start_receive(&route, data);
    struct pc_request *request = &receive->request;
    receive->blocking = true;
    pc_request_wait(request);
    if (pc_unlikely(request->status.error))
        return pc_request_finish(request, status);
    /* Nobody else has seen this request, so it goes without asking its class. */
    if (status)
        *status = request->status;
    destroy(request);
    pc_release(comm);
    return 0;
}

int pc_irecv(const struct pc_data *data, int source, int tag, struct pc_comm *comm,
             struct pc_request **request)
{
    struct pc_route route = pc_user_route(comm, source, tag);
    *request = &start_receive(&route, data)->request;
    return 0;
}

int pc_recv_init(const struct pc_data *data, int source, int tag, struct pc_comm *comm,
                 struct pc_request **request)
{
    struct pc_route route = pc_user_route(comm, source, tag);
    *request = &new_receive(&persistent, &route, data)->request;
    return 0;
}

void pc_message_blame(struct pc_message *message)
{
    pc_blame((struct pc_entity *)message->comm);
}

int pc_imrecv(const struct pc_data *data, struct pc_message *message, struct pc_request **request)
{
    struct pc_route route = pc_user_route(message->comm, PC_PROC_NULL, PC_ANY_TAG);
    if (pc_object_is_predefined(&message->object)) {
        *request = pc_route_receive(&route, data);
        return 0;
    }
    struct pc_receive *receive = new_receive(&once, &route, data);
    pc_request_activate(&receive->request);
    receive->poster = pc_lane.call.name;
    pc_message_deliver(message, receive);
    pc_object_withdraw(&message->object);
    *request = &receive->request;
    return 0;
}

int pc_mrecv(const struct pc_data *data, struct pc_message *message, struct pc_status *status)
{
    struct pc_request *request;
    pc_imrecv(data, message, &request);
    pc_request_wait(request);
    if (request->status.error)
        pc_blame(request->subject);
    return pc_request_finish(request, status);
}
