/* A watch follows one of the user's operations, from its start until they are told of its end.
 *
 * Meanwhile its buffers are reserved. At the end, those that it reads must be unchanged, and a
 * message that it received must match. It learns of both moments by standing in for the class of
 * the request, so the core needs no hooks.
 */
#pragma once

#include "check/region.h"
#include "message/route.h"

struct pc_watch;

/* For the current call, with room for `most` buffers. */
struct pc_watch *pc_watch_new(int most);
const struct pc_user_call *pc_watch_call(const struct pc_watch *watch);

void pc_watch_buffer(struct pc_watch *watch, struct pc_data data, bool written);

/* The buffer into which the request receives a message. A partitioned one is not reserved, since
 * its parts are the user's as soon as they arrive. */
void pc_watch_receive(struct pc_watch *watch, const struct pc_route *route,
                      const struct pc_data *data);

/* Checks and reserves the buffers, before the operation starts. Not for a persistent request. */
void pc_watch_begin(struct pc_watch *watch);

/* Hands the watch to a request. If that is NULL, the watch ends. */
void pc_watch_attach(struct pc_watch *watch, struct pc_request *request);

/* NULL for a request that has none. */
const struct pc_watch *pc_watch_of(const struct pc_request *request);

/* What a watch checks before and after a receive, for blocking calls, which have none. */
void pc_check_receive_is_in_time(const struct pc_user_call *call, const struct pc_route *route);
void pc_check_received(const struct pc_user_call *call, const struct pc_comm *comm,
                       const struct pc_data *data, const struct pc_status *status);

/* Ends the job if a message that arrived before its receive was sent in ready mode. */
void pc_check_early_message(const struct pc_user_call *call, const struct pc_comm *comm, int source,
                            int tag, uint32_t stamp);
