/* A communicator's inbox: where arriving messages meet posted receives, or wait for them. */
#pragma once

#include "message/lifecycle.h"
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

struct pc_inbox {
    struct pc_attachment attachment;
    struct pc_matcher matchers[PC_CHANNELS];
};

PC_COLD struct pc_inbox *pc_inbox_attach(struct pc_comm *comm);

static inline struct pc_matcher *pc_matcher_of(struct pc_comm *comm, unsigned channel)
{
    struct pc_inbox *inbox = (struct pc_inbox *)comm->attached[PC_SLOT_MATCHERS];
    return &(inbox ? inbox : pc_inbox_attach(comm))->matchers[channel];
}

/* Gives an active receive the oldest waiting message that it matches, if there is one. */
bool pc_inbox_take(struct pc_matcher *matcher, struct pc_receive *receive);

/* The same, or else posts it. */
PC_INLINE void pc_inbox_receive(struct pc_receive *receive, const struct pc_route *route)
{
    struct pc_matcher *matcher = pc_matcher_of(route->comm, route->channel);
    if (pc_unlikely(!pc_list_is_empty(&matcher->arrived)) && pc_inbox_take(matcher, receive))
        return;
    receive->matcher = matcher;
    pc_matcher_add_posted(matcher, &receive->posted, (struct pc_envelope){route->rank, route->tag});
    pc_message_counters.posted_receives++;
}

/* A blocking receive of the user's, with no request. */
struct pc_simple_receive {
    struct pc_envelope wanted;
    const struct pc_data *data;
    struct pc_status *status; /* may be NULL */
};

/* The whole of it, if its message is complete, fits, is owed no answer, and is next in turn: the
 * oldest that waits, or else the next packet to come. Returns false if it needs a request. */
bool pc_inbox_take_simply(struct pc_comm *comm, const struct pc_simple_receive *receive);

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
