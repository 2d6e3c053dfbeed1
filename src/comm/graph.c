#include "comm/graph.h"

#include "base/error.h"
#include "base/memory.h"
#include "comm/topology.h"

/* Also the number of edges of the nodes before this one. */
static int first_edge(const int *ends, int node)
{
    return node > 0 ? ends[node - 1] : 0;
}

static int check_edges(int nodes, const int *edges, int count)
{
    if (count > 0 && !edges)
        return pc_fail(PC_ERR_ARG, "edges is NULL, and must hold %d items.", count);
    for (int i = 0; i < count; i++)
        if (edges[i] < 0 || edges[i] >= nodes)
            return pc_fail(PC_ERR_RANK, "edges[%d] is %d, and the graph has %d nodes.", i, edges[i],
                           nodes);
    return 0;
}

static int check_graph(const struct pc_comm *comm, int nodes, const int *ends, const int *edges)
{
    int error = pc_comm_require_intra(comm, "the communicator");
    if (error)
        return error;
    if (nodes > comm->local->size)
        return pc_fail(PC_ERR_ARG, "nnodes is %d, and the communicator has %d ranks.", nodes,
                       comm->local->size);
    for (int node = 0; node < nodes; node++)
        if (ends[node] < first_edge(ends, node))
            return pc_fail(PC_ERR_ARG,
                           "indx[%d] is %d, and as a running total of edges must be at least %d.",
                           node, ends[node], first_edge(ends, node));
    return check_edges(nodes, edges, first_edge(ends, nodes));
}

static void attach_graph(struct pc_comm *comm, const int *ends, const int *edges)
{
    int nodes = comm->local->size, first = first_edge(ends, comm->rank);
    int degree = ends[comm->rank] - first;
    struct pc_topology *graph = pc_topology_attach(comm, PC_GRAPH, degree, degree);
    graph->ends = pc_clone(ends, (size_t)nodes * sizeof *ends);
    graph->edges = pc_clone(edges, (size_t)first_edge(ends, nodes) * sizeof *edges);
    pc_copy_ints(graph->neighbors.sources, degree, graph->edges + first, degree);
    pc_copy_ints(graph->neighbors.destinations, degree, graph->edges + first, degree);
}

int pc_graph_create(struct pc_comm *comm, int nodes, const int *ends, const int *edges,
                    struct pc_comm **result)
{
    int error = check_graph(comm, nodes, ends, edges);
    if (!error)
        error = pc_comm_of_first(comm, nodes, result);
    if (!error && *result)
        attach_graph(*result, ends, edges);
    return error;
}

int pc_graph_map(const struct pc_comm *comm, int nodes, const int *ends, const int *edges,
                 int *rank)
{
    int error = check_graph(comm, nodes, ends, edges);
    if (!error)
        *rank = pc_topology_rank(comm, nodes);
    return error;
}

int pc_graphdims_get(const struct pc_comm *comm, int *nodes, int *edges)
{
    const struct pc_topology *graph;
    int error = pc_topology_of(comm, PC_GRAPH, &graph);
    if (error)
        return error;
    *nodes = comm->local->size;
    *edges = first_edge(graph->ends, comm->local->size);
    return 0;
}

int pc_graph_get(const struct pc_comm *comm, int node_room, int edge_room, int *ends, int *edges)
{
    const struct pc_topology *graph;
    int error = pc_topology_of(comm, PC_GRAPH, &graph), nodes = comm->local->size;
    if (error)
        return error;
    pc_copy_ints(ends, node_room, graph->ends, nodes);
    pc_copy_ints(edges, edge_room, graph->edges, first_edge(graph->ends, nodes));
    return 0;
}

static int edges_of(const struct pc_comm *comm, int rank, const int **edges, int *count)
{
    const struct pc_topology *graph;
    int error = pc_topology_of(comm, PC_GRAPH, &graph);
    if (error)
        return error;
    if (rank < 0 || rank >= comm->local->size)
        return pc_fail(PC_ERR_RANK, "rank is %d, and the graph has %d nodes.", rank,
                       comm->local->size);
    *edges = graph->edges + first_edge(graph->ends, rank);
    *count = graph->ends[rank] - first_edge(graph->ends, rank);
    return 0;
}

int pc_graph_neighbors_count(const struct pc_comm *comm, int rank, int *count)
{
    const int *edges;
    return edges_of(comm, rank, &edges, count);
}

int pc_graph_neighbors(const struct pc_comm *comm, int rank, int room, int *neighbors)
{
    const int *edges;
    int count, error = edges_of(comm, rank, &edges, &count);
    if (!error)
        pc_copy_ints(neighbors, room, edges, count);
    return error;
}
