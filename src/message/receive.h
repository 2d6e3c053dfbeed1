/* The user's receives and probes. A status is NULL where the user ignores it. */
#pragma once

#include "base/lane.h"
#include "message/inbox.h"

PC_GLOBAL struct pc_spares pc_spare_receives;
PC_GLOBAL const struct pc_request_class pc_receive_class; /* of one that is not persistent */

/* Makes an inactive request. */
PC_INLINE struct pc_receive *pc_receive_new(const struct pc_request_class *class,
                                            const struct pc_route *route,
                                            const struct pc_data *data)
{
    pc_hold(data->type);
    struct pc_receive *receive = pc_spare_take(&pc_spare_receives);
    pc_request_init(&receive->request, class, (struct pc_entity *)route->comm);
    /* Field by field: a wide load of what was just stored in parts would stall. */
    receive->data.base = data->base;
    receive->data.count = data->count;
    receive->data.type = data->type;
    receive->matcher = NULL;
    receive->wanted = (struct pc_envelope){route->rank, route->tag};
    receive->channel = route->channel;
    receive->blocking = false;
    return receive;
}

/* Completes a receive from MPI_PROC_NULL. */
void pc_receive_nothing(struct pc_receive *receive);

/* For an active request. */
PC_INLINE void pc_receive_begin(struct pc_receive *receive, const struct pc_route *route)
{
    receive->poster = pc_lane.call.name;
    if (pc_likely(route->rank != PC_PROC_NULL))
        pc_inbox_receive(receive, route);
    else
        pc_receive_nothing(receive);
}

PC_INLINE struct pc_receive *pc_receive_start(const struct pc_route *route,
                                              const struct pc_data *data)
{
    struct pc_receive *receive = pc_receive_new(&pc_receive_class, route, data);
    pc_request_activate(&receive->request);
    pc_receive_begin(receive, route);
    return receive;
}

static inline int pc_irecv(const struct pc_data *data, int source, int tag, struct pc_comm *comm,
                           struct pc_request **request)
{
    struct pc_route route = pc_user_route(comm, source, tag);
    *request = &pc_receive_start(&route, data)->request;
    return 0;
}

int pc_recv(const struct pc_data *data, int source, int tag, struct pc_comm *comm,
            struct pc_status *status);
int pc_recv_init(const struct pc_data *data, int source, int tag, struct pc_comm *comm,
                 struct pc_request **request);

int pc_probe(int source, int tag, struct pc_comm *comm, struct pc_status *status);
int pc_iprobe(int source, int tag, struct pc_comm *comm, bool *flag, struct pc_status *status);
int pc_mprobe(int source, int tag, struct pc_comm *comm, struct pc_message **message,
              struct pc_status *status);
int pc_improbe(int source, int tag, struct pc_comm *comm, bool *flag, struct pc_message **message,
               struct pc_status *status);

/* These end the user's reference to the message, even if they fail. */
int pc_mrecv(const struct pc_data *data, struct pc_message *message, struct pc_status *status);
int pc_imrecv(const struct pc_data *data, struct pc_message *message, struct pc_request **request);

/* Sends the error that this call is about to return to the message's communicator. */
void pc_message_blame(struct pc_message *message);

/* Makes MPI_MESSAGE_NO_PROC usable. */
void pc_probes_start(void);
