/* Groups: ordered sets of processes, which never change once they are made. */
#pragma once

#include "base/map.h"
#include "object/object.h"

struct pc_group {
    struct pc_object object;
    int size;
    int rank;          /* of this process, or PC_UNDEFINED */
    int first, stride; /* the members' numbers, unless they are listed */
    int *members;
    struct pc_map places;       /* from a listed member's number to its place, once asked for */
    struct pc_session *session; /* that it derives from, held; NULL in the world model */
};

/* The number, in the peer table, of the member with this rank. */
static inline int pc_group_process(const struct pc_group *group, int rank)
{
    return pc_likely(!group->members) ? group->first + rank * group->stride : group->members[rank];
}

/* Makes MPI_GROUP_EMPTY usable. Safe to call again. */
void pc_groups_start(void);

/* A group with no members is always MPI_GROUP_EMPTY. */
struct pc_group *pc_group_of_range(int first, int stride, int size, struct pc_session *session);

/* Copies the list, or stores it as a range if it is one. */
struct pc_group *pc_group_of_list(const int *processes, int size, struct pc_session *session);

/* PC_UNDEFINED if the process is no member. */
int pc_group_rank_of(struct pc_group *group, int process);

/* The members of `a`, then those of `b`. The two share none. */
struct pc_group *pc_group_join(const struct pc_group *a, const struct pc_group *b);

/* The rank in `part` of its first member that `whole` lacks, or PC_UNDEFINED. */
int pc_group_first_outsider(const struct pc_group *part, struct pc_group *whole);

int pc_group_size(const struct pc_group *group, int *size);
int pc_group_rank(const struct pc_group *group, int *rank);
int pc_group_free(struct pc_group *group);
int pc_group_compare(struct pc_group *a, struct pc_group *b, int *result);
int pc_group_translate_ranks(const struct pc_group *from, int count, const int *ranks,
                             struct pc_group *to, int *translated);
