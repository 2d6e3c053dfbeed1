#include "comm/from_group.h"

#include "base/error.h"
#include "base/memory.h"
#include "comm/draft.h"
#include "comm/hints.h"
#include "comm/meeting.h"
#include "comm/split.h"

#include <string.h>

/* The meeting is of the whole group. A process outside it gets no communicator. */
static int make(const struct pc_meeting *meeting, struct pc_sides sides, const struct pc_info *info,
                struct pc_errhandler *errhandler, struct pc_comm **result)
{
    *result = NULL;
    if (sides.local->rank == PC_UNDEFINED)
        return 0;
    struct pc_draft draft = pc_draft_begin(sides.local != sides.remote, 0, 0, errhandler);
    struct pc_comm_offer *offers = pc_meet(meeting, &draft.offer, sizeof draft.offer);
    int error = pc_draft_verdict(&draft, sides.whole, offers);
    if (!error) {
        pc_draft_settle(&draft, sides, offers);
        pc_comm_set_info(draft.comm, info);
    }
    free(offers);
    return pc_draft_end(&draft, error, result);
}

int pc_comm_create_group(struct pc_comm *comm, struct pc_group *group, int tag,
                         struct pc_comm **result)
{
    if (tag < 0)
        return pc_fail(PC_ERR_TAG, "tag is %d, and must not be negative.", tag);
    int error = pc_comm_require_intra(comm, "comm");
    if (!error)
        error = pc_comm_require_subgroup(comm, group);
    if (error)
        return error;
    struct pc_meeting meeting = {group, comm, &tag, sizeof tag};
    return make(&meeting, (struct pc_sides){group, group, group}, NULL, comm->entity.errhandler,
                result);
}

static int check_tag(const char *tag)
{
    if (strlen(tag) <= PC_MAX_STRINGTAG_LEN)
        return 0;
    return pc_fail(PC_ERR_ARG, "stringtag has %zu characters, more than MPI_MAX_STRINGTAG_LEN.",
                   strlen(tag));
}

static int check_member(const struct pc_group *group, const char *name)
{
    if (group->rank != PC_UNDEFINED)
        return 0;
    return pc_fail(PC_ERR_GROUP, "this process is not a member of %s.", name);
}

int pc_comm_create_from_group(struct pc_group *group, const char *tag, const struct pc_info *info,
                              struct pc_errhandler *errhandler, struct pc_comm **result)
{
    int error = check_tag(tag);
    if (error)
        return error;
    struct pc_meeting meeting = {group, NULL, tag, strlen(tag)};
    return make(&meeting, (struct pc_sides){group, group, group}, info, errhandler, result);
}

static int check_leader(const struct pc_group *group, int leader, const char *side)
{
    if (leader >= 0 && leader < group->size)
        return 0;
    return pc_fail(PC_ERR_RANK, "%s_leader is %d, and %s_group has %d members.", side, leader, side,
                   group->size);
}

/* Every member knows both groups, so the leaders have no part to play. */
int pc_intercomm_create_from_groups(struct pc_group *local, int local_leader,
                                    struct pc_group *remote, int remote_leader, const char *tag,
                                    const struct pc_info *info, struct pc_errhandler *errhandler,
                                    struct pc_comm **result)
{
    *result = NULL;
    if (local->size == 0 || remote->size == 0)
        return 0;
    int error;
    if ((error = check_tag(tag)) || (error = check_member(local, "local_group")) ||
        (error = check_leader(local, local_leader, "local")) ||
        (error = check_leader(remote, remote_leader, "remote")) ||
        (error = pc_groups_require_disjoint(local, remote, PC_ERR_GROUP)))
        return error;
    struct pc_sides sides = pc_sides_of(local, remote);
    struct pc_meeting meeting = {sides.whole, NULL, tag, strlen(tag)};
    error = make(&meeting, sides, info, errhandler, result);
    pc_release(sides.whole);
    return error;
}
