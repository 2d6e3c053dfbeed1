#include "comm/draft.h"

#include "base/error.h"
#include "base/memory.h"
#include "collective/collective.h"
#include "job/job.h"

static int take_ids(struct pc_draft *draft, bool inter)
{
    int error = pc_comm_new(&draft->comm);
    if (error)
        return error;
    struct pc_comm *comm = draft->comm;
    draft->offer.own = comm->context;
    if (!inter)
        return 0;
    error = pc_comm_new(&comm->inner);
    if (!error)
        error = pc_comm_new(&comm->whole);
    if (error)
        return error;
    draft->offer.inner = comm->inner->context;
    draft->offer.whole = comm->whole->context;
    return 0;
}

struct pc_draft pc_draft_begin(bool inter, int color, int key, struct pc_errhandler *errhandler)
{
    struct pc_draft draft = {.offer = {.color = color, .key = key}};
    if (color == PC_UNDEFINED)
        return draft;
    int error = take_ids(&draft, inter);
    if (error)
        pc_draft_fail(&draft, error, PC_COLOR_NO_ROOM);
    else
        draft.comm->entity.errhandler = pc_hold(errhandler);
    return draft;
}

void pc_draft_fail(struct pc_draft *draft, int error, int reason)
{
    draft->error = error;
    draft->failure = pc_clone_string(pc_failure());
    draft->offer.color = reason;
}

int pc_draft_exchange(const struct pc_draft *draft, struct pc_comm *among, struct pc_form form,
                      struct pc_comm_offer **offers)
{
    *offers = pc_resize(NULL, (size_t)among->local->size, sizeof **offers);
    (*offers)[among->rank] = draft->offer;
    struct pc_data each = pc_bytes(*offers, sizeof **offers);
    return pc_allgather(NULL, &each, among, form);
}

static int blame(const struct pc_group *group, int rank, int error, const char *what)
{
    return pc_fail(error, "no communicator was made, because rank %d %s.",
                   (int)pc_process_name(pc_group_process(group, rank)).rank, what);
}

int pc_draft_verdict(const struct pc_draft *draft, const struct pc_group *group,
                     const struct pc_comm_offer *offers)
{
    if (draft->error)
        return pc_fail(draft->error, "%s", draft->failure);
    for (int rank = 0; rank < group->size; rank++) {
        int color = offers[rank].color;
        if (color == PC_COLOR_NO_ROOM)
            return blame(group, rank, PC_ERR_NO_MEM, "has as many as a process can have");
        if (color == PC_COLOR_CALLBACK_FAILED)
            return blame(group, rank, PC_ERR_OTHER, "had an attribute whose copy callback failed");
        if ((color == PC_COLOR_COPY) != (draft->offer.color == PC_COLOR_COPY))
            return blame(group, rank, PC_ERR_OTHER, "is in another kind of call that makes one");
    }
    return 0;
}

void pc_draft_settle(struct pc_draft *draft, struct pc_sides sides,
                     const struct pc_comm_offer *offers)
{
    struct pc_comm *comm = draft->comm;
    const struct pc_comm_offer *locals = offers, *remotes = offers;
    if (pc_comm_is_inter(comm)) {
        if (sides.local->rank == sides.whole->rank)
            remotes += sides.local->size;
        else
            locals += sides.remote->size;
        pc_comm_set_members(comm->inner, sides.local, sides.local, &locals->inner, sizeof *offers);
        pc_comm_set_members(comm->whole, sides.whole, sides.whole, &offers->whole, sizeof *offers);
    }
    pc_comm_set_members(comm, sides.local, sides.remote, &remotes->own, sizeof *offers);
}

int pc_draft_end(struct pc_draft *draft, int error, struct pc_comm **result)
{
    if (error)
        pc_release(draft->comm);
    else
        *result = draft->comm;
    free(draft->failure);
    return error;
}

struct pc_sides pc_sides_of(struct pc_group *local, struct pc_group *remote)
{
    struct pc_process_name ours = pc_process_name(pc_group_process(local, 0));
    struct pc_process_name theirs = pc_process_name(pc_group_process(remote, 0));
    bool local_first =
        ours.job_id != theirs.job_id ? ours.job_id < theirs.job_id : ours.rank < theirs.rank;
    return (struct pc_sides){
        local, remote, local_first ? pc_group_join(local, remote) : pc_group_join(remote, local)};
}

int pc_groups_require_disjoint(const struct pc_group *local, struct pc_group *remote, int error)
{
    for (int rank = 0; rank < local->size; rank++)
        if (pc_group_rank_of(remote, pc_group_process(local, rank)) != PC_UNDEFINED)
            return pc_fail(error,
                           "rank %d of the local group is in the remote group too. The groups of "
                           "an intercommunicator must be disjoint.",
                           rank);
    return 0;
}
