/* Groups: ordered sets of processes, which never change once they are made. */
#pragma once

#include "object/object.h"

struct pc_group {
    struct pc_object object;
    int size;
    int rank;          /* of this process, or PC_UNDEFINED */
    int first, stride; /* the members' numbers, unless they are listed */
    int *members;
    struct pc_session *session; /* that it derives from, held; NULL in the world model */
};

/* The number, in the peer table, of the member with this rank. */
static inline int pc_group_process(const struct pc_group *group, int rank)
{
    return pc_likely(!group->members) ? group->first + rank * group->stride : group->members[rank];
}

/* Makes MPI_GROUP_EMPTY usable. Safe to call again. */
void pc_groups_start(void);

struct pc_group *pc_group_of_range(int first, int stride, int size, struct pc_session *session);

/* Copies the list, or stores it as a range if it is one. */
struct pc_group *pc_group_of_list(const int *processes, int size, struct pc_session *session);

/* PC_UNDEFINED if the process is no member. */
int pc_group_rank_of(struct pc_group *group, int process);
