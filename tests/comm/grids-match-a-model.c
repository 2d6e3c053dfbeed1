// ranks: 1 8
/* Random grids, of zero to four dimensions, against a table of every rank's coordinates. */
#include "members.h"
#include "random.h"

#include <limits.h>

enum { MOST_DIMS = 4, ROUNDS = 60 };

struct grid {
    int dims, nodes;
    int extents[MOST_DIMS], periods[MOST_DIMS];
    int coords[MOST_RANKS][MOST_DIMS];
};

static struct random draws;

/* Counts like an odometer. */
static void number_nodes(struct grid *grid)
{
    for (int rank = 1; rank < grid->nodes; rank++) {
        int *coords = memcpy(grid->coords[rank], grid->coords[rank - 1], sizeof *grid->coords);
        for (int i = grid->dims - 1; i >= 0 && ++coords[i] == grid->extents[i]; i--)
            coords[i] = 0;
    }
}

static void add_dimension(struct grid *grid, int extent, int periodic)
{
    grid->extents[grid->dims] = extent;
    grid->periods[grid->dims++] = periodic;
    grid->nodes *= extent;
    number_nodes(grid);
}

static int shifted(const struct grid *grid, int rank, int dim, long long distance)
{
    int coords[MOST_DIMS], extent = grid->extents[dim];
    memcpy(coords, grid->coords[rank], sizeof coords);
    long long wanted = coords[dim] + distance;
    if (!grid->periods[dim] && (wanted < 0 || wanted >= extent))
        return MPI_PROC_NULL;
    coords[dim] = (int)((wanted + (1LL << 32) * extent) % extent);
    for (int other = 0; other < grid->nodes; other++)
        if (memcmp(coords, grid->coords[other], sizeof coords) == 0)
            return other;
    FAIL("the model has no such node");
}

static void check_shifts(MPI_Comm comm, const struct grid *grid, int rank)
{
    static const int distances[] = {0, 1, -1, 2, -9, INT_MAX, INT_MIN};
    int heard[MOST_DIMS][2], source, destination;
    memset(heard, 0x7f, sizeof heard);
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, heard, 1, MPI_INT, comm);
    for (int dim = 0; dim < grid->dims; dim++) {
        for (int i = 0; i < COUNT_OF(distances); i++) {
            MPI_Cart_shift(comm, dim, distances[i], &source, &destination);
            CHECK_EQ(source, shifted(grid, rank, dim, -(long long)distances[i]));
            CHECK_EQ(destination, shifted(grid, rank, dim, distances[i]));
        }
        for (int side = 0; side < 2; side++) {
            int neighbor = shifted(grid, rank, dim, side ? 1 : -1);
            CHECK_EQ(heard[dim][side], neighbor == MPI_PROC_NULL ? 0x7f7f7f7f : neighbor);
        }
    }
}

static void check_coordinates(MPI_Comm comm, const struct grid *grid)
{
    for (int rank = 0, found; rank < grid->nodes; rank++) {
        int coords[MOST_DIMS] = {0};
        MPI_Cart_coords(comm, rank, MOST_DIMS, coords);
        CHECK(memcmp(coords, grid->coords[rank], sizeof coords) == 0);
        for (int i = 0; i < grid->dims; i++)
            coords[i] -= grid->periods[i] * 3 * grid->extents[i];
        MPI_Cart_rank(comm, coords, &found);
        CHECK_EQ(found, rank);
    }
}

static void check_grid(MPI_Comm comm, const struct grid *grid)
{
    int kind, dims, rank, extents[MOST_DIMS] = {0}, periods[MOST_DIMS] = {0};
    int coords[MOST_DIMS] = {0};
    MPI_Comm_rank(comm, &rank);
    MPI_Topo_test(comm, &kind);
    MPI_Cartdim_get(comm, &dims);
    MPI_Cart_get(comm, MOST_DIMS, extents, periods, coords);
    CHECK_EQ(kind, MPI_CART);
    CHECK_EQ(dims, grid->dims);
    CHECK(memcmp(extents, grid->extents, sizeof extents) == 0);
    CHECK(memcmp(periods, grid->periods, sizeof periods) == 0);
    CHECK(memcmp(coords, grid->coords[rank], sizeof coords) == 0);
    check_coordinates(comm, grid);
    check_shifts(comm, grid, rank);
}

static void check_subgrid(MPI_Comm comm, const struct grid *grid, const int *kept)
{
    struct grid part = {.nodes = 1};
    struct members members = {0};
    for (int i = 0; i < grid->dims; i++)
        if (kept[i])
            add_dimension(&part, grid->extents[i], grid->periods[i]);
    for (int rank = 0; rank < grid->nodes; rank++) {
        bool beside = true;
        for (int i = 0; i < grid->dims; i++)
            beside &= kept[i] || grid->coords[rank][i] == grid->coords[world_rank()][i];
        if (beside)
            members.ranks[members.size++] = rank;
    }
    MPI_Comm sub;
    MPI_Cart_sub(comm, kept, &sub);
    check_grid(sub, &part);
    check_and_free(&sub, &members, NULL);
}

static void one_round(void)
{
    struct grid grid = {.nodes = 1};
    int kept[MOST_DIMS] = {0}, mapped;
    for (int dims = random_between(&draws, 0, MOST_DIMS); grid.dims < dims;) {
        int extent = random_between(&draws, 1, grid.dims ? world_size() / grid.nodes : 4);
        kept[grid.dims] = random_between(&draws, 0, 1);
        add_dimension(&grid, extent > world_size() ? 1 : extent, random_between(&draws, 0, 1));
    }
    MPI_Comm comm, copy;
    MPI_Cart_map(MPI_COMM_WORLD, grid.dims, grid.extents, grid.periods, &mapped);
    MPI_Cart_create(MPI_COMM_WORLD, grid.dims, grid.extents, grid.periods, 1, &comm);
    CHECK_EQ(mapped, world_rank() < grid.nodes ? world_rank() : MPI_UNDEFINED);
    CHECK_EQ(comm == MPI_COMM_NULL, mapped == MPI_UNDEFINED);
    if (comm == MPI_COMM_NULL)
        return;
    MPI_Comm_dup(comm, &copy);
    MPI_Comm_free(&comm);
    check_grid(copy, &grid);
    check_subgrid(copy, &grid, kept);
    MPI_Comm_split(copy, 0, 0, &comm);
    MPI_Topo_test(comm, &mapped);
    CHECK_EQ(mapped, MPI_UNDEFINED);
    MPI_Comm_free(&comm);
    MPI_Comm_free(&copy);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    draws = random_stream(0);
    for (int round = 0; round < ROUNDS; round++)
        one_round();
    MPI_Finalize();
    return 0;
}
