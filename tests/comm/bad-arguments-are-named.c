// ranks: 4
#include "members.h"

#include <limits.h>

#define WORLD MPI_COMM_WORLD

static MPI_Group all;
static MPI_Comm made, inter;
static int number, numbers[8];

static void groups(void)
{
    MPI_Group group;
    CHECK_ERROR(MPI_Group_incl(all, 2, ((int[]){1, 4}), &group), MPI_ERR_RANK, "ranks[1] is 4");
    CHECK_ERROR(MPI_Group_incl(all, 2, ((int[]){2, 2}), &group), MPI_ERR_RANK, "twice");
    CHECK_ERROR(MPI_Group_incl(all, -1, numbers, &group), MPI_ERR_ARG, "n is -1");
    CHECK_ERROR(MPI_Group_excl(all, 5, numbers, &group), MPI_ERR_RANK, "n is 5");
    CHECK_ERROR(MPI_Group_excl(all, 1, (int[]){-1}, &group), MPI_ERR_RANK, "ranks[0] is -1");
    CHECK_ERROR(MPI_Group_range_incl(all, 1, ((int[][3]){{0, 3, 0}}), &group), MPI_ERR_ARG,
                "stride 0");
    CHECK_ERROR(MPI_Group_range_incl(all, 1, ((int[][3]){{3, 0, 1}}), &group), MPI_ERR_ARG,
                "from 3 to 0");
    CHECK_ERROR(MPI_Group_range_incl(all, 1, ((int[][3]){{INT_MIN, INT_MAX, 1}}), &group),
                MPI_ERR_RANK, "4 members");
    CHECK_ERROR(MPI_Group_range_excl(all, 2, ((int[][3]){{0, 3, 2}, {3, 1, -1}}), &group),
                MPI_ERR_RANK, "ranges[1] includes rank 2");
    CHECK_ERROR(MPI_Group_translate_ranks(all, 1, (int[]){4}, all, numbers), MPI_ERR_RANK,
                "ranks1[0] is 4");
}

static void communicators(void)
{
    MPI_Comm world = WORLD;
    MPI_Group group;
    CHECK_ERROR(MPI_Comm_free(&world), MPI_ERR_COMM, "MPI_COMM_WORLD, which cannot be freed");
    CHECK_ERROR(MPI_Comm_split(WORLD, -1, 0, &made), MPI_ERR_ARG, "color is -1");
    CHECK_ERROR(MPI_Comm_split_type(WORLD, 9999, 0, MPI_INFO_NULL, &made), MPI_ERR_ARG, "9999");
    CHECK_ERROR(MPI_Comm_create(MPI_COMM_SELF, all, &made), MPI_ERR_GROUP, "that comm lacks");
    CHECK_ERROR(MPI_Comm_create_group(WORLD, all, -1, &made), MPI_ERR_TAG, "tag is -1");
    CHECK_ERROR(MPI_Comm_create_group(inter, all, 0, &made), MPI_ERR_COMM, "is an inter");
    CHECK_ERROR(MPI_Comm_remote_size(WORLD, &number), MPI_ERR_COMM, "is an intra");
    CHECK_ERROR(MPI_Comm_remote_group(WORLD, &group), MPI_ERR_COMM, "is an intra");
    CHECK_ERROR(MPI_Intercomm_merge(WORLD, 0, &made), MPI_ERR_COMM, "is an intra");

    char tag[MPI_MAX_STRINGTAG_LEN + 1000] = "";
    memset(tag, 'x', sizeof tag - 1);
    CHECK_ERROR(MPI_Comm_create_from_group(all, tag, MPI_INFO_NULL, MPI_ERRORS_RETURN, &made),
                MPI_ERR_ARG, "stringtag");
}

static void disagreements(void)
{
    int me = world_rank();
    struct members order = me == 0 ? members_from(0, 4, 1) : members_from(3, -1, -1);
    MPI_Group group = group_of(&order);
    CHECK_ERROR(MPI_Comm_create(WORLD, group, &made), MPI_ERR_GROUP, "same group");
    MPI_Group_free(&group);
    CHECK_ERROR(me ? MPI_Comm_dup(WORLD, &made) : MPI_Comm_split(WORLD, 0, 0, &made), MPI_ERR_OTHER,
                "another kind of call");
}

/* What only the leader can know reaches its whole group. */
static void intercommunicators(void)
{
    CHECK_ERROR(MPI_Intercomm_create(WORLD, 4, WORLD, 0, 0, &made), MPI_ERR_RANK, "leader is 4");
    CHECK_ERROR(MPI_Intercomm_create(WORLD, 1, WORLD, 9, 0, &made), MPI_ERR_RANK, "leader is 9");
    CHECK_ERROR(MPI_Intercomm_create(WORLD, 1, WORLD, 0, -5, &made), MPI_ERR_TAG, "tag is -5");
    CHECK_ERROR(MPI_Intercomm_create(WORLD, 1, MPI_COMM_NULL, 0, 0, &made), MPI_ERR_COMM, "peer");
    CHECK_ERROR(MPI_Intercomm_create(WORLD, 1, WORLD, 1, 0, &made), MPI_ERR_COMM, "disjoint");
    CHECK_ERROR(MPI_Intercomm_create_from_groups(all, 0, all, 0, "", MPI_INFO_NULL,
                                                 MPI_ERRORS_RETURN, &made),
                MPI_ERR_GROUP, "disjoint");
}

static void grids(void)
{
    int open[] = {0, 0}, huge[] = {INT_MAX, INT_MAX};
    MPI_Comm grid;
    CHECK_ERROR(MPI_Dims_create(7, 2, ((int[]){2, 0})), MPI_ERR_DIMS, "no multiple");
    CHECK_ERROR(MPI_Dims_create(8, 2, ((int[]){2, 2})), MPI_ERR_DIMS, "product 4");
    CHECK_ERROR(MPI_Dims_create(8, 2, ((int[]){0, -2})), MPI_ERR_DIMS, "dims[1] is -2");
    CHECK_ERROR(MPI_Dims_create(0, 2, open), MPI_ERR_DIMS, "nnodes is 0");
    made = WORLD;
    CHECK_ERROR(MPI_Cart_create(WORLD, 2, huge, open, 0, &made), MPI_ERR_ARG, "has 4 ranks");
    CHECK(made == MPI_COMM_NULL);
    CHECK_ERROR(MPI_Cart_create(WORLD, 2, open, open, 0, &made), MPI_ERR_DIMS, "dims[0] is 0");
    CHECK_ERROR(MPI_Cart_create(inter, 0, open, open, 0, &made), MPI_ERR_COMM, "is an inter");
    CHECK_ERROR(MPI_Cartdim_get(WORLD, &number), MPI_ERR_TOPOLOGY, "no topology");
    MPI_Cart_create(WORLD, 2, (int[]){2, 2}, open, 0, &grid);
    CHECK_ERROR(MPI_Cart_rank(grid, ((int[]){0, 2}), &number), MPI_ERR_ARG, "coords[1] is 2");
    CHECK_ERROR(MPI_Cart_coords(grid, 4, 2, numbers), MPI_ERR_RANK, "rank is 4");
    CHECK_ERROR(MPI_Cart_coords(grid, 0, 1, numbers), MPI_ERR_ARG, "maxdims is 1");
    CHECK_ERROR(MPI_Cart_shift(grid, 2, 1, &number, &number), MPI_ERR_ARG, "direction is 2");
    CHECK_ERROR(MPI_Cart_sub(grid, NULL, &made), MPI_ERR_ARG, "remain_dims is NULL");
    CHECK_ERROR(MPI_Graphdims_get(grid, &number, &number), MPI_ERR_TOPOLOGY, "has a Cartesian");
    MPI_Comm_free(&grid);
}

static int adjacent(int source, const int *source_weights, const int *destination_weights)
{
    return MPI_Dist_graph_create_adjacent(WORLD, 1, &source, source_weights, 1, (int[]){0},
                                          destination_weights, MPI_INFO_NULL, 0, &made);
}

static void graphs(void)
{
    int zero[] = {0, 0}, one[] = {1, 1}, minus[] = {-1};
    const int *volatile unweighted = MPI_UNWEIGHTED, *volatile empty = MPI_WEIGHTS_EMPTY;
    CHECK_ERROR(MPI_Graph_create(WORLD, 5, numbers, numbers, 0, &made), MPI_ERR_ARG, "nnodes is 5");
    CHECK_ERROR(MPI_Graph_create(WORLD, 2, ((int[]){2, 1}), zero, 0, &made), MPI_ERR_ARG,
                "indx[1]");
    CHECK_ERROR(MPI_Graph_map(WORLD, 1, one, one, &number), MPI_ERR_RANK, "edges[0] is 1");
    CHECK_ERROR(adjacent(4, one, one), MPI_ERR_RANK, "sources[0] is 4");
    CHECK_ERROR(adjacent(0, one, minus), MPI_ERR_ARG, "destweights[0] is -1");
    CHECK_ERROR(adjacent(0, empty, one), MPI_ERR_ARG, "MPI_WEIGHTS_EMPTY");
    CHECK_ERROR(adjacent(0, unweighted, one), MPI_ERR_ARG, "only one");
    CHECK_ERROR(MPI_Dist_graph_create(WORLD, 1, zero, minus, zero, one, MPI_INFO_NULL, 0, &made),
                MPI_ERR_ARG, "degrees[0] is -1");
    CHECK_ERROR(MPI_Dist_graph_create(WORLD, 2, zero, ((int[]){INT_MAX, 1}), zero, one,
                                      MPI_INFO_NULL, 0, &made),
                MPI_ERR_ARG, "sum of degrees");
}

int main(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    MPI_Comm_group(WORLD, &all);
    inter = even_and_odd();
    groups();
    communicators();
    disagreements();
    intercommunicators();
    grids();
    graphs();
    MPI_Comm_free(&inter);
    MPI_Group_free(&all);
    MPI_Finalize();
    return 0;
}
