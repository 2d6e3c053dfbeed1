#include "comm/cart.h"

#include "base/error.h"
#include "base/memory.h"
#include "comm/topology.h"

static int count_nodes(const struct pc_comm *comm, int dimensions, const int *extents, int *nodes)
{
    int error = pc_comm_require_intra(comm, "the communicator");
    if (error)
        return error;
    if (dimensions < 0 || dimensions > INT32_MAX / 2)
        return pc_fail(PC_ERR_DIMS, "ndims is %d, and must be from 0 to %d.", dimensions,
                       INT32_MAX / 2);
    int64_t product = 1;
    for (int i = 0; i < dimensions; i++) {
        if (extents[i] < 1)
            return pc_fail(PC_ERR_DIMS, "dims[%d] is %d, and must be positive.", i, extents[i]);
        product *= extents[i];
        if (product > comm->local->size)
            return pc_fail(PC_ERR_ARG,
                           "dims makes a grid of at least %lld nodes, and the communicator has "
                           "%d ranks.",
                           (long long)product, comm->local->size);
    }
    *nodes = (int)product;
    return 0;
}

/* Brings a coordinate into the grid, or gives -1 if it is beyond an edge. */
static int wrap(const struct pc_topology *grid, int dimension, int64_t coordinate)
{
    int extent = grid->extents[dimension];
    if (grid->periods[dimension])
        return (int)((coordinate % extent + extent) % extent);
    return coordinate >= 0 && coordinate < extent ? (int)coordinate : -1;
}

/* `stride` is how far apart the ranks of neighbours in this dimension are. */
static int shifted(const struct pc_topology *grid, int rank, int dimension, int stride,
                   int64_t distance)
{
    int from = rank / stride % grid->extents[dimension];
    int to = wrap(grid, dimension, from + distance);
    return to < 0 ? PC_PROC_NULL : rank + (to - from) * stride;
}

static void attach_grid(struct pc_comm *comm, int dimensions, const int *extents,
                        const int *periods)
{
    struct pc_topology *grid = pc_topology_attach(comm, PC_CART, 2 * dimensions, 2 * dimensions);
    grid->dimensions = dimensions;
    grid->extents = pc_clone(extents, (size_t)dimensions * sizeof *extents);
    grid->periods = pc_alloc_array((size_t)dimensions, sizeof *periods);
    int stride = comm->local->size, *neighbor = grid->neighbors.sources;
    for (int i = 0; i < dimensions; i++) {
        stride /= extents[i];
        grid->periods[i] = periods[i] != 0;
        *neighbor++ = shifted(grid, comm->rank, i, stride, -1);
        *neighbor++ = shifted(grid, comm->rank, i, stride, 1);
    }
    pc_copy_ints(grid->neighbors.destinations, 2 * dimensions, grid->neighbors.sources,
                 2 * dimensions);
}

int pc_cart_create(struct pc_comm *comm, int dimensions, const int *extents, const int *periods,
                   struct pc_comm **result)
{
    int nodes, error = count_nodes(comm, dimensions, extents, &nodes);
    if (!error)
        error = pc_comm_of_first(comm, nodes, result);
    if (!error && *result)
        attach_grid(*result, dimensions, extents, periods);
    return error;
}

int pc_cart_map(const struct pc_comm *comm, int dimensions, const int *extents, const int *periods,
                int *rank)
{
    (void)periods;
    int nodes, error = count_nodes(comm, dimensions, extents, &nodes);
    if (!error)
        *rank = pc_topology_rank(comm, nodes);
    return error;
}

/* The lowest rank in the part of the grid that the kept dimensions span around this rank. */
static int corner_of(const struct pc_topology *grid, int rank, const int *kept)
{
    int corner = rank;
    for (int i = grid->dimensions - 1, stride = 1; i >= 0; stride *= grid->extents[i--])
        if (kept[i])
            corner -= rank / stride % grid->extents[i] * stride;
    return corner;
}

static void attach_subgrid(struct pc_comm *comm, const struct pc_topology *grid, const int *kept)
{
    int *extents = pc_alloc_array((size_t)grid->dimensions, sizeof *extents);
    int *periods = pc_alloc_array((size_t)grid->dimensions, sizeof *periods);
    int dimensions = 0;
    for (int i = 0; i < grid->dimensions; i++) {
        if (kept[i]) {
            extents[dimensions] = grid->extents[i];
            periods[dimensions++] = grid->periods[i];
        }
    }
    attach_grid(comm, dimensions, extents, periods);
    free(extents);
    free(periods);
}

/* For an array whose length the entry point does not know. */
static int grid_for_array(const struct pc_comm *comm, const int *array, const char *name,
                          const struct pc_topology **grid)
{
    int error = pc_topology_of(comm, PC_CART, grid);
    if (error || array || (*grid)->dimensions == 0)
        return error;
    return pc_fail(PC_ERR_ARG, "%s is NULL, and must hold %d items.", name, (*grid)->dimensions);
}

static int count_kept_nodes(const struct pc_topology *grid, const int *kept)
{
    int nodes = 1;
    for (int i = 0; i < grid->dimensions; i++)
        nodes *= kept[i] ? grid->extents[i] : 1;
    return nodes;
}

int pc_cart_sub(struct pc_comm *comm, const int *kept, struct pc_comm **result)
{
    const struct pc_topology *grid;
    int error = grid_for_array(comm, kept, "remain_dims", &grid);
    if (!error)
        error = pc_comm_of_nodes(comm, corner_of(grid, comm->rank, kept),
                                 count_kept_nodes(grid, kept), result);
    if (!error)
        attach_subgrid(*result, grid, kept);
    return error;
}

int pc_cartdim_get(const struct pc_comm *comm, int *dimensions)
{
    const struct pc_topology *grid;
    int error = pc_topology_of(comm, PC_CART, &grid);
    if (!error)
        *dimensions = grid->dimensions;
    return error;
}

int pc_cart_coords(const struct pc_comm *comm, int rank, int room, int *coordinates)
{
    const struct pc_topology *grid;
    int error = pc_topology_of(comm, PC_CART, &grid);
    if (error)
        return error;
    if (rank < 0 || rank >= comm->local->size)
        return pc_fail(PC_ERR_RANK, "rank is %d, and the grid has %d nodes.", rank,
                       comm->local->size);
    if (room < grid->dimensions)
        return pc_fail(PC_ERR_ARG, "maxdims is %d, and the grid has %d dimensions.", room,
                       grid->dimensions);
    for (int i = grid->dimensions - 1; i >= 0; i--) {
        coordinates[i] = rank % grid->extents[i];
        rank /= grid->extents[i];
    }
    return 0;
}

int pc_cart_get(const struct pc_comm *comm, int room, int *extents, int *periods, int *coordinates)
{
    const struct pc_topology *grid;
    int error = pc_topology_of(comm, PC_CART, &grid);
    if (!error)
        error = pc_cart_coords(comm, comm->rank, room, coordinates);
    if (error)
        return error;
    pc_copy_ints(extents, room, grid->extents, grid->dimensions);
    pc_copy_ints(periods, room, grid->periods, grid->dimensions);
    return 0;
}

int pc_cart_rank(const struct pc_comm *comm, const int *coordinates, int *rank)
{
    const struct pc_topology *grid;
    int error = grid_for_array(comm, coordinates, "coords", &grid), found = 0;
    if (error)
        return error;
    for (int i = 0; i < grid->dimensions; i++) {
        int coordinate = wrap(grid, i, coordinates[i]);
        if (coordinate < 0)
            return pc_fail(PC_ERR_ARG,
                           "coords[%d] is %d, and that dimension has %d nodes and is not periodic.",
                           i, coordinates[i], grid->extents[i]);
        found = found * grid->extents[i] + coordinate;
    }
    *rank = found;
    return 0;
}

int pc_cart_shift(const struct pc_comm *comm, int dimension, int distance, int *source,
                  int *destination)
{
    const struct pc_topology *grid;
    int error = pc_topology_of(comm, PC_CART, &grid), stride = 1;
    if (error)
        return error;
    if (dimension < 0 || dimension >= grid->dimensions)
        return pc_fail(PC_ERR_ARG, "direction is %d, and the grid has %d dimensions.", dimension,
                       grid->dimensions);
    for (int i = dimension + 1; i < grid->dimensions; i++)
        stride *= grid->extents[i];
    *source = shifted(grid, comm->rank, dimension, stride, -(int64_t)distance);
    *destination = shifted(grid, comm->rank, dimension, stride, distance);
    return 0;
}
