/* Checks who is in a communicator, and that messages reach them. */
#pragma once

#include "check.h"

enum { MOST_RANKS = 80 };

/* Ranks of MPI_COMM_WORLD. */
struct members {
    int size;
    int ranks[MOST_RANKS];
};

static inline struct members members_from(int first, int end, int stride)
{
    struct members members = {0};
    for (int rank = first; stride > 0 ? rank < end : rank > end; rank += stride)
        members.ranks[members.size++] = rank;
    return members;
}

static inline bool includes(const struct members *members, int rank)
{
    for (int i = 0; i < members->size; i++)
        if (members->ranks[i] == rank)
            return true;
    return false;
}

static inline MPI_Group group_of(const struct members *members)
{
    MPI_Group world, group;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, members->size, members->ranks, &group);
    MPI_Group_free(&world);
    return group;
}

/* Frees the group. */
static inline void check_group(MPI_Group group, const struct members *members)
{
    MPI_Group wanted = group_of(members);
    int comparison;
    MPI_Group_compare(group, wanted, &comparison);
    CHECK_EQ(comparison, MPI_IDENT);
    MPI_Group_free(&wanted);
    MPI_Group_free(&group);
}

static inline void check_traffic(MPI_Comm comm, const struct members *targets)
{
    int me = world_rank(), heard[MOST_RANKS];
    MPI_Request sends[MOST_RANKS];
    for (int i = 0; i < targets->size; i++)
        MPI_Isend(&me, 1, MPI_INT, i, 0, comm, &sends[i]);
    for (int i = 0; i < targets->size; i++) {
        MPI_Recv(&heard[i], 1, MPI_INT, i, 0, comm, MPI_STATUS_IGNORE);
        CHECK_EQ(heard[i], targets->ranks[i]);
    }
    for (int i = 0; i < targets->size; i++)
        MPI_Wait(&sends[i], MPI_STATUS_IGNORE);
    memset(heard, -1, sizeof heard);
    MPI_Allgather(&me, 1, MPI_INT, heard, 1, MPI_INT, comm);
    for (int i = 0; i < targets->size; i++)
        CHECK_EQ(heard[i], targets->ranks[i]);
}

/* `remote` is NULL for an intracommunicator. */
static inline void check_members(MPI_Comm comm, const struct members *local,
                                 const struct members *remote)
{
    int size, rank, inter;
    MPI_Group group;
    MPI_Comm_size(comm, &size);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_test_inter(comm, &inter);
    MPI_Comm_group(comm, &group);
    CHECK_EQ(size, local->size);
    CHECK_EQ(local->ranks[rank], world_rank());
    CHECK_EQ(inter, remote != NULL);
    check_group(group, local);
    if (remote) {
        MPI_Comm_remote_size(comm, &size);
        MPI_Comm_remote_group(comm, &group);
        CHECK_EQ(size, remote->size);
        check_group(group, remote);
    }
    check_traffic(comm, remote ? remote : local);
}

static inline void check_and_free(MPI_Comm *comm, const struct members *local,
                                  const struct members *remote)
{
    check_members(*comm, local, remote);
    MPI_Comm_free(comm);
    CHECK(*comm == MPI_COMM_NULL);
}

static inline int comparison_of(MPI_Comm a, MPI_Comm b)
{
    int comparison;
    MPI_Comm_compare(a, b, &comparison);
    return comparison;
}

/* Between the even and the odd ranks. */
static inline MPI_Comm even_and_odd(void)
{
    MPI_Comm half, inter;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank() % 2, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - world_rank() % 2, 0, &inter);
    MPI_Comm_free(&half);
    return inter;
}

static inline MPI_Info info_with(const char *key, const char *value)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    return info;
}

/* "" if the key is absent. Valid until the next call. */
static inline const char *value_in(MPI_Info info, const char *key)
{
    static char value[MPI_MAX_INFO_VAL];
    int length = sizeof value, found;
    MPI_Info_get_string(info, key, &length, value, &found);
    return found ? value : "";
}

static inline const char *hint_of(MPI_Comm comm, const char *key)
{
    MPI_Info info;
    MPI_Comm_get_info(comm, &info);
    const char *value = value_in(info, key);
    MPI_Info_free(&info);
    return value;
}
