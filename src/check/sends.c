/* The checked sends. Each is declared to its receiver, and a standard one waits for its receive. */
#include "base/settings.h"
#include "check/checked.h"
#include "check/declaration.h"
#include "check/watch.h"
#include "message/buffer.h"
#include "message/exchange.h"
#include "message/partitioned.h"
#include "message/send.h"
#include "message/sender.h"

enum manner { STANDARD, READY, SYNCHRONOUS, BUFFERED };

static bool is_unbuffered(enum manner manner, const struct pc_data *data)
{
    return manner == STANDARD && pc_setting(PC_SETTING_CHECK_BUFFERING) &&
           pc_data_size(data) <= pc_setting(PC_SETTING_EAGER_LIMIT);
}

static bool waits(enum manner manner, const struct pc_data *data)
{
    return manner == SYNCHRONOUS || is_unbuffered(manner, data);
}

static struct pc_route stamped(struct pc_route route, const struct pc_user_call *call,
                               const struct pc_data *data, enum manner manner)
{
    route.stamp = pc_declare(call, route.comm, route.rank, data->type, manner == READY) |
                  (is_unbuffered(manner, data) ? PC_STAMP_UNBUFFERED : 0);
    return route;
}

/* `waiting` is the mode for a send that must wait for its receive. */
static struct pc_request *start(const struct pc_route *route, const struct pc_data *data,
                                enum manner manner, enum pc_send_mode waiting)
{
    return waits(manner, data) ? &pc_send_start(route, data, waiting)->request
                               : pc_route_send(route, data);
}

static int blocking(enum manner manner, const struct pc_data *data, struct pc_route route)
{
    struct pc_user_call call = pc_current_call();
    if (route.rank != PC_PROC_NULL)
        pc_check_buffer(&call, data, false);
    route = stamped(route, &call, data, manner);
    if (manner == BUFFERED)
        return pc_route_bsend(&route, data);
    return pc_request_finish(start(&route, data, manner, PC_SEND_CONFIRMED), NULL);
}

static struct pc_watch *watch_send(const struct pc_data *data, int dest)
{
    struct pc_watch *watch = pc_watch_new(2);
    if (dest != PC_PROC_NULL)
        pc_watch_buffer(watch, *data, false);
    return watch;
}

static int nonblocking(enum manner manner, const struct pc_data *data, struct pc_route route,
                       struct pc_request **request)
{
    struct pc_watch *watch = watch_send(data, route.rank);
    pc_watch_begin(watch);
    route = stamped(route, pc_watch_call(watch), data, manner);
    int error = 0;
    if (manner != BUFFERED)
        *request = start(&route, data, manner, PC_SEND_SYNCHRONOUS);
    else if (!(error = pc_route_bsend(&route, data)))
        pc_request_complete(*request = pc_request_new(&route.comm->entity));
    pc_watch_attach(watch, error ? NULL : *request);
    return error;
}

static int persistent(enum manner manner, const struct pc_data *data, struct pc_route route,
                      struct pc_request **request)
{
    if (manner == BUFFERED)
        pc_bsend_init(data, route.rank, route.tag, route.comm, request);
    else if (waits(manner, data))
        pc_ssend_init(data, route.rank, route.tag, route.comm, request);
    else
        pc_send_init(data, route.rank, route.tag, route.comm, request);
    struct pc_watch *watch = watch_send(data, route.rank);
    ((struct pc_send *)*request)->route = stamped(route, pc_watch_call(watch), data, manner);
    pc_watch_attach(watch, *request);
    return 0;
}

int pc_checked_send(const struct pc_data *data, int dest, int tag, struct pc_comm *comm)
{
    return blocking(STANDARD, data, pc_user_route(comm, dest, tag));
}

int pc_checked_isend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                     struct pc_request **request)
{
    return nonblocking(STANDARD, data, pc_user_route(comm, dest, tag), request);
}

int pc_checked_send_init(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                         struct pc_request **request)
{
    return persistent(STANDARD, data, pc_user_route(comm, dest, tag), request);
}

int pc_checked_ssend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm)
{
    return blocking(SYNCHRONOUS, data, pc_user_route(comm, dest, tag));
}

int pc_checked_issend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                      struct pc_request **request)
{
    return nonblocking(SYNCHRONOUS, data, pc_user_route(comm, dest, tag), request);
}

int pc_checked_ssend_init(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                          struct pc_request **request)
{
    return persistent(SYNCHRONOUS, data, pc_user_route(comm, dest, tag), request);
}

int pc_checked_rsend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm)
{
    return blocking(READY, data, pc_user_route(comm, dest, tag));
}

int pc_checked_irsend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                      struct pc_request **request)
{
    return nonblocking(READY, data, pc_user_route(comm, dest, tag), request);
}

int pc_checked_rsend_init(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                          struct pc_request **request)
{
    return persistent(READY, data, pc_user_route(comm, dest, tag), request);
}

int pc_checked_bsend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm)
{
    return blocking(BUFFERED, data, pc_user_route(comm, dest, tag));
}

int pc_checked_ibsend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                      struct pc_request **request)
{
    return nonblocking(BUFFERED, data, pc_user_route(comm, dest, tag), request);
}

int pc_checked_bsend_init(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                          struct pc_request **request)
{
    return persistent(BUFFERED, data, pc_user_route(comm, dest, tag), request);
}

int pc_checked_psend_init(const struct pc_data *partition, int partitions, int dest, int tag,
                          struct pc_comm *comm, struct pc_request **request)
{
    struct pc_user_call call = pc_current_call();
    struct pc_route route = pc_user_route(comm, dest, tag);
    route.stamp = pc_declare(&call, comm, dest, partition->type, false);
    return pc_route_psend_init(&route, partition, partitions, request);
}

/* `packed` is NULL, or a copy of `send` that the request takes over and sends instead. */
static struct pc_request *exchange(const struct pc_data *send, const struct pc_data *packed,
                                   struct pc_route to, const struct pc_data *receive,
                                   struct pc_route from, struct pc_watch *watch)
{
    pc_watch_receive(watch, &from, receive);
    pc_watch_begin(watch);
    pc_check_receive_is_in_time(pc_watch_call(watch), &from);
    to = stamped(to, pc_watch_call(watch), send, STANDARD);
    struct pc_request *sending = start(&to, packed ? packed : send, STANDARD, PC_SEND_CONFIRMED);
    return pc_exchange_join(sending, pc_route_receive(&from, receive),
                            packed ? packed->base : NULL);
}

/* A blocking call's buffers need no checksum, so its watch stays apart from the request. */
static int finish(struct pc_request *request, struct pc_watch *watch, const struct pc_data *receive,
                  struct pc_comm *comm, struct pc_status *status)
{
    pc_request_wait(request);
    pc_check_received(pc_watch_call(watch), comm, receive, &request->status);
    pc_watch_attach(watch, NULL);
    return pc_request_finish(request, status);
}

int pc_checked_sendrecv(const struct pc_data *send, int dest, int send_tag,
                        const struct pc_data *receive, int source, int receive_tag,
                        struct pc_comm *comm, struct pc_status *status)
{
    struct pc_watch *watch = watch_send(send, dest);
    struct pc_request *request = exchange(send, NULL, pc_user_route(comm, dest, send_tag), receive,
                                          pc_user_route(comm, source, receive_tag), watch);
    return finish(request, watch, receive, comm, status);
}

int pc_checked_isendrecv(const struct pc_data *send, int dest, int send_tag,
                         const struct pc_data *receive, int source, int receive_tag,
                         struct pc_comm *comm, struct pc_request **request)
{
    struct pc_watch *watch = watch_send(send, dest);
    *request = exchange(send, NULL, pc_user_route(comm, dest, send_tag), receive,
                        pc_user_route(comm, source, receive_tag), watch);
    pc_watch_attach(watch, *request);
    return 0;
}

int pc_checked_sendrecv_replace(const struct pc_data *data, int dest, int send_tag, int source,
                                int receive_tag, struct pc_comm *comm, struct pc_status *status)
{
    if (dest == PC_PROC_NULL || source == PC_PROC_NULL)
        return pc_checked_sendrecv(data, dest, send_tag, data, source, receive_tag, comm, status);
    struct pc_data packed;
    int error = pc_exchange_copy(data, &packed);
    if (error)
        return error;
    struct pc_watch *watch = pc_watch_new(1);
    struct pc_request *request = exchange(data, &packed, pc_user_route(comm, dest, send_tag), data,
                                          pc_user_route(comm, source, receive_tag), watch);
    return finish(request, watch, data, comm, status);
}

int pc_checked_isendrecv_replace(const struct pc_data *data, int dest, int send_tag, int source,
                                 int receive_tag, struct pc_comm *comm, struct pc_request **request)
{
    if (dest == PC_PROC_NULL || source == PC_PROC_NULL)
        return pc_checked_isendrecv(data, dest, send_tag, data, source, receive_tag, comm, request);
    struct pc_data packed;
    int error = pc_exchange_copy(data, &packed);
    if (error)
        return error;
    struct pc_watch *watch = pc_watch_new(1);
    *request = exchange(data, &packed, pc_user_route(comm, dest, send_tag), data,
                        pc_user_route(comm, source, receive_tag), watch);
    pc_watch_attach(watch, *request);
    return 0;
}
