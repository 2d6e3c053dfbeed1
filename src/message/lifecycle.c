#include "message/lifecycle.h"

#include "job/spread.h"
#include "message/inbox.h"
#include "message/partitioned.h"
#include "message/progress.h"
#include "message/receive.h"
#include "message/remote.h"
#include "transport/shm/inlet.h"

#include <stdlib.h>

struct pc_message_counters pc_message_counters;

static void start_once(void)
{
    /* A crowded rank sleeps often, and a membarrier each time would cost more than fences. */
    if (!pc_self.crowded && pc_self.size > 1)
        pc_bell_offer_to_pay(&pc_self.seat->bell);
    pc_progress_start();
    pc_senders_start();
    pc_receivers_start();
    pc_inboxes_start();
    pc_probes_start();
    pc_partitions_start();
}

bool pc_messages_start(void)
{
    static bool started;
    if (!started)
        start_once();
    started = true;
    return !pc_spread.networked || pc_remote_start();
}

void pc_messages_stop(void)
{
    if (pc_spread.networked)
        pc_remote_stop();
}

/* The sends on one communicator; or with none, those that the user can no longer wait for. */
struct search {
    const struct pc_comm *comm;
    bool found;
};

static void note_send(void *argument, const struct pc_route *route,
                      const struct pc_request *request, bool is_send)
{
    struct search *search = argument;
    (void)is_send;
    search->found |= search->comm ? route->comm == search->comm
                                  : request->object.handle && !request->object.users;
}

static bool has_unanswered_send(const struct pc_comm *comm)
{
    struct search search = {comm, false};
    if (pc_sends_await_answers())
        pc_sends_visit(note_send, &search);
    return search.found;
}

static bool is_settled(void *unused)
{
    (void)unused;
    return pc_backlogs_are_empty() && !pc_receives_are_under_way() && !has_unanswered_send(NULL);
}

void pc_messages_catch_up(void)
{
    pc_advance();
    if (pc_spread.networked)
        pc_remote_catch_up();
}

void pc_messages_settle(void)
{
    pc_messages_catch_up();
    pc_wait_until(is_settled, NULL);
    if (pc_spread.networked)
        pc_remote_settle();
}

static bool comm_is_settled(void *argument)
{
    const struct pc_comm *comm = argument;
    for (int rank = 0; !pc_backlogs_are_empty() && rank < comm->target->size; rank++) {
        const struct pc_peer *peer = pc_known_peer(pc_group_process(comm->target, rank));
        if (peer && !pc_list_is_empty(&peer->backlog))
            return false;
    }
    return !has_unanswered_send(comm);
}

void pc_comm_settle(struct pc_comm *comm)
{
    pc_wait_until(comm_is_settled, comm);
    if (pc_spread.networked)
        pc_remote_settle_comm(comm);
}

void pc_messages_forget(int process)
{
    pc_transport_forget(process);
    struct pc_peer *peer = pc_known_peer(process);
    if (!peer)
        return;
    pc_backlog_discard(peer);
    if (peer->link.ring)
        pc_link_close(&peer->link);
    pc_peers[process] = NULL;
    free(peer);
}
