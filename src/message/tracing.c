#include "message/tracing.h"

#include "message/receiver.h"
#include "message/sender.h"

/* A wait is for the whole operation, such as a collective, that a request is part of. */
static void hear(const struct pc_comm *comm, int rank, const struct pc_request *request)
{
    if (rank >= 0 && rank < comm->target->size)
        pc_profile_heard(pc_group_process(comm->target, rank),
                         request->owner ? request->owner : request);
}

static struct pc_passage passage_of(const struct pc_send *send)
{
    const struct pc_route *route = &send->route;
    return (struct pc_passage){route->comm, route->rank, route->tag, pc_data_size(&send->data)};
}

void pc_trace_send(const struct pc_send *send)
{
    if (send->route.channel == PC_CHANNEL_USER)
        pc_profile_sent(passage_of(send), send);
}

void pc_trace_send_end(const struct pc_send *send)
{
    if (!send->request.status.cancelled)
        hear(send->route.comm, send->route.rank, &send->request);
    else if (send->route.channel == PC_CHANNEL_USER)
        pc_profile_cancelled(passage_of(send), send);
}

void pc_trace_match(const struct pc_receive *receive)
{
    const struct pc_status *status = &receive->request.status;
    const struct pc_comm *comm = pc_receive_comm(receive);
    hear(comm, status->source, &receive->request);
    if (receive->channel == PC_CHANNEL_USER)
        pc_profile_received((struct pc_passage){comm, status->source, status->tag, status->bytes},
                            receive->poster);
}

static bool is_for(const void *subject, const void *traced_wait)
{
    const struct pc_traced_wait *wait = traced_wait;
    for (int i = 0; wait->awaited && i < wait->awaited->count; i++)
        if (subject == wait->awaited->requests[i])
            return true;
    return subject == wait->argument;
}

bool pc_traced_wait_is_over(void *traced_wait)
{
    const struct pc_traced_wait *wait = traced_wait;
    if (!wait->holds(wait->argument))
        return false;
    pc_profile_wait_ends(wait->timing, is_for, wait);
    return true;
}
