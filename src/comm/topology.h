/* Process topologies. A topology never changes once it is attached, so duplicates share it.
 * Ranks are never reordered.
 */
#pragma once

#include "context/comm.h"

/* The arrays that its kind does not use are NULL. */
struct pc_topology {
    struct pc_neighbors neighbors;
    int references;
    int kind; /* PC_CART, PC_GRAPH or PC_DIST_GRAPH */

    /* A grid. */
    int dimensions;
    int *extents, *periods;

    /* A graph: node i's edges end before edges[ends[i]]. */
    int *ends, *edges;

    /* A distributed graph with weights. */
    int *source_weights, *destination_weights;
};

/* Attaches an empty topology with room for the neighbours, which the caller fills in. */
struct pc_topology *pc_topology_attach(struct pc_comm *comm, int kind, int source_count,
                                       int destination_count);

void pc_topology_share(const struct pc_comm *from, struct pc_comm *to);

/* Fails with MPI_ERR_TOPOLOGY unless the communicator has a topology of this kind. */
int pc_topology_of(const struct pc_comm *comm, int kind, const struct pc_topology **topology);

/* The caller's rank in a topology of this many nodes, or PC_UNDEFINED. */
static inline int pc_topology_rank(const struct pc_comm *comm, int nodes)
{
    return comm->rank < nodes ? comm->rank : PC_UNDEFINED;
}

/* Splits by color, keeping the order of ranks. Fails unless the result has `nodes` members. */
int pc_comm_of_nodes(struct pc_comm *comm, int color, int nodes, struct pc_comm **result);

/* Makes a communicator of the first `nodes` ranks. The others get NULL. */
int pc_comm_of_first(struct pc_comm *comm, int nodes, struct pc_comm **result);

/* Copies as many items as there are and fit. */
void pc_copy_ints(int *to, int room, const int *from, int count);

/* Gives PC_UNDEFINED if it has none. */
int pc_topo_test(const struct pc_comm *comm, int *kind);
