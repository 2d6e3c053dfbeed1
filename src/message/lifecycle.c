#include "message/lifecycle.h"

#include "message/inbox.h"
#include "message/partitioned.h"
#include "message/progress.h"
#include "message/receive.h"
#include "message/sender.h"
#include "transport/shm/inlet.h"

#include <stdlib.h>

struct pc_message_counters pc_message_counters;

void pc_messages_start(void)
{
    static bool started;
    if (started)
        return;
    started = true;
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

static bool is_settled(void *unused)
{
    (void)unused;
    return pc_backlogs_are_empty() && !pc_receives_are_under_way();
}

void pc_messages_settle(void)
{
    pc_wait_until(is_settled, NULL);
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
