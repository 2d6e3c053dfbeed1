#include "comm/topology.h"

#include "base/error.h"
#include "base/memory.h"
#include "comm/split.h"

static struct pc_topology *attached_to(const struct pc_comm *comm)
{
    return (struct pc_topology *)comm->attached[PC_SLOT_TOPOLOGY];
}

static void release(struct pc_attachment *attachment)
{
    struct pc_topology *topology = (struct pc_topology *)attachment;
    if (--topology->references > 0)
        return;
    free(topology->neighbors.sources);
    free(topology->neighbors.destinations);
    free(topology->extents);
    free(topology->periods);
    free(topology->ends);
    free(topology->edges);
    free(topology->source_weights);
    free(topology->destination_weights);
    free(topology);
}

struct pc_topology *pc_topology_attach(struct pc_comm *comm, int kind, int source_count,
                                       int destination_count)
{
    struct pc_topology *topology = pc_alloc(sizeof *topology);
    topology->neighbors = (struct pc_neighbors){
        .attachment.destroy = release,
        .cartesian = kind == PC_CART,
        .source_count = source_count,
        .destination_count = destination_count,
        .sources = pc_alloc_array((size_t)source_count, sizeof(int)),
        .destinations = pc_alloc_array((size_t)destination_count, sizeof(int)),
    };
    topology->references = 1;
    topology->kind = kind;
    comm->attached[PC_SLOT_TOPOLOGY] = &topology->neighbors.attachment;
    return topology;
}

void pc_topology_share(const struct pc_comm *from, struct pc_comm *to)
{
    to->attached[PC_SLOT_TOPOLOGY] = from->attached[PC_SLOT_TOPOLOGY];
    if (attached_to(to))
        attached_to(to)->references++;
}

static const char *noun_of(int kind)
{
    return kind == PC_CART ? "Cartesian" : kind == PC_GRAPH ? "graph" : "distributed graph";
}

int pc_topology_of(const struct pc_comm *comm, int kind, const struct pc_topology **topology)
{
    *topology = attached_to(comm);
    if (!*topology)
        return pc_fail(PC_ERR_TOPOLOGY, "comm has no topology, and needs a %s one.", noun_of(kind));
    if ((*topology)->kind != kind)
        return pc_fail(PC_ERR_TOPOLOGY, "comm has a %s topology, and needs a %s one.",
                       noun_of((*topology)->kind), noun_of(kind));
    return 0;
}

int pc_comm_of_nodes(struct pc_comm *comm, int color, int nodes, struct pc_comm **result)
{
    int error = pc_comm_split(comm, color, 0, result);
    if (error || !*result || (*result)->local->size == nodes)
        return error;
    error = pc_fail(PC_ERR_TOPOLOGY,
                    "this rank's topology has %d nodes, and %d ranks joined it. All ranks must "
                    "pass the same arguments.",
                    nodes, (*result)->local->size);
    pc_release(*result);
    return error;
}

int pc_comm_of_first(struct pc_comm *comm, int nodes, struct pc_comm **result)
{
    return pc_comm_of_nodes(comm, comm->rank < nodes ? 0 : PC_UNDEFINED, nodes, result);
}

void pc_copy_ints(int *to, int room, const int *from, int count)
{
    for (int i = 0; i < count && i < room; i++)
        to[i] = from[i];
}

int pc_topo_test(const struct pc_comm *comm, int *kind)
{
    *kind = attached_to(comm) ? attached_to(comm)->kind : PC_UNDEFINED;
    return 0;
}
