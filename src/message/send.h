/* The user's sends, in standard and synchronous mode. buffer.h has the buffered ones. */
#pragma once

#include "message/sender.h"

/* `data` comes by value, so that the short way need not keep it in memory. */
struct pc_request *pc_send_by_request(struct pc_data data, int dest, int tag, struct pc_comm *comm,
                                      enum pc_send_mode mode);

static inline int pc_send(const struct pc_data *data, int dest, int tag, struct pc_comm *comm)
{
    struct pc_route route = pc_user_route(comm, dest, tag);
    if (pc_likely(pc_send_short(&route, data)))
        return 0;
    return pc_request_finish(pc_send_by_request(*data, dest, tag, comm, PC_SEND_STANDARD), NULL);
}

static inline int pc_isend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                           struct pc_request **request)
{
    struct pc_route route = pc_user_route(comm, dest, tag);
    *request = pc_likely(pc_send_short(&route, data))
                   ? pc_request_done(&comm->entity)
                   : pc_send_by_request(*data, dest, tag, comm, PC_SEND_STANDARD);
    pc_backlogs_nudge();
    return 0;
}

int pc_ssend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm);
int pc_issend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
              struct pc_request **request);

/* The checker alone tells a ready send from a standard one. */
#define pc_rsend pc_send
#define pc_irsend pc_isend
#define pc_rsend_init pc_send_init

int pc_send_init(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                 struct pc_request **request);
int pc_ssend_init(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                  struct pc_request **request);
