/* A communicator's inbox: where arriving messages meet posted receives, or wait for them. */
#pragma once

#include "message/receiver.h"

/* A message that arrived before its receive. It is an object only once a matched probe took it. */
struct pc_message {
    struct pc_object object;
    struct pc_comm *comm; /* held, from then on */
    struct pc_arrived arrived;
    struct pc_heading heading;
    struct pc_inlet *inlet;
    int64_t capacity, present; /* of `bytes` */
    char bytes[];
};

void pc_inboxes_start(void);

/* Matches an active receive with a waiting message, or else posts it. */
void pc_inbox_receive(struct pc_receive *receive);

/* The whole of a receive whose message is the oldest waiting, complete, and owed no answer.
 * Returns false if this one needs a request. `status` may be NULL. */
bool pc_inbox_take_whole(const struct pc_route *route, const struct pc_data *data,
                         struct pc_status *status);

/* Takes back a receive that is posted. */
void pc_inbox_withdraw(struct pc_receive *receive);

/* The oldest waiting message for a route, or NULL. With `take`, it leaves the queue, and its
 * sender can no longer cancel it. */
struct pc_message *pc_inbox_find(const struct pc_route *route, bool take);

/* Gives a message that was taken to a receive. The caller still has to free it. */
void pc_message_deliver(struct pc_message *message, struct pc_receive *receive);
void pc_message_free(struct pc_message *message);

/* Visits the user's posted receives and waiting messages, on every communicator. */
void pc_inboxes_visit(pc_unmatched_visitor *visit, void *argument);
