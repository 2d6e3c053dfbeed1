// ranks: 1 5
/* Random graphs with loops, repeated edges and lonely nodes, made in all three ways. */
#include "members.h"
#include "random.h"

enum { MOST_EDGES = 24, ROUNDS = 40, UNTOUCHED = -7 };

/* In the order of the ranks that declare them. */
static struct edge {
    int from, to, weight, declarer;
} edges[MOST_EDGES];
static int edge_count, me;

struct side {
    int count;
    int ranks[MOST_EDGES], weights[MOST_EDGES];
};

static void draw_edges(struct random *random, int nodes)
{
    edge_count = nodes ? random_between(random, 0, MOST_EDGES) : 0;
    for (int i = 0; i < edge_count; i++) {
        edges[i].from = random_between(random, 0, nodes - 1);
        edges[i].to = random_between(random, 0, nodes - 1);
        edges[i].weight = random_between(random, 0, 99);
        edges[i].declarer = i * i * nodes / (edge_count * edge_count);
    }
}

static struct side side_of(int rank, bool incoming)
{
    struct side side = {0};
    for (int i = 0; i < edge_count; i++) {
        if ((incoming ? edges[i].to : edges[i].from) == rank) {
            side.ranks[side.count] = incoming ? edges[i].from : edges[i].to;
            side.weights[side.count++] = edges[i].weight;
        }
    }
    return side;
}

static void check_side(const struct side *got, const struct side *wanted, bool weighted)
{
    CHECK_EQ(got->count, wanted->count);
    for (int i = 0; i < wanted->count; i++) {
        CHECK_EQ(got->ranks[i], wanted->ranks[i]);
        CHECK_EQ(got->weights[i], weighted ? wanted->weights[i] : 0);
    }
}

static void check_distributed(MPI_Comm *comm, bool weighted)
{
    struct side in = side_of(me, true), out = side_of(me, false), got_in = {0}, got_out = {0};
    int kind, has_weights, heard[MOST_EDGES];
    MPI_Comm copy;
    MPI_Comm_dup(*comm, &copy);
    MPI_Comm_free(comm);
    MPI_Topo_test(copy, &kind);
    MPI_Dist_graph_neighbors_count(copy, &got_in.count, &got_out.count, &has_weights);
    MPI_Dist_graph_neighbors(copy, MOST_EDGES, got_in.ranks, got_in.weights, MOST_EDGES,
                             got_out.ranks, got_out.weights);
    CHECK_EQ(kind, MPI_DIST_GRAPH);
    CHECK_EQ(has_weights, weighted);
    check_side(&got_in, &in, weighted);
    check_side(&got_out, &out, weighted);

    /* The two ends agree on the order of repeated edges. */
    MPI_Neighbor_alltoall(out.weights, 1, MPI_INT, heard, 1, MPI_INT, copy);
    CHECK(memcmp(heard, in.weights, (size_t)in.count * sizeof(int)) == 0);

    int *volatile unweighted = MPI_UNWEIGHTED, few[] = {UNTOUCHED, UNTOUCHED};
    MPI_Dist_graph_neighbors(copy, 1, few, unweighted, 0, NULL, unweighted);
    CHECK_EQ(few[0], in.count ? in.ranks[0] : UNTOUCHED);
    CHECK_EQ(few[1], UNTOUCHED);
    MPI_Comm_free(&copy);
}

static const int *weights_of(const struct side *side, bool weighted)
{
    const int *volatile weights = !weighted     ? MPI_UNWEIGHTED
                                  : side->count ? side->weights
                                                : MPI_WEIGHTS_EMPTY;
    return weights;
}

static void from_own_edges(bool weighted)
{
    struct side in = side_of(me, true), out = side_of(me, false);
    MPI_Comm comm;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, in.count, in.ranks, weights_of(&in, weighted),
                                   out.count, out.ranks, weights_of(&out, weighted), MPI_INFO_NULL,
                                   1, &comm);
    check_distributed(&comm, weighted);
}

static void from_any_edges(bool weighted)
{
    int sources[MOST_EDGES] = {0}, degrees[MOST_EDGES] = {0}, count = 0;
    struct side targets = {0};
    for (int i = 0; i < edge_count; i++) {
        if (edges[i].declarer != me)
            continue;
        if (count == 0 || sources[count - 1] != edges[i].from)
            sources[count++] = edges[i].from;
        degrees[count - 1]++;
        targets.ranks[targets.count] = edges[i].to;
        targets.weights[targets.count++] = edges[i].weight;
    }
    MPI_Comm comm;
    MPI_Dist_graph_create(MPI_COMM_WORLD, count, sources, degrees, targets.ranks,
                          weights_of(&targets, weighted), MPI_INFO_NULL, 1, &comm);
    check_distributed(&comm, weighted);
}

static void check_whole(MPI_Comm comm, int nodes, const int *ends, const int *targets)
{
    int kind, got_nodes, got_edges, got_ends[MOST_RANKS], got_targets[MOST_EDGES];
    MPI_Topo_test(comm, &kind);
    MPI_Graphdims_get(comm, &got_nodes, &got_edges);
    MPI_Graph_get(comm, MOST_RANKS, MOST_EDGES, got_ends, got_targets);
    CHECK_EQ(kind, MPI_GRAPH);
    CHECK_EQ(got_nodes, nodes);
    CHECK_EQ(got_edges, edge_count);
    CHECK(memcmp(got_ends, ends, (size_t)nodes * sizeof(int)) == 0);
    CHECK(memcmp(got_targets, targets, (size_t)edge_count * sizeof(int)) == 0);
    for (int rank = 0; rank < nodes; rank++) {
        struct side wanted = side_of(rank, false), got = {0};
        MPI_Graph_neighbors_count(comm, rank, &got.count);
        MPI_Graph_neighbors(comm, rank, MOST_EDGES, got.ranks);
        check_side(&got, &wanted, false);
    }
}

static void from_the_whole_graph(int nodes)
{
    int ends[MOST_RANKS] = {0}, targets[MOST_EDGES] = {0}, count = 0, mapped;
    for (int rank = 0; rank < nodes; rank++) {
        struct side out = side_of(rank, false);
        for (int i = 0; i < out.count; i++)
            targets[count++] = out.ranks[i];
        ends[rank] = count;
    }
    MPI_Comm comm;
    MPI_Graph_map(MPI_COMM_WORLD, nodes, ends, targets, &mapped);
    MPI_Graph_create(MPI_COMM_WORLD, nodes, ends, targets, 1, &comm);
    CHECK_EQ(mapped, me < nodes ? me : MPI_UNDEFINED);
    CHECK_EQ(comm == MPI_COMM_NULL, me >= nodes);
    if (comm == MPI_COMM_NULL)
        return;
    struct members members = members_from(0, nodes, 1);
    check_whole(comm, nodes, ends, targets);
    check_and_free(&comm, &members, NULL);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    me = world_rank();
    struct random random = random_stream(0);
    for (int round = 0; round < ROUNDS; round++) {
        int nodes = random_between(&random, 0, world_size());
        draw_edges(&random, nodes);
        from_own_edges(round % 2);
        from_any_edges(round % 2);
        from_the_whole_graph(nodes);
    }
    MPI_Finalize();
    return 0;
}
