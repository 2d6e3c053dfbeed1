/* Reduce-scatter. Short blocks take logarithmic rounds. Long ones go straight to their rank, a
 * segment at a time, so that each is reduced while it is still in the cache.
 */
#include "base/memory.h"
#include "collective/algorithms.h"

enum {
    MOST_RANKS_FOR_DIRECT = 3,
    LONG_BLOCK = 8 << 10,
    SEGMENTS_TOGETHER = 256 << 10, /* bytes, from all ranks */
    SHORTEST_SEGMENT = 16 << 10,
    NETWORK_FACTOR = 8, /* each segment costs a round trip there */
};

static int mirrored(struct pc_tree tree, int leaf)
{
    int mirror = 0;
    for (int bit = 1; bit < tree.leaves; bit *= 2)
        mirror = 2 * mirror + !!(leaf & bit);
    return mirror;
}

/* Copies the blocks into `work`, by their leaves with the bits mirrored. Returns where each place
 * starts, and where the last ends. In this order, what a rank keeps in each round is one run. */
static int64_t *add_mirroring(struct pc_schedule *schedule, const struct pc_blocks *blocks,
                              struct pc_data work)
{
    struct pc_tree tree = pc_tree_over(schedule->size);
    int64_t *starts = pc_add_numbers(schedule, tree.leaves + 1);
    starts[0] = 0;
    for (int place = 0; place < tree.leaves; place++) {
        int leaf = mirrored(tree, place);
        struct pc_data run = pc_block_range(blocks, pc_tree_first_rank(tree, leaf),
                                            pc_tree_first_rank(tree, leaf + 1));
        pc_add_copy(schedule, pc_items(&work, starts[place], run.count), run);
        starts[place + 1] = starts[place] + run.count;
    }
    return starts;
}

/* Receives another rank's share of `kept`, and reduces it into that. */
static void add_merge(struct pc_schedule *schedule, int peer, struct pc_data kept,
                      struct pc_data incoming)
{
    bool from_left = peer < schedule->rank;
    incoming.count = kept.count;
    pc_add_receive(schedule, peer, incoming);
    pc_add_wait(schedule);
    pc_add_reduce(schedule, kept, from_left ? incoming : kept, from_left ? kept : incoming);
}

/* Recursive halving among the leaves, nearest first. Returns the sums for this rank's leaf. */
static struct pc_data add_halving(struct pc_schedule *schedule, struct pc_data work,
                                  const int64_t *starts)
{
    struct pc_tree tree = pc_tree_over(schedule->size);
    int leaf = pc_tree_leaf_of(tree, schedule->rank), place = 0;
    struct pc_data kept = work, incoming = pc_add_scratch_like(schedule, work);
    if (leaf < tree.pairs)
        add_merge(schedule, schedule->rank - 1, kept, incoming);
    for (int bit = 1, width = tree.leaves / 2; width; bit *= 2, width /= 2) {
        int peer = pc_tree_last_rank(tree, leaf ^ bit);
        int given = leaf & bit ? place : place + width;
        place = leaf & bit ? place + width : place;
        kept = pc_items(&work, starts[place], starts[place + width] - starts[place]);
        pc_add_send(schedule, peer,
                    pc_items(&work, starts[given], starts[given + width] - starts[given]));
        add_merge(schedule, peer, kept, incoming);
    }
    return kept;
}

static void add_short(struct pc_schedule *schedule, const struct pc_blocks *blocks,
                      struct pc_data result)
{
    struct pc_tree tree = pc_tree_over(schedule->size);
    int rank = schedule->rank, leaf = pc_tree_leaf_of(tree, rank);
    struct pc_data work = pc_add_scratch_like(schedule, pc_block_range(blocks, 0, schedule->size));
    int64_t *starts = add_mirroring(schedule, blocks, work);
    if (rank != pc_tree_last_rank(tree, leaf)) {
        pc_add_send(schedule, rank + 1, work);
        pc_add_receive(schedule, rank + 1, result);
    } else {
        struct pc_data sums = add_halving(schedule, work, starts);
        int64_t partners = sums.count - result.count;
        if (leaf < tree.pairs)
            pc_add_send(schedule, rank - 1, pc_items(&sums, 0, partners));
        pc_add_copy(schedule, result, pc_items(&sums, partners, result.count));
    }
    pc_add_wait(schedule);
}

/* One segment of this rank's block, from every rank. */
struct segment {
    void **spaces; /* for each rank's share, apart, as items may interleave; this rank's is free */
    struct pc_data own, result;
};

static struct pc_data space_for(const struct segment *segment, int rank)
{
    return (struct pc_data){segment->spaces[rank], segment->own.count, segment->own.type};
}

/* Sums a node of the tree in the space of its last rank, and the whole tree in the result. */
static struct pc_data add_node_sum(struct pc_schedule *schedule, const struct segment *segment,
                                   int first, int end)
{
    if (end - first == 1)
        return first == schedule->rank ? segment->own : space_for(segment, first);
    int middle = pc_tree_middle(pc_tree_over(schedule->size), first, end);
    struct pc_data left = add_node_sum(schedule, segment, first, middle);
    struct pc_data right = add_node_sum(schedule, segment, middle, end);
    struct pc_data out =
        end - first == schedule->size ? segment->result : space_for(segment, end - 1);
    pc_add_reduce(schedule, out, left, right);
    return out;
}

/* The first segment travels even if it is empty, so that ranks which disagree find out. */
static void add_long(struct pc_schedule *schedule, const struct pc_blocks *blocks,
                     struct pc_data result)
{
    int rank = schedule->rank, size = schedule->size;
    int64_t bytes = pc_max(SEGMENTS_TOGETHER / size, SHORTEST_SEGMENT);
    if (pc_team_is_networked(schedule))
        bytes *= NETWORK_FACTOR;
    int64_t most = pc_max(bytes / pc_max(result.type->size, 1), 1), longest = 1;
    for (int i = 0; i < size; i++)
        longest = pc_max(longest, pc_block(blocks, i).count);
    struct segment segment = {.spaces = pc_alloc_array((size_t)size, sizeof(void *))};
    for (int i = 0; i < size; i++)
        segment.spaces[i] = pc_add_scratch_like(schedule, pc_items_up_to(&result, 0, most)).base;
    struct pc_data own = pc_block(blocks, rank);
    for (int64_t first = 0; first < longest; first += most) {
        segment.own = pc_items_up_to(&own, first, most);
        segment.result = pc_items_up_to(&result, first, most);
        for (int distance = 1; distance < size; distance++) {
            int to = (rank + distance) % size, from = (rank - distance + size) % size;
            struct pc_data block = pc_block(blocks, to),
                           share = pc_items_up_to(&block, first, most);
            if (share.count || !first)
                pc_add_send(schedule, to, share);
            if (segment.own.count || !first)
                pc_add_receive(schedule, from, space_for(&segment, from));
        }
        pc_add_wait(schedule);
        add_node_sum(schedule, &segment, 0, size);
    }
    free(segment.spaces);
}

void pc_add_reduce_scatter(struct pc_schedule *schedule, const struct pc_blocks *blocks,
                           struct pc_data result)
{
    int size = schedule->size;
    struct pc_data all = pc_block_range(blocks, 0, size);
    if (size == 1)
        pc_add_copy(schedule, result, all);
    else if (pc_choose_long(size <= MOST_RANKS_FOR_DIRECT ||
                            pc_data_size(&all) / size >= LONG_BLOCK))
        add_long(schedule, blocks, result);
    else
        add_short(schedule, blocks, result);
}

static void add_across(struct pc_schedule *schedule, const struct pc_blocks *blocks,
                       struct pc_data result)
{
    struct pc_place place;
    pc_tree_place(schedule->size, schedule->rank, 0, &place);
    struct pc_blocks theirs =
        pc_add_scratch_blocks(schedule, *blocks, place.span.first, place.span.end);
    struct pc_data ours =
        pc_add_reduce_to_leader(schedule, pc_block_range(blocks, 0, schedule->size));
    pc_add_leaders_swap(schedule, ours, pc_block_range(&theirs, 0, schedule->size));
    pc_add_tree_scatter(schedule, &place, &theirs);
    pc_add_copy(schedule, result, pc_block(&theirs, schedule->rank));
}

/* Listed blocks have no displacements yet. */
static int reduce_scatter(const struct pc_call *call, struct pc_blocks *blocks,
                          struct pc_data result, bool in_place, struct pc_op *op)
{
    int error = call->board ? pc_board_reduce_scatter(call, blocks, &result, op) : PC_BY_SCHEDULE;
    if (error != PC_BY_SCHEDULE)
        return error;
    struct pc_schedule *schedule = pc_schedule_new(call, op);
    if (blocks->counts.items)
        pc_add_displacements(schedule, blocks, blocks->counts);
    if (pc_comm_is_inter(schedule->call.comm)) {
        add_across(schedule, blocks, result);
    } else if (pc_sums_in_levels(schedule)) {
        pc_add_reduce_scatter_in_levels(schedule, blocks, result);
    } else {
        /* In place, the result goes where other ranks' blocks are. */
        struct pc_data sum =
            in_place && schedule->rank ? pc_add_scratch_like(schedule, result) : result;
        pc_add_reduce_scatter(schedule, blocks, sum);
        pc_add_copy(schedule, result, sum);
    }
    return pc_schedule_submit(schedule);
}

int pc_reduce_scatter_block(const struct pc_data *send, const struct pc_data *receive,
                            struct pc_op *op, struct pc_comm *comm, struct pc_form form)
{
    struct pc_call call = pc_call_begin(PC_CALL_REDUCE_SCATTER_BLOCK, PC_NO_ROOT, comm, form);
    struct pc_blocks blocks = pc_blocks_like(send ? send : receive);
    return reduce_scatter(&call, &blocks, *receive, !send, op);
}

int pc_reduce_scatter(const struct pc_blocks *send, const struct pc_blocks *receive,
                      struct pc_op *op, struct pc_comm *comm, struct pc_form form)
{
    struct pc_call call = pc_call_begin(PC_CALL_REDUCE_SCATTER, PC_NO_ROOT, comm, form);
    struct pc_blocks blocks = send ? *send : *receive;
    struct pc_data result = {receive->base, pc_number(blocks.counts, comm->rank), receive->type};
    return reduce_scatter(&call, &blocks, result, !send, op);
}
