/* The checked receives. */
#include "check/checked.h"
#include "check/watch.h"
#include "message/inbox.h"
#include "message/partitioned.h"
#include "object/errhandler.h"

static int finish(const struct pc_user_call *call, struct pc_request *request,
                  const struct pc_data *data, struct pc_status *status)
{
    pc_request_wait(request);
    pc_check_received(call, (struct pc_comm *)request->subject, data, &request->status);
    return pc_request_finish(request, status);
}

int pc_checked_recv(const struct pc_data *data, int source, int tag, struct pc_comm *comm,
                    struct pc_status *status)
{
    struct pc_user_call call = pc_current_call();
    struct pc_route route = pc_user_route(comm, source, tag);
    if (source != PC_PROC_NULL)
        pc_check_buffer(&call, data, true);
    pc_check_receive_is_in_time(&call, &route);
    return finish(&call, pc_route_receive(&route, data), data, status);
}

int pc_checked_irecv(const struct pc_data *data, int source, int tag, struct pc_comm *comm,
                     struct pc_request **request)
{
    struct pc_route route = pc_user_route(comm, source, tag);
    struct pc_watch *watch = pc_watch_new(1);
    pc_watch_receive(watch, &route, data);
    pc_watch_begin(watch);
    pc_check_receive_is_in_time(pc_watch_call(watch), &route);
    *request = pc_route_receive(&route, data);
    pc_watch_attach(watch, *request);
    return 0;
}

int pc_checked_recv_init(const struct pc_data *data, int source, int tag, struct pc_comm *comm,
                         struct pc_request **request)
{
    struct pc_route route = pc_user_route(comm, source, tag);
    struct pc_watch *watch = pc_watch_new(1);
    pc_watch_receive(watch, &route, data);
    pc_recv_init(data, source, tag, comm, request);
    pc_watch_attach(watch, *request);
    return 0;
}

int pc_checked_precv_init(const struct pc_data *partition, int partitions, int source, int tag,
                          struct pc_comm *comm, struct pc_request **request)
{
    int error = pc_precv_init(partition, partitions, source, tag, comm, request);
    if (error)
        return error;
    struct pc_route route = {comm, source, tag, PC_CHANNEL_PARTITIONED, 0};
    struct pc_data whole = {partition->base, partition->count * partitions, partition->type};
    struct pc_watch *watch = pc_watch_new(0);
    pc_watch_receive(watch, &route, &whole);
    pc_watch_attach(watch, *request);
    return 0;
}

/* A message that a probe could take had no receive when it arrived. */
static void check_probed(const struct pc_user_call *call, const struct pc_message *message)
{
    const struct pc_envelope *envelope = &message->arrived.envelope;
    pc_check_early_message(call, message->comm, envelope->source, envelope->tag,
                           message->heading.stamp);
}

int pc_checked_mrecv(const struct pc_data *data, struct pc_message *message,
                     struct pc_status *status)
{
    struct pc_user_call call = pc_current_call();
    struct pc_request *request;
    if (!pc_object_is_predefined(&message->object))
        pc_check_buffer(&call, data, true);
    check_probed(&call, message);
    pc_imrecv(data, message, &request);
    pc_request_wait(request);
    if (request->status.error)
        pc_blame(request->subject);
    return finish(&call, request, data, status);
}

int pc_checked_imrecv(const struct pc_data *data, struct pc_message *message,
                      struct pc_request **request)
{
    struct pc_route route = pc_user_route(message->comm, message->arrived.envelope.source, 0);
    struct pc_watch *watch = pc_watch_new(1);
    pc_watch_receive(watch, &route, data);
    pc_watch_begin(watch);
    check_probed(pc_watch_call(watch), message);
    pc_imrecv(data, message, request);
    pc_watch_attach(watch, *request);
    return 0;
}
