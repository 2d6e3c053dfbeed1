#include "message/send.h"

#include "message/sender.h"

bool pc_route_try_send(const struct pc_route *route, const struct pc_data *data)
{
    return pc_send_short(route, data);
}

struct pc_request *pc_route_send(const struct pc_route *route, const struct pc_data *data)
{
    if (!pc_send_short(route, data))
        return &pc_send_start(route, data, PC_SEND_STANDARD)->request;
    struct pc_request *request = pc_request_new(&route->comm->entity);
    pc_request_complete(request);
    return request;
}

PC_NOINLINE static int send_and_wait(const struct pc_data *data, int dest, int tag,
                                     struct pc_comm *comm, enum pc_send_mode mode)
{
    struct pc_route route = pc_user_route(comm, dest, tag);
    return pc_request_finish(&pc_send_start(&route, data, mode)->request, NULL);
}

int pc_send(const struct pc_data *data, int dest, int tag, struct pc_comm *comm)
{
    struct pc_route route = pc_user_route(comm, dest, tag);
    if (pc_likely(pc_send_short(&route, data)))
        return 0;
    return send_and_wait(data, dest, tag, comm, PC_SEND_STANDARD);
}

int pc_ssend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm)
{
    return send_and_wait(data, dest, tag, comm, PC_SEND_SYNCHRONOUS);
}

int pc_isend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
             struct pc_request **request)
{
    struct pc_route route = pc_user_route(comm, dest, tag);
    *request = pc_route_send(&route, data);
    pc_backlogs_nudge();
    return 0;
}

int pc_issend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
              struct pc_request **request)
{
    struct pc_route route = pc_user_route(comm, dest, tag);
    *request = &pc_send_start(&route, data, PC_SEND_SYNCHRONOUS)->request;
    return 0;
}

static int start(struct pc_request *request)
{
    struct pc_send *send = (struct pc_send *)request;
    if (send->mode == PC_SEND_STANDARD && pc_route_try_send(&send->route, &send->data))
        pc_request_complete(request);
    else
        pc_send_begin(send);
    return 0;
}

static const struct pc_request_class persistent = {
    .start = start, .cancel = pc_send_cancel, .destroy = pc_send_destroy};

int pc_send_init(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                 struct pc_request **request)
{
    struct pc_route route = pc_user_route(comm, dest, tag);
    *request = &pc_send_new(&persistent, &route, data, PC_SEND_STANDARD)->request;
    return 0;
}

int pc_ssend_init(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                  struct pc_request **request)
{
    struct pc_route route = pc_user_route(comm, dest, tag);
    *request = &pc_send_new(&persistent, &route, data, PC_SEND_SYNCHRONOUS)->request;
    return 0;
}
