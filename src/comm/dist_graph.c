#include "comm/dist_graph.h"

#include "base/error.h"
#include "base/memory.h"
#include "collective/collective.h"
#include "comm/hints.h"
#include "comm/topology.h"

static int check_ranks(const struct pc_comm *comm, const char *name, const int *ranks, int count)
{
    if (count > 0 && !ranks)
        return pc_fail(PC_ERR_ARG, "%s is NULL, and must hold %d items.", name, count);
    for (int i = 0; i < count; i++)
        if (ranks[i] < 0 || ranks[i] >= comm->local->size)
            return pc_fail(PC_ERR_RANK, "%s[%d] is %d, and the communicator has %d ranks.", name, i,
                           ranks[i], comm->local->size);
    return 0;
}

static int check_weights(const char *name, struct pc_weights weights, int count)
{
    if (!weights.given)
        return 0;
    if (count > 0 && !weights.items)
        return pc_fail(PC_ERR_ARG, "%s is NULL or MPI_WEIGHTS_EMPTY, and must hold %d items.", name,
                       count);
    for (int i = 0; i < count; i++)
        if (weights.items[i] < 0)
            return pc_fail(PC_ERR_ARG, "%s[%d] is %d, and must not be negative.", name, i,
                           weights.items[i]);
    return 0;
}

/* Makes the communicator, with a topology that the caller fills in. */
static int make(struct pc_comm *comm, int source_count, int destination_count, bool weighted,
                struct pc_comm **result, struct pc_topology **graph)
{
    int error = pc_comm_of_first(comm, comm->local->size, result);
    if (error)
        return error;
    *graph = pc_topology_attach(*result, PC_DIST_GRAPH, source_count, destination_count);
    if (weighted) {
        (*graph)->source_weights = pc_alloc_array((size_t)source_count, sizeof(int));
        (*graph)->destination_weights = pc_alloc_array((size_t)destination_count, sizeof(int));
    }
    return 0;
}

/* A direction with no edges has no say, unless neither has any. */
static int decide_weighted(int ins, bool ins_given, int outs, bool outs_given, bool *weighted)
{
    if (ins > 0 && outs > 0 && ins_given != outs_given)
        return pc_fail(PC_ERR_ARG, "only one of sourceweights and destweights is MPI_UNWEIGHTED.");
    *weighted = ins > 0 ? ins_given : outs > 0 ? outs_given : ins_given && outs_given;
    return 0;
}

int pc_dist_graph_create_adjacent(struct pc_comm *comm, int source_count, const int *sources,
                                  struct pc_weights source_weights, int destination_count,
                                  const int *destinations, struct pc_weights destination_weights,
                                  const struct pc_info *info, struct pc_comm **result)
{
    int ins = source_count, outs = destination_count;
    struct pc_topology *graph;
    bool weighted;
    int error;
    if ((error = pc_comm_require_intra(comm, "comm_old")) ||
        (error = check_ranks(comm, "sources", sources, ins)) ||
        (error = check_ranks(comm, "destinations", destinations, outs)) ||
        (error = check_weights("sourceweights", source_weights, ins)) ||
        (error = check_weights("destweights", destination_weights, outs)) ||
        (error = decide_weighted(ins, source_weights.given, outs, destination_weights.given,
                                 &weighted)) ||
        (error = make(comm, ins, outs, weighted, result, &graph)))
        return error;
    pc_copy_ints(graph->neighbors.sources, ins, sources, ins);
    pc_copy_ints(graph->neighbors.destinations, outs, destinations, outs);
    if (weighted) {
        pc_copy_ints(graph->source_weights, ins, source_weights.items, ins);
        pc_copy_ints(graph->destination_weights, outs, destination_weights.items, outs);
    }
    return pc_comm_set_info(*result, info);
}

/* What the rank at one end of an edge is told of it. */
struct edge_end {
    int other, weight;
    int is_incoming;
};

/* Edge ends, with those for or from one rank together. Sizes and starts count bytes. */
struct post {
    struct edge_end *ends;
    int64_t count;
    int64_t *sizes, *starts;
};

/* The edges that one rank declares. */
struct declared {
    int source_count, edge_count;
    const int *sources, *degrees, *destinations;
    struct pc_weights weights;
};

static struct post new_post(int ranks)
{
    return (struct post){.sizes = pc_alloc_array((size_t)ranks, sizeof(int64_t)),
                         .starts = pc_alloc_array((size_t)ranks, sizeof(int64_t))};
}

static void free_post(struct post *post)
{
    free(post->ends);
    free(post->sizes);
    free(post->starts);
}

/* Given the sizes. */
static void lay_out(struct post *post, int ranks)
{
    int64_t bytes = 0;
    for (int rank = 0; rank < ranks; rank++) {
        post->starts[rank] = bytes;
        bytes += post->sizes[rank];
    }
    post->count = bytes / (int64_t)sizeof *post->ends;
    post->ends = pc_alloc((size_t)bytes);
}

/* Before the post is laid out, this only measures. */
static void add_end(struct post *post, int rank, struct edge_end end)
{
    if (post->ends)
        *(struct edge_end *)pc_offset(post->ends, post->starts[rank] + post->sizes[rank]) = end;
    post->sizes[rank] += (int64_t)sizeof end;
}

static void add_edges(struct post *post, const struct declared *edges)
{
    for (int i = 0, edge = 0; i < edges->source_count; i++) {
        for (int last = edge + edges->degrees[i]; edge < last; edge++) {
            int from = edges->sources[i], to = edges->destinations[edge];
            int weight = edges->weights.items ? edges->weights.items[edge] : 1;
            add_end(post, from, (struct edge_end){to, weight, false});
            add_end(post, to, (struct edge_end){from, weight, true});
        }
    }
}

static struct post post_of(const struct declared *edges, int ranks)
{
    struct post post = new_post(ranks);
    add_edges(&post, edges);
    lay_out(&post, ranks);
    for (int rank = 0; rank < ranks; rank++)
        post.sizes[rank] = 0;
    add_edges(&post, edges);
    return post;
}

static struct pc_blocks blocks_of(const struct post *post)
{
    return (struct pc_blocks){.base = post->ends,
                              .type = pc_builtin_type(PC_BYTE),
                              .counts = PC_NUMBERS(post->sizes),
                              .displacements = PC_NUMBERS(post->starts)};
}

/* What another rank has posted may have come through the network. */
static int check_sizes(const struct post *post, int ranks)
{
    const int64_t each = sizeof *post->ends;
    for (int rank = 0; rank < ranks; rank++)
        if (post->sizes[rank] % each || (uint64_t)(post->sizes[rank] / each) > UINT32_MAX)
            return pc_fail(PC_ERR_OTHER, "rank %d announces %lld bytes of edges.", rank,
                           (long long)post->sizes[rank]);
    return 0;
}

static int check_ends(const struct post *post, int ranks)
{
    for (int64_t i = 0; i < post->count; i++)
        if (post->ends[i].other < 0 || post->ends[i].other >= ranks)
            return pc_fail(PC_ERR_OTHER, "another rank sent an edge to rank %d, of %d.",
                           post->ends[i].other, ranks);
    return 0;
}

static int deliver(const struct post *out, struct post *in, struct pc_comm *comm)
{
    int ranks = comm->local->size;
    struct pc_data told = pc_bytes(out->sizes, sizeof *out->sizes);
    struct pc_data heard = pc_bytes(in->sizes, sizeof *in->sizes);
    int error = pc_alltoall(&told, &heard, comm, PC_BLOCKING);
    if (error || (error = check_sizes(in, ranks)))
        return error;
    lay_out(in, ranks);
    struct pc_blocks sent = blocks_of(out), received = blocks_of(in);
    error = pc_alltoallv(&sent, &received, comm, PC_BLOCKING);
    return error ? error : check_ends(in, ranks);
}

static void fill_side(int *ranks, int *weights, const struct post *post, bool incoming)
{
    for (int64_t i = 0; i < post->count; i++) {
        if ((post->ends[i].is_incoming != 0) != incoming)
            continue;
        *ranks++ = post->ends[i].other;
        if (weights)
            *weights++ = post->ends[i].weight;
    }
}

static int make_from_post(struct pc_comm *comm, const struct post *post, bool weighted,
                          struct pc_comm **result)
{
    int64_t ins = 0;
    for (int64_t i = 0; i < post->count; i++)
        ins += post->ends[i].is_incoming != 0;
    if (pc_max(ins, post->count - ins) > INT32_MAX)
        return pc_fail(PC_ERR_ARG, "this rank has more neighbours than an int can count.");
    struct pc_topology *graph;
    int error = make(comm, (int)ins, (int)(post->count - ins), weighted, result, &graph);
    if (error)
        return error;
    fill_side(graph->neighbors.sources, graph->source_weights, post, true);
    fill_side(graph->neighbors.destinations, graph->destination_weights, post, false);
    return 0;
}

static int count_edges(struct declared *edges)
{
    for (int i = 0; i < edges->source_count; i++) {
        int degree = edges->degrees[i];
        if (degree < 0)
            return pc_fail(PC_ERR_ARG, "degrees[%d] is %d, and must not be negative.", i, degree);
        if (__builtin_add_overflow(edges->edge_count, degree, &edges->edge_count))
            return pc_fail(PC_ERR_ARG, "the sum of degrees is more than an int can hold.");
    }
    return 0;
}

int pc_dist_graph_create(struct pc_comm *comm, int source_count, const int *sources,
                         const int *degrees, const int *destinations, struct pc_weights weights,
                         const struct pc_info *info, struct pc_comm **result)
{
    struct declared edges = {source_count, 0, sources, degrees, destinations, weights};
    int error;
    if ((error = pc_comm_require_intra(comm, "comm_old")) ||
        (error = check_ranks(comm, "sources", sources, source_count)) ||
        (error = count_edges(&edges)) ||
        (error = check_ranks(comm, "destinations", destinations, edges.edge_count)) ||
        (error = check_weights("weights", weights, edges.edge_count)))
        return error;
    struct post out = post_of(&edges, comm->local->size), in = new_post(comm->local->size);
    error = deliver(&out, &in, comm);
    if (!error)
        error = make_from_post(comm, &in, weights.given, result);
    free_post(&out);
    free_post(&in);
    return error ? error : pc_comm_set_info(*result, info);
}

int pc_dist_graph_neighbors_count(const struct pc_comm *comm, int *source_count,
                                  int *destination_count, bool *weighted)
{
    const struct pc_topology *graph;
    int error = pc_topology_of(comm, PC_DIST_GRAPH, &graph);
    if (error)
        return error;
    *source_count = graph->neighbors.source_count;
    *destination_count = graph->neighbors.destination_count;
    *weighted = graph->source_weights;
    return 0;
}

int pc_dist_graph_neighbors(const struct pc_comm *comm, int source_room, int *sources,
                            struct pc_weights source_weights, int destination_room,
                            int *destinations, struct pc_weights destination_weights)
{
    const struct pc_topology *graph;
    int error = pc_topology_of(comm, PC_DIST_GRAPH, &graph);
    if (error)
        return error;
    int ins = graph->neighbors.source_count, outs = graph->neighbors.destination_count;
    pc_copy_ints(sources, source_room, graph->neighbors.sources, ins);
    pc_copy_ints(destinations, destination_room, graph->neighbors.destinations, outs);
    if (graph->source_weights && source_weights.items)
        pc_copy_ints(source_weights.items, source_room, graph->source_weights, ins);
    if (graph->destination_weights && destination_weights.items)
        pc_copy_ints(destination_weights.items, destination_room, graph->destination_weights, outs);
    return 0;
}
