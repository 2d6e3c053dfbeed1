#include "message/send.h"

static bool send_as_fragment(struct pc_peer *peer, struct pc_label label,
                             const struct pc_data *data, size_t size)
{
    struct pc_fragment fragment;
    if (!pc_is_eager((int64_t)size) || !pc_link_reserve_fragment(&peer->link, size, &fragment) ||
        fragment.length < size)
        return false;
    pc_peer_write(peer, data, 0, &fragment);
    pc_link_commit_fragment(&peer->link, PC_PACKET_SHORT, label, &fragment);
    return true;
}

bool pc_send_lines(struct pc_peer *peer, struct pc_label label, struct pc_data data)
{
    size_t size = (size_t)pc_data_size(&data);
    if (size >= PC_SHUTTLE_LEAST)
        return send_as_fragment(peer, label, &data, size);
    void *payload = pc_link_reserve(&peer->link, size);
    if (pc_unlikely(!payload))
        return false;
    pc_stream_read(&data, 0, payload, (int64_t)size);
    pc_link_commit(&peer->link, PC_PACKET_SHORT, label, size);
    return true;
}

bool pc_route_try_send(const struct pc_route *route, const struct pc_data *data)
{
    return pc_send_short(route, data);
}

struct pc_request *pc_route_send(const struct pc_route *route, const struct pc_data *data)
{
    if (pc_send_short(route, data))
        return pc_request_done(&route->comm->entity);
    return &pc_send_start(route, data, PC_SEND_STANDARD)->request;
}

struct pc_request *pc_send_by_request(struct pc_data data, int dest, int tag, struct pc_comm *comm,
                                      enum pc_send_mode mode)
{
    struct pc_route route = pc_user_route(comm, dest, tag);
    return &pc_send_start(&route, &data, mode)->request;
}

int pc_ssend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm)
{
    return pc_request_finish(pc_send_by_request(*data, dest, tag, comm, PC_SEND_SYNCHRONOUS), NULL);
}

int pc_issend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
              struct pc_request **request)
{
    *request = pc_send_by_request(*data, dest, tag, comm, PC_SEND_SYNCHRONOUS);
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
