// ranks: 1 2 7
/* Every way of making a communicator, with random members, colors and keys. All ranks draw the
 * same numbers, so each can work out what it should get. */
#include "members.h"
#include "random.h"

#include <limits.h>

enum { ROUNDS = 40 };

/* By rank in MPI_COMM_WORLD. */
static int colors[MOST_RANKS], keys[MOST_RANKS];
static struct random draws;
static int me;

static void draw_colors_and_keys(void)
{
    static const int some_colors[] = {0, 0, 1, INT_MAX, MPI_UNDEFINED};
    static const int some_keys[] = {INT_MIN, -1, 0, 0, 5, INT_MAX};
    for (int rank = 0; rank < world_size(); rank++) {
        colors[rank] = some_colors[random_between(&draws, 0, COUNT_OF(some_colors) - 1)];
        keys[rank] = some_keys[random_between(&draws, 0, COUNT_OF(some_keys) - 1)];
    }
}

/* An insertion sort, which keeps equal keys in their order. */
static struct members chosen(const struct members *parent, int color)
{
    struct members members = {0};
    for (int i = 0; i < parent->size && color != MPI_UNDEFINED; i++) {
        int rank = parent->ranks[i], at = members.size;
        if (colors[rank] != color)
            continue;
        for (; at > 0 && keys[members.ranks[at - 1]] > keys[rank]; at--)
            members.ranks[at] = members.ranks[at - 1];
        members.ranks[at] = rank;
        members.size++;
    }
    return members;
}

static void expect(MPI_Comm *comm, const struct members *local, const struct members *remote)
{
    if (includes(local, me) && (!remote || remote->size))
        check_and_free(comm, local, remote);
    else
        CHECK(*comm == MPI_COMM_NULL);
}

static void derive_from_intra(MPI_Comm parent, const struct members *members)
{
    MPI_Comm comm;
    struct members mine = chosen(members, colors[me]);
    MPI_Group group = group_of(&mine);
    MPI_Comm_split(parent, colors[me], keys[me], &comm);
    expect(&comm, &mine, NULL);
    MPI_Comm_create(parent, group, &comm);
    expect(&comm, &mine, NULL);
    MPI_Comm_create_group(parent, group, 3, &comm);
    expect(&comm, &mine, NULL);
    MPI_Comm_create_from_group(group, "model", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    expect(&comm, &mine, NULL);
    MPI_Group_free(&group);
}

static void check_merge(MPI_Comm inter, const struct members *local, const struct members *remote,
                        bool high)
{
    struct members both = high ? *remote : *local;
    const struct members *second = high ? local : remote;
    for (int i = 0; i < second->size; i++)
        both.ranks[both.size++] = second->ranks[i];
    MPI_Comm merged;
    MPI_Intercomm_merge(inter, high ? 42 : 0, &merged);
    check_and_free(&merged, &both, NULL);
}

static void derive_from_inter(MPI_Comm parent, const struct members *local,
                              const struct members *remote)
{
    MPI_Comm comm;
    MPI_Request request;
    struct members ours = chosen(local, colors[me]), theirs = chosen(remote, colors[me]);
    MPI_Comm_split(parent, colors[me], keys[me], &comm);
    expect(&comm, &ours, &theirs);

    ours = chosen(local, 0);
    theirs = chosen(remote, 0);
    MPI_Group group = group_of(&ours);
    MPI_Comm_create(parent, group, &comm);
    expect(&comm, &ours, &theirs);
    MPI_Group_free(&group);

    MPI_Comm_idup(parent, &comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQ(comparison_of(parent, comm), MPI_CONGRUENT);
    check_merge(comm, local, remote, local->ranks[0] < remote->ranks[0]);
    check_merge(comm, local, remote, local->ranks[0] > remote->ranks[0]);
    check_and_free(&comm, local, remote);
}

static MPI_Comm join_by_leaders(MPI_Comm half, const struct members sides[2], int side)
{
    int leaders[2] = {random_between(&draws, 0, sides[0].size - 1),
                      random_between(&draws, 0, sides[1].size - 1)};
    bool leads = sides[side].ranks[leaders[side]] == me;
    MPI_Comm inter;
    MPI_Intercomm_create(half, leaders[side], leads ? MPI_COMM_WORLD : MPI_COMM_NULL,
                         leads ? sides[!side].ranks[leaders[!side]] : -99, 7, &inter);
    return inter;
}

static MPI_Comm join_by_groups(const struct members *local, const struct members *remote)
{
    MPI_Group ours = group_of(local), theirs = group_of(remote);
    MPI_Comm inter;
    MPI_Intercomm_create_from_groups(ours, 0, theirs, 0, "model", MPI_INFO_NULL,
                                     MPI_ERRORS_ARE_FATAL, &inter);
    MPI_Group_free(&ours);
    MPI_Group_free(&theirs);
    return inter;
}

static void one_round(bool by_groups)
{
    struct members world = members_from(0, world_size(), 1);
    draw_colors_and_keys();
    for (int rank = 0; rank < world.size; rank++)
        colors[rank] = colors[rank] != 0;
    int side = colors[me];
    struct members sides[2] = {chosen(&world, 0), chosen(&world, 1)};
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, side, keys[me], &half);

    draw_colors_and_keys();
    derive_from_intra(half, &sides[side]);
    if (sides[0].size && sides[1].size) {
        MPI_Comm inter = by_groups ? join_by_groups(&sides[side], &sides[!side])
                                   : join_by_leaders(half, sides, side);
        derive_from_inter(inter, &sides[side], &sides[!side]);
        check_and_free(&inter, &sides[side], &sides[!side]);
    }
    check_and_free(&half, &sides[side], NULL);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    me = world_rank();
    draws = random_stream(0);
    MPI_Comm spares[ROUNDS];
    int spare_count = 0;
    for (int round = 0; round < ROUNDS; round++) {
        one_round(round % 2);
        /* So that the ranks' context ids drift apart. */
        if (random_between(&draws, 0, world_size() - 1) == me)
            MPI_Comm_dup(MPI_COMM_SELF, &spares[spare_count++]);
    }
    while (spare_count)
        MPI_Comm_free(&spares[--spare_count]);
    MPI_Finalize();
    return 0;
}
