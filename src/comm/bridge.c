#include "comm/bridge.h"

#include "base/error.h"
#include "base/memory.h"
#include "collective/collective.h"
#include "comm/draft.h"
#include "job/job.h"
#include "message/route.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

/* One side's members, as they travel. */
struct roster {
    int32_t size;
    int32_t error; /* of the leader that fetched it */
    struct entry {
        struct pc_process_name name;
        struct pc_comm_offer offer;
    } * entries;
};

static size_t bytes_of(const struct roster *roster)
{
    return (size_t)roster->size * sizeof *roster->entries;
}

static int swap_rosters(struct pc_bridge *bridge, const struct roster *ours, struct roster *theirs)
{
    int error =
        bridge->swap(bridge, &ours->size, sizeof ours->size, &theirs->size, sizeof theirs->size);
    if (error)
        return error;
    if (theirs->size < 1 || theirs->size > INT_MAX - ours->size)
        return pc_fail(PC_ERR_OTHER, "the remote leader claims to have %d members.", theirs->size);
    theirs->entries = pc_alloc(bytes_of(theirs));
    return bridge->swap(bridge, ours->entries, bytes_of(ours), theirs->entries, bytes_of(theirs));
}

static void fetch_roster(struct pc_bridge *bridge, const struct pc_group *local,
                         const struct pc_comm_offer *offers, struct roster *theirs)
{
    struct roster ours = {.size = local->size};
    ours.entries = pc_alloc(bytes_of(&ours));
    for (int rank = 0; rank < local->size; rank++) {
        ours.entries[rank].name = pc_process_name(pc_group_process(local, rank));
        ours.entries[rank].offer = offers[rank];
    }
    theirs->error = swap_rosters(bridge, &ours, theirs);
    free(ours.entries);
}

static int broadcast(void *memory, size_t bytes, int leader, struct pc_comm *local)
{
    struct pc_data data = pc_bytes(memory, (int64_t)bytes);
    return pc_bcast(&data, leader, local, PC_BLOCKING);
}

/* Gives every member the leader's roster, or else the leader's error with its description. */
static int share_roster(struct roster *roster, char *failure, int leader, struct pc_comm *local)
{
    int error = broadcast(roster, offsetof(struct roster, entries), leader, local);
    if (error)
        return error;
    if (roster->error) {
        error = broadcast(failure, PC_ERROR_TEXT, leader, local);
        return error ? error : pc_fail(roster->error, "%s", failure);
    }
    if (roster->size < 1 || roster->size > INT_MAX - local->local->size)
        return pc_fail(PC_ERR_OTHER, "the leader reports %d remote members.", roster->size);
    if (!roster->entries)
        roster->entries = pc_alloc(bytes_of(roster));
    return broadcast(roster->entries, bytes_of(roster), leader, local);
}

static int group_of(const struct roster *roster, struct pc_session *session,
                    struct pc_group **group)
{
    int *processes = pc_alloc_array((size_t)roster->size, sizeof *processes), error = 0;
    for (int rank = 0; rank < roster->size && !error; rank++)
        error = pc_process_find(roster->entries[rank].name, &processes[rank]);
    if (!error)
        *group = pc_group_of_list(processes, roster->size, session);
    free(processes);
    return error;
}

static int settle(struct pc_draft *draft, struct pc_sides sides, const struct pc_comm_offer *ours,
                  const struct roster *theirs)
{
    struct pc_comm_offer *offers = pc_alloc_array((size_t)sides.whole->size, sizeof *offers);
    bool local_first = sides.local->rank == sides.whole->rank;
    memcpy(offers + (local_first ? 0 : theirs->size), ours,
           (size_t)sides.local->size * sizeof *ours);
    for (int rank = 0; rank < theirs->size; rank++)
        offers[rank + (local_first ? sides.local->size : 0)] = theirs->entries[rank].offer;
    int error = pc_draft_verdict(draft, sides.whole, offers);
    if (!error)
        pc_draft_settle(draft, sides, offers);
    free(offers);
    return error;
}

static int join_sides(struct pc_draft *draft, struct pc_group *local,
                      const struct pc_comm_offer *ours, const struct roster *theirs)
{
    struct pc_group *remote = NULL;
    int error = group_of(theirs, local->session, &remote);
    if (!error)
        error = pc_groups_require_disjoint(local, remote, PC_ERR_COMM);
    if (!error) {
        struct pc_sides sides = pc_sides_of(local, remote);
        error = settle(draft, sides, ours, theirs);
        pc_release(sides.whole);
    }
    pc_release(remote);
    return error;
}

int pc_intercomm_build(struct pc_comm *local, int leader, struct pc_bridge *bridge,
                       struct pc_comm **result)
{
    struct roster theirs = {.error = local->rank == leader ? bridge->error : 0};
    char failure[PC_ERROR_TEXT] = "";
    if (theirs.error)
        snprintf(failure, sizeof failure, "%s", pc_failure());

    struct pc_draft draft = pc_draft_begin(true, 0, 0, local->entity.errhandler);
    struct pc_comm_offer *offers;
    int error = pc_draft_exchange(&draft, local, PC_BLOCKING, &offers);
    if (!error && local->rank == leader && !theirs.error) {
        fetch_roster(bridge, local->local, offers, &theirs);
        snprintf(failure, sizeof failure, "%s", pc_failure());
    }
    if (!error)
        error = share_roster(&theirs, failure, leader, local);
    if (!error)
        error = join_sides(&draft, local->local, offers, &theirs);
    free(theirs.entries);
    free(offers);
    return pc_draft_end(&draft, error, result);
}

/* Two leaders that share a communicator. Their channel is not the user's, whose messages with
 * the same tag therefore do no harm. */
struct peer_bridge {
    struct pc_bridge bridge;
    struct pc_route route;
};

static int swap_with_peer(struct pc_bridge *bridge, const void *out, size_t out_bytes, void *in,
                          size_t in_bytes)
{
    const struct pc_route *route = &((struct peer_bridge *)bridge)->route;
    struct pc_data sent = pc_bytes(out, (int64_t)out_bytes);
    struct pc_data received = pc_bytes(in, (int64_t)in_bytes);
    struct pc_request *send = pc_route_send(route, &sent);
    struct pc_status status;
    int error = pc_request_finish(pc_route_receive(route, &received), &status);
    int send_error = pc_request_finish(send, NULL);
    if (!error && status.bytes != (int64_t)in_bytes)
        error = pc_fail(PC_ERR_OTHER, "the remote leader sent %lld bytes, and %zu were due.",
                        (long long)status.bytes, in_bytes);
    return send_error ? send_error : error;
}

static int check_peer(const struct pc_route *route)
{
    if (!route->comm)
        return pc_fail(PC_ERR_COMM, "peer_comm is not a communicator, on the local leader.");
    if (route->rank < 0 || route->rank >= route->comm->target->size)
        return pc_fail(PC_ERR_RANK, "remote_leader is %d, and peer_comm has %d ranks.", route->rank,
                       route->comm->target->size);
    if (route->tag < 0)
        return pc_fail(PC_ERR_TAG, "tag is %d, and must not be negative.", route->tag);
    return 0;
}

int pc_intercomm_create(struct pc_comm *local, int local_leader, struct pc_comm *peer,
                        int remote_leader, int tag, struct pc_comm **result)
{
    int error = pc_comm_require_intra(local, "local_comm");
    if (error)
        return error;
    if (local_leader < 0 || local_leader >= local->local->size)
        return pc_fail(PC_ERR_RANK, "local_leader is %d, and local_comm has %d ranks.",
                       local_leader, local->local->size);
    struct peer_bridge leaders = {
        .bridge.swap = swap_with_peer,
        .route = {.comm = peer, .rank = remote_leader, .tag = tag, .channel = PC_CHANNEL_SERVICE},
    };
    if (local->rank == local_leader)
        leaders.bridge.error = check_peer(&leaders.route);
    return pc_intercomm_build(local, local_leader, &leaders.bridge, result);
}
