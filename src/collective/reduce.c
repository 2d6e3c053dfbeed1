/* Reduce and allreduce. A long one is a reduce-scatter, and then a gather or an allgather. */
#include "collective/algorithms.h"

enum { LONG_REDUCTION = 64 << 10, PIECE_FOR_PAIR = 1 << 20 };

/* Dividing the work between two ranks saves no bytes, and on a network costs more than it saves. */
static bool is_networked_pair(const struct pc_schedule *schedule)
{
    return schedule->size == 2 && pc_team_is_networked(schedule);
}

static bool is_divided(const struct pc_schedule *schedule, const struct pc_data *data)
{
    return pc_choose_long(pc_data_size(data) >= LONG_REDUCTION && data->count >= schedule->size &&
                          !is_networked_pair(schedule));
}

/* `result` is NULL except at the root. */
static void add_tree_reduce(struct pc_schedule *schedule, const struct pc_place *place,
                            struct pc_data sum, const struct pc_data *result)
{
    struct pc_data spaces[2] = {0};
    for (int i = 0; i < pc_min(place->child_count, 2); i++)
        spaces[i] = pc_add_scratch_like(schedule, sum);
    for (int i = place->child_count - 1, turn = 0; i >= 0; i--, turn ^= 1) {
        int child = place->children[i].first;
        struct pc_data incoming = spaces[turn];
        pc_add_receive(schedule, child, incoming);
        pc_add_wait(schedule);
        /* Only the root has children on its left. */
        bool from_left = child < schedule->rank;
        struct pc_data out = result && (from_left || i == 0) ? *result : incoming;
        pc_add_reduce(schedule, out, from_left ? incoming : sum, from_left ? sum : incoming);
        sum = out;
    }
    if (result)
        pc_add_copy(schedule, *result, sum);
    else
        pc_add_send(schedule, place->parent, sum);
    pc_add_wait(schedule);
}

void pc_add_reduction(struct pc_schedule *schedule, struct pc_data input,
                      const struct pc_data *result, int root)
{
    if (pc_sums_in_levels(schedule)) {
        pc_add_reduction_in_levels(schedule, input, result, root);
        return;
    }
    struct pc_place place;
    pc_tree_place(schedule->size, schedule->rank, root, &place);
    if (!is_divided(schedule, &input)) {
        add_tree_reduce(schedule, &place, input, result);
        return;
    }
    struct pc_blocks inputs = pc_blocks_dividing(&input, schedule->size);
    struct pc_blocks sums =
        result ? pc_blocks_dividing(result, schedule->size)
               : pc_add_scratch_blocks(schedule, inputs, place.span.first, place.span.end);
    pc_add_reduce_scatter(schedule, &inputs, pc_block(&sums, schedule->rank));
    pc_add_tree_gather(schedule, &place, &sums);
}

struct pc_data pc_add_reduce_to_leader(struct pc_schedule *schedule, struct pc_data send)
{
    bool leads = schedule->rank == 0;
    struct pc_data sum = leads ? pc_add_scratch_like(schedule, send) : pc_nothing();
    pc_add_reduction(schedule, send, leads ? &sum : NULL, 0);
    return sum;
}

/* `data` is the root's receive buffer, or the other group's send buffer. */
static void add_reduce_across(struct pc_schedule *schedule, const struct pc_data *data, int root)
{
    if (root == PC_ROOT)
        pc_add_receive_across(schedule, 0, *data);
    if (root < 0)
        return;
    struct pc_data sum = pc_add_reduce_to_leader(schedule, *data);
    if (schedule->rank == 0)
        pc_add_send_across(schedule, root, sum);
}

int pc_reduce(const struct pc_data *send, const struct pc_data *receive, struct pc_op *op, int root,
              struct pc_comm *comm, struct pc_form form)
{
    struct pc_call call = pc_call_begin(PC_CALL_REDUCE, root, comm, form);
    const struct pc_data *input = send ? send : receive;
    int error = call.board ? pc_board_reduce(&call, input, receive, op) : PC_BY_SCHEDULE;
    if (error != PC_BY_SCHEDULE)
        return error;
    struct pc_schedule *schedule = pc_schedule_new(&call, op);
    if (pc_comm_is_inter(comm))
        add_reduce_across(schedule, input, root);
    else
        pc_add_reduction(schedule, *input, comm->rank == root ? receive : NULL, root);
    return pc_schedule_submit(schedule);
}

/* Recursive doubling among the leaves. The first rank of a pair leaves the work to the second. */
static void add_doubling(struct pc_schedule *schedule, struct pc_data sum, struct pc_data result,
                         struct pc_data incoming)
{
    struct pc_tree tree = pc_tree_over(schedule->size);
    int rank = schedule->rank, leaf = pc_tree_leaf_of(tree, rank);
    if (rank != pc_tree_last_rank(tree, leaf)) {
        pc_add_send(schedule, rank + 1, sum);
        pc_add_wait(schedule);
        pc_add_receive(schedule, rank + 1, result);
        return;
    }
    if (leaf < tree.pairs) {
        pc_add_receive(schedule, rank - 1, incoming);
        pc_add_wait(schedule);
        pc_add_reduce(schedule, result, incoming, sum);
        sum = result;
    }
    for (int bit = 1; bit < tree.leaves; bit *= 2) {
        int peer = pc_tree_last_rank(tree, leaf ^ bit);
        pc_add_send(schedule, peer, sum);
        pc_add_receive(schedule, peer, incoming);
        pc_add_wait(schedule);
        pc_add_reduce(schedule, result, peer < rank ? incoming : sum, peer < rank ? sum : incoming);
        sum = result;
    }
    pc_add_copy(schedule, result, sum);
    if (leaf < tree.pairs)
        pc_add_send(schedule, rank - 1, result);
}

/* Each piece is summed while it is still in the cache. */
static void add_doubling_in_pieces(struct pc_schedule *schedule, struct pc_data input,
                                   struct pc_data result)
{
    int64_t most = input.count, first = 0;
    if (is_networked_pair(schedule) && pc_data_size(&input) > PIECE_FOR_PAIR)
        most = pc_max(PIECE_FOR_PAIR / input.type->size, 1);
    struct pc_data space = pc_add_scratch(schedule, schedule->size > 1 ? most : 0, input.type);
    do {
        space.count = pc_min(most, input.count - first);
        add_doubling(schedule, pc_items(&input, first, space.count),
                     pc_items(&result, first, space.count), space);
        pc_add_wait(schedule);
    } while ((first += most) < input.count);
}

void pc_add_allreduce(struct pc_schedule *schedule, struct pc_data input, struct pc_data result)
{
    if (pc_sums_in_levels(schedule)) {
        pc_add_allreduce_in_levels(schedule, input, result);
    } else if (is_divided(schedule, &result)) {
        struct pc_blocks inputs = pc_blocks_dividing(&input, schedule->size);
        struct pc_blocks sums = pc_blocks_dividing(&result, schedule->size);
        pc_add_reduce_scatter(schedule, &inputs, pc_block(&sums, schedule->rank));
        pc_add_allgather(schedule, &sums);
    } else {
        add_doubling_in_pieces(schedule, input, result);
    }
}

int pc_allreduce(const struct pc_data *send, const struct pc_data *receive, struct pc_op *op,
                 struct pc_comm *comm, struct pc_form form)
{
    struct pc_call call = pc_call_begin(PC_CALL_ALLREDUCE, PC_NO_ROOT, comm, form);
    const struct pc_data *input = send ? send : receive;
    int error = call.board ? pc_board_allreduce(&call, input, receive, op) : PC_BY_SCHEDULE;
    if (error != PC_BY_SCHEDULE)
        return error;
    struct pc_schedule *schedule = pc_schedule_new(&call, op);
    if (pc_comm_is_inter(comm)) {
        pc_add_leaders_swap(schedule, pc_add_reduce_to_leader(schedule, *input), *receive);
        pc_add_bcast(schedule, *receive, 0);
    } else {
        pc_add_allreduce(schedule, *input, *receive);
    }
    return pc_schedule_submit(schedule);
}
