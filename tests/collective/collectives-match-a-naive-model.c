// ranks: 2 9
// env: PARCELL_COLLECTIVE_ALGORITHM=short
// env: PARCELL_COLLECTIVE_ALGORITHM=long
// env: PARCELL_PRETEND_HOSTS=3
// env: PARCELL_PRETEND_HOSTS=4 PARCELL_COLLECTIVE_ALGORITHM=short
/* The ranks split in every way into two groups, which run random collectives within themselves,
 * with each other and on random topologies. Every word of both buffers is checked, gaps included.
 */
#include "calls.h"
#include "random.h"

enum { MOST_BLOCKS = 32, UNIT = 6, GAP = 0x7e57ab1e, PASSES = 2 };

/* A type of `words` unsigned ints, which divides UNIT. All numbers count words. */
static const struct layout {
    int words, extent, offsets[3];
} layouts[] = {{1, 1, {0}},    {2, 2, {0, 1}},    {1, 2, {1}},
               {2, 2, {1, 0}}, {3, 5, {0, 3, 2}}, {3, 3, {2, 3, 4}}};

enum shape { NONE, SINGLE, EACH, LISTED, TYPED_LIST };
enum direction { EVERYONE, FROM_ROOT, TO_ROOT };

static const struct pattern {
    enum shape send, receive;
    enum direction direction;
} patterns[KINDS] = {
    [BCAST] = {SINGLE, SINGLE, FROM_ROOT},
    [GATHER] = {SINGLE, EACH, TO_ROOT},
    [GATHERV] = {SINGLE, LISTED, TO_ROOT},
    [SCATTER] = {EACH, SINGLE, FROM_ROOT},
    [SCATTERV] = {LISTED, SINGLE, FROM_ROOT},
    [ALLGATHER] = {SINGLE, EACH, EVERYONE},
    [ALLGATHERV] = {SINGLE, LISTED, EVERYONE},
    [ALLTOALL] = {EACH, EACH, EVERYONE},
    [ALLTOALLV] = {LISTED, LISTED, EVERYONE},
    [ALLTOALLW] = {TYPED_LIST, TYPED_LIST, EVERYONE},
    [REDUCE] = {SINGLE, SINGLE, TO_ROOT},
    [NEIGHBOR_ALLGATHER] = {SINGLE, EACH, EVERYONE},
    [NEIGHBOR_ALLGATHERV] = {SINGLE, LISTED, EVERYONE},
    [NEIGHBOR_ALLTOALL] = {EACH, EACH, EVERYONE},
    [NEIGHBOR_ALLTOALLV] = {LISTED, LISTED, EVERYONE},
    [NEIGHBOR_ALLTOALLW] = {TYPED_LIST, TYPED_LIST, EVERYONE},
};

/* A communicator, as the model sees it. A rank's name is its rank plus MOST_BLOCKS for group 1. */
struct team {
    MPI_Comm comm;
    bool inter;
    int rank, size, group, other_size;
    int destinations, sources;
    struct edge {
        int sender, block; /* the sender's name, or -1; and which of its blocks comes here */
    } edges[MOST_BLOCKS];
};

struct buffer {
    unsigned *memory, *wanted;
    int length;
    const struct layout *layouts[MOST_BLOCKS];
    int starts[MOST_BLOCKS], words[MOST_BLOCKS];
    int counts[MOST_BLOCKS], places[MOST_BLOCKS];
    MPI_Count wide_counts[MOST_BLOCKS];
    MPI_Aint wide_places[MOST_BLOCKS];
    MPI_Datatype types[MOST_BLOCKS];
};

/* Ranks in one call draw the same from `shared`, and differently from `own`. */
static struct random shared, own;

static struct trial {
    struct call call;
    const struct team *team;
    int name, root_name, units, op;
    bool in_place, sends, receives, by_function;
    uint64_t seed, run;
    const struct layout *layout; /* of a reduction */
    struct buffer send, receive;
} trial;

static unsigned hash(uint64_t a, uint64_t b, uint64_t c)
{
    return (unsigned)random_bits(
        &(struct random){trial.seed + a * 0x1000000000000U + b * 0x100000000U + c});
}

static unsigned value(int sender, int block, int word)
{
    return hash((uint64_t)sender, (uint64_t)block, (trial.run + 1) * 1000003) +
           40503U * (unsigned)word;
}

static bool is_reduction(void)
{
    return trial.call.kind >= REDUCE && trial.call.kind <= EXSCAN;
}

/* The third composes maps x -> a x + b, and so does not commute. */
static unsigned combine(unsigned left, unsigned right)
{
    if (trial.op < 2)
        return trial.op ? (left > right ? left : right) : left + right;
    unsigned a = left >> 16 | 1, c = right >> 16 | 1;
    return a * c << 16 | ((a * (right & 0xffff) + left) & 0xffff);
}

static int word_at(const struct layout *layout, int word)
{
    return word / layout->words * layout->extent + layout->offsets[word % layout->words];
}

static void compose(void *in, void *inout, int *count, MPI_Datatype *type)
{
    int size;
    MPI_Type_size(*type, &size);
    CHECK_EQ(size, trial.layout->words * 4);
    for (int word = 0; word < *count * trial.layout->words; word++) {
        int at = word_at(trial.layout, word);
        ((unsigned *)inout)[at] = combine(((unsigned *)in)[at], ((unsigned *)inout)[at]);
    }
}

static const struct layout *any_layout(struct random *random)
{
    return &layouts[random_between(random, 0, 1)
                        ? 0
                        : random_between(random, 1, COUNT_OF(layouts) - 1)];
}

static MPI_Datatype make_type(const struct layout *layout)
{
    MPI_Datatype words, type = MPI_UNSIGNED;
    if (layout == layouts)
        return type;
    MPI_Type_create_indexed_block(layout->words, 1, layout->offsets, MPI_UNSIGNED, &words);
    MPI_Type_create_resized(words, 0, 4 * (MPI_Aint)layout->extent, &type);
    MPI_Type_free(&words);
    MPI_Type_commit(&type);
    return type;
}

/* Lays out blocks of buffer->words. Listed ones lie in another order, with gaps. */
static struct side make_buffer(struct buffer *buffer, int blocks, enum shape shape)
{
    const struct layout *layout = is_reduction() ? trial.layout : any_layout(&own);
    int turn = shape >= LISTED ? random_between(&own, 0, MOST_BLOCKS) : 0;
    buffer->types[0] = make_type(layout);
    for (int i = 0; i < blocks; i++) {
        int block = (i + turn) % blocks;
        if (shape == TYPED_LIST && block)
            buffer->types[block] = make_type(buffer->layouts[block] = any_layout(&own));
        else
            buffer->layouts[block] = layout;
        const struct layout *used = buffer->layouts[block];
        if (shape >= LISTED)
            buffer->length += used->extent * random_between(&own, shape == TYPED_LIST, 2);
        buffer->starts[block] = buffer->length;
        buffer->wide_counts[block] = buffer->counts[block] = buffer->words[block] / used->words;
        buffer->places[block] =
            shape == TYPED_LIST ? 4 * buffer->length : buffer->length / used->extent;
        buffer->wide_places[block] = buffer->places[block];
        buffer->length += buffer->counts[block] * used->extent + (shape == TYPED_LIST ? 2 : 0);
    }
    buffer->length += 4;
    buffer->memory = allocate(4 * (size_t)buffer->length);
    buffer->wanted = allocate(4 * (size_t)buffer->length);
    return (struct side){buffer->memory, buffer->counts[0],   buffer->types[0],    buffer->counts,
                         buffer->places, buffer->wide_counts, buffer->wide_places, buffer->types};
}

static void put(const struct buffer *buffer, unsigned *memory, int block, int word, unsigned number)
{
    memory[buffer->starts[block] + word_at(buffer->layouts[block], word)] = number;
}

static void put_block(const struct buffer *buffer, unsigned *memory, int block, struct edge edge)
{
    for (int word = 0; word < buffer->words[block]; word++)
        put(buffer, memory, block, word, value(edge.sender, edge.block, word));
}

static void clear(struct buffer *buffer)
{
    for (int i = 0; i < buffer->length; i++)
        buffer->memory[i] = GAP;
}

static void expect_unchanged(struct buffer *buffer)
{
    if (buffer->length)
        memcpy(buffer->wanted, buffer->memory, 4 * (size_t)buffer->length);
}

/* Moving data. */

static int words_on(struct edge edge)
{
    const struct pattern *pattern = &patterns[trial.call.kind];
    int a = edge.sender, b = edge.block;
    if (pattern->send < LISTED && pattern->receive < LISTED)
        return UNIT * (trial.units + (trial.team->inter && a >= MOST_BLOCKS));
    if (a < 0)
        return UNIT;
    if (trial.in_place && pattern->send >= LISTED && pattern->receive >= LISTED)
        a = a + b, b = edge.sender * b;
    unsigned bits = hash((uint64_t)a, (uint64_t)b, 0);
    return bits % 4 ? UNIT * (int)(bits / 4 % (unsigned)(trial.units + 1)) : 0;
}

static struct edge edge_into(int block)
{
    const struct pattern *pattern = &patterns[trial.call.kind];
    struct edge edge =
        trial.team->edges[pattern->receive == SINGLE ? trial.root_name % MOST_BLOCKS : block];
    if (pattern->send == SINGLE)
        edge.block = 0;
    return edge;
}

static int blocks_in(enum shape shape, int peers)
{
    return shape == SINGLE ? 1 : peers;
}

static void plan_move(void)
{
    const struct pattern *pattern = &patterns[trial.call.kind];
    int sent = blocks_in(pattern->send, trial.team->destinations);
    int received = blocks_in(pattern->receive, trial.team->sources);
    for (int block = 0; block < sent; block++)
        trial.send.words[block] = words_on((struct edge){trial.name, block});
    for (int block = 0; block < received && trial.receives; block++)
        trial.receive.words[block] = words_on(edge_into(block));
    bool keeps_share = trial.in_place && pattern->direction == FROM_ROOT;
    if (trial.sends && (keeps_share || !trial.in_place))
        trial.call.send = make_buffer(&trial.send, sent, pattern->send);
    if (trial.receives && !keeps_share)
        trial.call.receive = make_buffer(&trial.receive, received, pattern->receive);
    if (trial.in_place)
        (keeps_share ? &trial.call.receive : &trial.call.send)->base = MPI_IN_PLACE;
    if (trial.call.kind == BCAST && trial.sends)
        trial.call.receive = trial.call.send;
}

static void fill_move(void)
{
    const struct pattern *pattern = &patterns[trial.call.kind];
    struct buffer *receive = &trial.receive, *source = trial.send.memory ? &trial.send : receive;
    int sent = trial.sends ? blocks_in(pattern->send, trial.team->destinations) : 0;
    for (int block = 0; block < sent; block++)
        put_block(source, source->memory,
                  source == receive && pattern->send == SINGLE ? trial.team->rank : block,
                  (struct edge){trial.name, block});
    expect_unchanged(receive);
    int received = receive->memory ? blocks_in(pattern->receive, trial.team->sources) : 0;
    for (int block = 0; block < received; block++)
        if (edge_into(block).sender >= 0)
            put_block(receive, receive->wanted, block, edge_into(block));
}

/* Reductions. */

static bool is_scattered(void)
{
    return trial.call.kind == REDUCE_SCATTER || trial.call.kind == REDUCE_SCATTER_BLOCK;
}

/* The first word of a rank's result, within the whole sum. */
static int share_start(int rank)
{
    const struct team *team = trial.team;
    int each = UNIT * (team->inter ? (trial.units + 3) / 4 * team->other_size : trial.units);
    if (trial.call.kind == REDUCE_SCATTER && rank > 0 && rank < team->size)
        return each * (rank - (int)(hash((uint64_t)team->group, (uint64_t)rank, 1) % 2));
    return each * rank;
}

static int result_words(int rank)
{
    return is_scattered() ? share_start(rank + 1) - share_start(rank) : UNIT * trial.units;
}

static void plan_reduction(void)
{
    struct call *call = &trial.call;
    int input = is_scattered() ? share_start(trial.team->size) : UNIT * trial.units;
    trial.send.words[0] = input;
    trial.receive.words[0] = trial.in_place ? input : result_words(trial.team->rank);
    if (trial.in_place)
        call->send.base = MPI_IN_PLACE;
    else if (trial.sends)
        call->send = make_buffer(&trial.send, 1, SINGLE);
    if (trial.receives)
        call->receive = make_buffer(&trial.receive, 1, SINGLE);
    else if (trial.sends)
        call->receive = call->send, call->receive.base = NULL;
    else
        return;
    for (int rank = 0; rank < trial.team->size; rank++)
        call->receive.wide_counts[rank] = call->receive.counts[rank] =
            result_words(rank) / trial.layout->words;
    call->receive.count = call->receive.counts[0];
    call->op = trial.op ? MPI_MAX : MPI_SUM;
    if (trial.by_function)
        MPI_Op_create(compose, trial.op < 2, &call->op);
}

static void fill_reduction(void)
{
    const struct team *team = trial.team;
    enum kind kind = trial.call.kind;
    struct buffer *receive = &trial.receive, *source = trial.in_place ? receive : &trial.send;
    if (trial.sends)
        put_block(source, source->memory, 0, (struct edge){trial.name, 0});
    expect_unchanged(receive);
    int ranks = kind == SCAN ? team->rank + 1 : kind == EXSCAN ? team->rank : team->sources;
    int first = is_scattered() ? share_start(team->rank) : 0;
    for (int word = 0; trial.receives && ranks && word < result_words(team->rank); word++) {
        unsigned sum = value(team->edges[0].sender, 0, first + word);
        for (int rank = 1; rank < ranks; rank++)
            sum = combine(sum, value(team->edges[rank].sender, 0, first + word));
        put(receive, receive->wanted, 0, word, sum);
    }
}

/* One trial. */

static void choose_roles(void)
{
    const struct team *team = trial.team;
    enum kind kind = trial.call.kind;
    enum direction direction = patterns[kind].direction;
    int root_group = team->inter ? random_between(&shared, 0, 1) : team->group;
    bool ours = root_group == team->group;
    int root = (int)(random_bits(&shared) % (uint64_t)(ours ? team->size : team->other_size));
    bool is_root = ours && root == team->rank, is_member = !team->inter || !ours;
    trial.root_name = root_group * MOST_BLOCKS + root;
    trial.call.root = is_member ? root : is_root ? MPI_ROOT : MPI_PROC_NULL;
    trial.sends = direction == EVERYONE || (direction == FROM_ROOT ? is_root : is_member);
    trial.receives = direction == EVERYONE || (direction == TO_ROOT ? is_root : is_member);
    if ((kind == BCAST && is_root) || kind == BARRIER)
        trial.receives = false;
    trial.in_place = random_between(&shared, 0, 2) == 0 && !team->inter && kind > BCAST &&
                     kind < NEIGHBOR_ALLGATHER && (direction == EVERYONE || is_root);
    if (kind == EXSCAN && team->rank == 0 && !trial.in_place)
        trial.receives = random_between(&own, 0, 1);
}

static void fill(void)
{
    trial.run++;
    clear(&trial.send);
    clear(&trial.receive);
    if (is_reduction())
        fill_reduction();
    else if (trial.call.kind != BARRIER)
        fill_move();
    expect_unchanged(&trial.send);
}

static void compare(const char *name, const struct buffer *buffer)
{
    const struct call *call = &trial.call;
    for (int i = 0; i < buffer->length; i++)
        if (buffer->memory[i] != buffer->wanted[i])
            FAIL("kind %d, form %d, rank %d of %d, inter %d, root %d, in place %d, %d units: word "
                 "%d of the %s buffer is %#x, and should be %#x",
                 call->kind, call->form, trial.team->rank, trial.team->size, trial.team->inter,
                 call->root, trial.in_place, trial.units, i, name, buffer->memory[i],
                 buffer->wanted[i]);
}

/* A call that has returned needs neither the types nor the lists. */
static void drop_arguments(struct buffer *buffer)
{
    for (int i = 0; i < MOST_BLOCKS; i++) {
        if (buffer->types[i] && buffer->types[i] != MPI_UNSIGNED)
            MPI_Type_free(&buffer->types[i]);
        buffer->wide_counts[i] = buffer->wide_places[i] = buffer->counts[i] = buffer->places[i] =
            -1;
    }
}

static void run(void)
{
    struct call *call = &trial.call;
    fill();
    CHECK_EQ(make_call(call), MPI_SUCCESS);
    drop_arguments(&trial.send);
    drop_arguments(&trial.receive);
    if (trial.by_function && call->op != MPI_OP_NULL)
        MPI_Op_free(&call->op);
    for (int start = 0; start < (call->form == PERSISTENT ? 2 : 1); start++) {
        if (call->form == PERSISTENT) {
            fill();
            MPI_Start(&call->request);
        }
        MPI_Wait(&call->request, MPI_STATUS_IGNORE);
        compare("send", &trial.send);
        compare("receive", &trial.receive);
    }
    if (call->form == PERSISTENT)
        MPI_Request_free(&call->request);
}

/* Arguments without meaning on a rank stay as bad as they can be. */
static void try(const struct team *team, enum kind kind, enum form form, bool wide)
{
    static const int sizes[] = {1, 1, 2, 4, 4, 10, 30, 30, 100, 400, 1000, 7000};
    const struct side unused = {.count = -1, .type = MPI_DATATYPE_NULL};
    trial = (struct trial){
        .call = {kind, form, wide, unused, unused, MPI_OP_NULL, 0, team->comm, MPI_REQUEST_NULL},
        .team = team,
        .name = team->group * MOST_BLOCKS + team->rank};
    trial.seed = random_bits(&shared);
    trial.units =
        random_between(&shared, 0, sizes[random_between(&shared, 0, COUNT_OF(sizes) - 1)]);
    if (kind < REDUCE ? kind > BCAST : kind > EXSCAN)
        trial.units = (trial.units + 3) / 4;
    trial.op = random_between(&shared, 0, 2);
    trial.by_function = trial.op == 2 || random_between(&shared, 0, 3) == 0;
    trial.layout = any_layout(&shared);
    choose_roles();
    if (is_reduction())
        plan_reduction();
    else if (kind != BARRIER)
        plan_move();
    run();
    free(trial.send.memory), free(trial.send.wanted);
    free(trial.receive.memory), free(trial.receive.wanted);
}

/* Blocking calls come twice as often, because they may run on a board or by schedule. */
static void try_all(struct team *team, enum kind first, enum kind end)
{
    for (int pass = 0; pass < PASSES; pass++)
        for (int form = 0; form <= FORMS; form++)
            for (enum kind kind = first; kind < end; kind++)
                if (!team->inter || (kind != SCAN && kind != EXSCAN))
                    try(team, kind, form % FORMS, pass % 2);
    MPI_Comm_free(&team->comm);
}

static struct team team_of(MPI_Comm comm, int group)
{
    struct team team = {.comm = comm, .group = group};
    int inter;
    MPI_Comm_test_inter(comm, &inter);
    MPI_Comm_rank(comm, &team.rank);
    MPI_Comm_size(comm, &team.size);
    team.inter = inter;
    team.other_size = inter ? world_size() - team.size : team.size;
    team.sources = team.destinations = team.other_size;
    for (int rank = 0; rank < team.sources; rank++)
        team.edges[rank] = (struct edge){(group ^ inter) * MOST_BLOCKS + rank, team.rank};
    return team;
}

/* Most dimensions have one or two ranks, so that neighbours coincide. */
static struct team grid_over(MPI_Comm comm)
{
    struct team team = team_of(comm, 0);
    int dimensions[3] = {0}, periodic[3];
    MPI_Dims_create(team.size, 3, dimensions);
    for (int d = 0; d < 3; d++)
        periodic[d] = random_between(&shared, 0, 2);
    MPI_Cart_create(comm, 3, dimensions, periodic, false, &team.comm);
    team.sources = team.destinations = 6;
    for (int d = 0; d < 6; d += 2) {
        int lower, upper;
        MPI_Cart_shift(team.comm, d / 2, 1, &lower, &upper);
        team.edges[d] = (struct edge){lower == MPI_PROC_NULL ? -1 : lower, d + 1};
        team.edges[d + 1] = (struct edge){upper == MPI_PROC_NULL ? -1 : upper, d};
    }
    return team;
}

/* Edges repeat and loop, and some ranks have none. */
static struct team graph_over(MPI_Comm comm)
{
    struct team team = team_of(comm, 0);
    int sources[MOST_BLOCKS], destinations[MOST_BLOCKS], sent[MOST_BLOCKS] = {0};
    const int weights[MOST_BLOCKS] = {0};
    team.sources = team.destinations = 0;
    for (int edge = 0; edge < 2 * team.size; edge++) {
        int from = random_between(&shared, 0, team.size - 1);
        int to = random_between(&shared, 0, team.size - 1);
        if (from == team.rank)
            destinations[team.destinations++] = to;
        if (to == team.rank) {
            team.edges[team.sources] = (struct edge){from, sent[from]};
            sources[team.sources++] = from;
        }
        sent[from]++;
    }
    MPI_Dist_graph_create_adjacent(comm, team.sources, sources, weights, team.destinations,
                                   destinations, weights, MPI_INFO_NULL, false, &team.comm);
    return team;
}

/* A group starts with its highest rank. Its others descend, or are shuffled across the hosts. */
static int key_in_group(int first_size, bool shuffled)
{
    int rank = world_rank();
    bool leads = rank == first_size - 1 || rank == world_size() - 1;
    return shuffled && !leads ? random_between(&own, 0, 1000) : -rank - 1;
}

static void try_split(int first_size, int repeat)
{
    int group = world_rank() >= first_size;
    MPI_Comm local, inter;
    MPI_Comm_split(MPI_COMM_WORLD, group, key_in_group(first_size, (first_size + repeat) % 2 == 0),
                   &local);
    struct team team;
    shared = random_stream(16 * (uint64_t)repeat + (uint64_t)first_size);
    if (first_size) {
        MPI_Intercomm_create(local, 0, MPI_COMM_WORLD, (group ? first_size : world_size()) - 1, 0,
                             &inter);
        team = team_of(inter, group);
        try_all(&team, BARRIER, NEIGHBOR_ALLGATHER);
    }
    team = grid_over(local);
    try_all(&team, NEIGHBOR_ALLGATHER, KINDS);
    team = graph_over(local);
    try_all(&team, NEIGHBOR_ALLGATHER, KINDS);
    team = team_of(local, 0);
    /* Enough calls for a board come in the middle of the first pass. */
    for (int i = 0; i < 20; i++)
        MPI_Barrier(local);
    try_all(&team, BARRIER, NEIGHBOR_ALLGATHER);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    own = random_stream(1000 * (uint64_t)(world_rank() + 1));
    for (int repeat = 0; repeat < (world_size() > 2 ? 1 : 3); repeat++)
        for (int first_size = 0; first_size <= world_size() / 2; first_size++)
            try_split(first_size, repeat);
    return MPI_Finalize();
}
