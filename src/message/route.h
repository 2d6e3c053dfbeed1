/* Sends and receives for the library's own use: collectives, windows and files build on these. */
#pragma once

#include "context/comm.h"
#include "message/request.h"
#include "type/data.h"

struct pc_route {
    struct pc_comm *comm;
    int rank; /* in the target group, or PC_PROC_NULL; for a receive, also PC_ANY_SOURCE */
    int tag;  /* not negative; for a receive, also PC_ANY_TAG */
    enum pc_channel channel;
    uint32_t stamp; /* travels with a send into the receiver's status; plays no part in matching */
};

/* In the stamp of a user's message: the send waits for its receive only because of the checker. */
enum { PC_STAMP_UNBUFFERED = 1 };

static inline struct pc_route pc_user_route(struct pc_comm *comm, int rank, int tag)
{
    return (struct pc_route){.comm = comm, .rank = rank, .tag = tag, .channel = PC_CHANNEL_USER};
}

/* Sends at once, with no request, if the message is short and there is room. */
bool pc_route_try_send(const struct pc_route *route, const struct pc_data *data);

/* These never wait and never unlock, so packet handlers may call them. The request may be complete
 * on return. It holds the communicator and the type. A truncation is an error in its status. */
struct pc_request *pc_route_send(const struct pc_route *route, const struct pc_data *data);
struct pc_request *pc_route_receive(const struct pc_route *route, const struct pc_data *data);

/* Describes the oldest message that a receive on this route would take, without advancing. */
bool pc_route_peek(const struct pc_route *route, struct pc_status *status);
