#include "message/receive.h"

#include "object/errhandler.h"

struct pc_spares pc_spare_receives = {.size = sizeof(struct pc_receive)};

void pc_receive_nothing(struct pc_receive *receive)
{
    receive->request.status =
        (struct pc_status){.source = PC_PROC_NULL, .tag = PC_ANY_TAG, .filled = true};
    pc_request_complete(&receive->request);
}

static int start(struct pc_request *request)
{
    struct pc_receive *receive = (struct pc_receive *)request;
    struct pc_route route = pc_receive_route(receive);
    pc_receive_begin(receive, &route);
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
    pc_spare_give_back(&pc_spare_receives, receive);
}

const struct pc_request_class pc_receive_class = {.cancel = cancel, .destroy = destroy};
static const struct pc_request_class persistent = {
    .start = start, .cancel = cancel, .destroy = destroy};

struct pc_request *pc_route_receive(const struct pc_route *route, const struct pc_data *data)
{
    return &pc_receive_start(route, data)->request;
}

int pc_recv(const struct pc_data *data, int source, int tag, struct pc_comm *comm,
            struct pc_status *status)
{
    if (pc_likely(source != PC_PROC_NULL && !pc_lane.observed) &&
        pc_inbox_take_simply(comm, &(struct pc_simple_receive){{source, tag}, data, status}))
        return 0;
    struct pc_route route = pc_user_route(comm, source, tag);
    struct pc_receive *receive = pc_receive_start(&route, data);
    receive->blocking = true;
    return pc_request_finish(&receive->request, status);
}

int pc_recv_init(const struct pc_data *data, int source, int tag, struct pc_comm *comm,
                 struct pc_request **request)
{
    struct pc_route route = pc_user_route(comm, source, tag);
    *request = &pc_receive_new(&persistent, &route, data)->request;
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
    struct pc_receive *receive = pc_receive_new(&pc_receive_class, &route, data);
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
