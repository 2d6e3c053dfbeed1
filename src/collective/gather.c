/* Gather and scatter. Short blocks travel together, along the tree. Long ones go straight to or
 * from the root, and so do listed ones, whose sizes only the root knows.
 */
#include "collective/algorithms.h"
#include "collective/board.h"

enum { MOST_RANKS_FOR_DIRECT = 8, LONG_BLOCK = 2048 };

static bool goes_directly(int ranks, int64_t block_bytes)
{
    return pc_choose_long(ranks <= MOST_RANKS_FOR_DIRECT || block_bytes >= LONG_BLOCK);
}

/* A long block crosses the network once anyway, and gains nothing by company. */
static bool goes_in_levels(const struct pc_schedule *schedule, const struct pc_data *block)
{
    return pc_has_levels(schedule) && !pc_comm_is_inter(schedule->call.comm) &&
           !pc_choose_long(pc_data_size(block) >= LONG_BLOCK);
}

static bool is_root(const struct pc_schedule *schedule)
{
    const struct pc_call *call = &schedule->call;
    return call->root == (pc_comm_is_inter(call->comm) ? PC_ROOT : schedule->rank);
}

static struct pc_data span_of(const struct pc_blocks *blocks, struct pc_span span)
{
    return pc_block_range(blocks, span.first, span.end);
}

void pc_add_tree_gather(struct pc_schedule *schedule, const struct pc_place *place,
                        const struct pc_blocks *blocks)
{
    for (int i = 0; i < place->child_count; i++)
        pc_add_receive(schedule, place->children[i].first, span_of(blocks, place->children[i]));
    pc_add_wait(schedule);
    if (place->parent >= 0)
        pc_add_send(schedule, place->parent, span_of(blocks, place->span));
    pc_add_wait(schedule);
}

void pc_add_tree_scatter(struct pc_schedule *schedule, const struct pc_place *place,
                         const struct pc_blocks *blocks)
{
    if (place->parent >= 0)
        pc_add_receive(schedule, place->parent, span_of(blocks, place->span));
    pc_add_wait(schedule);
    for (int i = 0; i < place->child_count; i++)
        pc_add_send(schedule, place->children[i].first, span_of(blocks, place->children[i]));
    pc_add_wait(schedule);
}

/* As if the root were every rank's parent. */
static void add_star(struct pc_schedule *schedule, const struct pc_blocks *blocks, int root,
                     bool gathers)
{
    if (schedule->rank != root)
        (gathers ? pc_add_send : pc_add_receive)(schedule, root, pc_block(blocks, schedule->rank));
    for (int rank = 0; schedule->rank == root && rank < schedule->size; rank++)
        if (rank != root)
            (gathers ? pc_add_receive : pc_add_send)(schedule, rank, pc_block(blocks, rank));
    pc_add_wait(schedule);
}

static void add_rooted_move(struct pc_schedule *schedule, const struct pc_blocks *blocks, int root,
                            bool gathers)
{
    if (goes_directly(schedule->size, pc_mean_block_bytes(blocks, schedule->size))) {
        add_star(schedule, blocks, root, gathers);
        return;
    }
    struct pc_place place;
    pc_tree_place(schedule->size, schedule->rank, root, &place);
    (gathers ? pc_add_tree_gather : pc_add_tree_scatter)(schedule, &place, blocks);
}

void pc_add_gather(struct pc_schedule *schedule, const struct pc_blocks *blocks, int root)
{
    add_rooted_move(schedule, blocks, root, true);
}

void pc_add_scatter(struct pc_schedule *schedule, const struct pc_blocks *blocks, int root)
{
    add_rooted_move(schedule, blocks, root, false);
}

/* Packed space for the blocks that pass through a rank. */
static struct pc_blocks add_relay(struct pc_schedule *schedule, const struct pc_place *place,
                                  const struct pc_data *block)
{
    struct pc_data packed = pc_bytes(NULL, pc_data_size(block));
    return pc_add_scratch_blocks(schedule, pc_blocks_like(&packed), place->span.first,
                                 place->span.end);
}

/* Returns what this rank gathered. Without `receive`, that is in scratch space. */
static struct pc_data add_short_gather(struct pc_schedule *schedule, const struct pc_data *send,
                                       const struct pc_data *receive, int root)
{
    struct pc_place place;
    pc_tree_place(schedule->size, schedule->rank, root, &place);
    struct pc_blocks blocks = receive ? pc_blocks_like(receive) : add_relay(schedule, &place, send);
    if (send)
        pc_add_copy(schedule, pc_block(&blocks, schedule->rank), *send);
    pc_add_tree_gather(schedule, &place, &blocks);
    return span_of(&blocks, place.span);
}

struct pc_data pc_add_gather_to_leader(struct pc_schedule *schedule, struct pc_data send)
{
    if (!pc_has_levels(schedule))
        return add_short_gather(schedule, &send, NULL, 0);
    bool leads = schedule->rank == 0;
    struct pc_data all =
        pc_add_scratch_bytes(schedule, leads ? pc_data_size(&send) * schedule->size : 0);
    struct pc_data first = pc_items(&all, 0, pc_data_size(&send));
    pc_add_gather_in_levels(schedule, &send, leads ? &first : NULL, 0);
    return all;
}

static void add_short_gather_across(struct pc_schedule *schedule, const struct pc_data *send,
                                    const struct pc_data *receive, int root)
{
    if (root == PC_ROOT) {
        int64_t count = receive->count * schedule->call.comm->target->size;
        pc_add_receive_across(schedule, 0, pc_items(receive, 0, count));
        return;
    }
    struct pc_data all = pc_add_gather_to_leader(schedule, *send);
    if (schedule->rank == 0)
        pc_add_send_across(schedule, root, all);
}

static void add_direct_gather(struct pc_schedule *schedule, const struct pc_data *send,
                              const struct pc_blocks *receive, int root)
{
    if (!is_root(schedule)) {
        pc_add_send_across(schedule, root, *send);
        return;
    }
    const struct pc_call *call = &schedule->call;
    for (int rank = 0; rank < call->comm->target->size; rank++) {
        struct pc_data posted;
        if (rank != root && call->board && pc_board_holds(call->board, rank, &posted))
            pc_add_copy_from(schedule, rank, pc_block(receive, rank), posted);
        else if (rank != root)
            pc_add_receive_across(schedule, rank, pc_block(receive, rank));
    }
    if (send && root != PC_ROOT)
        pc_add_copy(schedule, pc_block(receive, root), *send);
}

/* The number of ranks that have a block, in a call with this root. */
static int block_count(const struct pc_comm *comm, int root)
{
    return root == PC_ROOT ? comm->target->size : comm->local->size;
}

int pc_gather(const struct pc_data *send, const struct pc_data *receive, int root,
              struct pc_comm *comm, struct pc_form form)
{
    struct pc_call call = pc_call_begin(PC_CALL_GATHER, root, comm, form);
    int error = call.board ? pc_board_gather(&call, send, receive) : PC_BY_SCHEDULE;
    if (error != PC_BY_SCHEDULE)
        return error;
    struct pc_schedule *schedule = pc_schedule_new(&call, NULL);
    if (root == PC_PROC_NULL)
        return pc_schedule_submit(schedule);
    const struct pc_data *block = is_root(schedule) ? receive : send;
    struct pc_blocks blocks = pc_blocks_like(block);
    /* Whatever size the root expects, a block that a board has left is a long one. */
    if (goes_in_levels(schedule, block))
        pc_add_gather_in_levels(schedule, send, is_root(schedule) ? receive : NULL, root);
    else if (call.board || goes_directly(block_count(comm, root), pc_data_size(block)))
        add_direct_gather(schedule, send, &blocks, root);
    else if (pc_comm_is_inter(comm))
        add_short_gather_across(schedule, send, receive, root);
    else
        add_short_gather(schedule, send, is_root(schedule) ? receive : NULL, root);
    return pc_schedule_submit(schedule);
}

int pc_gatherv(const struct pc_data *send, const struct pc_blocks *receive, int root,
               struct pc_comm *comm, struct pc_form form)
{
    struct pc_call call = pc_call_begin(PC_CALL_GATHERV, root, comm, form);
    int error = call.board ? pc_board_gatherv(&call, send, receive) : PC_BY_SCHEDULE;
    if (error != PC_BY_SCHEDULE)
        return error;
    struct pc_schedule *schedule = pc_schedule_new(&call, NULL);
    if (root != PC_PROC_NULL)
        add_direct_gather(schedule, send, receive, root);
    return pc_schedule_submit(schedule);
}

static void add_short_scatter(struct pc_schedule *schedule, const struct pc_data *send,
                              const struct pc_data *receive, int root)
{
    if (root == PC_ROOT) {
        int64_t count = send->count * schedule->call.comm->target->size;
        pc_add_send_across(schedule, 0, pc_items(send, 0, count));
        return;
    }
    bool across = pc_comm_is_inter(schedule->call.comm);
    struct pc_place place;
    pc_tree_place(schedule->size, schedule->rank, across ? 0 : root, &place);
    struct pc_blocks blocks =
        is_root(schedule) ? pc_blocks_like(send) : add_relay(schedule, &place, receive);
    if (across && schedule->rank == 0)
        pc_add_receive_across(schedule, root, span_of(&blocks, place.span));
    pc_add_tree_scatter(schedule, &place, &blocks);
    if (receive)
        pc_add_copy(schedule, *receive, pc_block(&blocks, schedule->rank));
}

static void add_direct_scatter(struct pc_schedule *schedule, const struct pc_blocks *send,
                               const struct pc_data *receive, int root)
{
    if (!is_root(schedule)) {
        pc_add_receive_across(schedule, root, *receive);
        return;
    }
    for (int rank = 0; rank < schedule->call.comm->target->size; rank++)
        if (rank != root)
            pc_add_send_across(schedule, rank, pc_block(send, rank));
    if (receive && root != PC_ROOT)
        pc_add_copy(schedule, *receive, pc_block(send, root));
}

int pc_scatter(const struct pc_data *send, const struct pc_data *receive, int root,
               struct pc_comm *comm, struct pc_form form)
{
    struct pc_call call = pc_call_begin(PC_CALL_SCATTER, root, comm, form);
    int error = call.board ? pc_board_scatter(&call, send, receive) : PC_BY_SCHEDULE;
    if (error != PC_BY_SCHEDULE)
        return error;
    struct pc_schedule *schedule = pc_schedule_new(&call, NULL);
    if (root == PC_PROC_NULL)
        return pc_schedule_submit(schedule);
    const struct pc_data *block = is_root(schedule) ? send : receive;
    struct pc_blocks blocks = pc_blocks_like(block);
    /* With a board, even a rank that expects another size takes the root's algorithm. */
    int64_t bytes = call.board ? pc_board_size_from(call.board, root) : pc_data_size(block);
    if (goes_in_levels(schedule, block))
        pc_add_scatter_in_levels(schedule, is_root(schedule) ? send : NULL, receive, root);
    else if (goes_directly(block_count(comm, root), bytes))
        add_direct_scatter(schedule, &blocks, receive, root);
    else
        add_short_scatter(schedule, send, receive, root);
    return pc_schedule_submit(schedule);
}

int pc_scatterv(const struct pc_blocks *send, const struct pc_data *receive, int root,
                struct pc_comm *comm, struct pc_form form)
{
    struct pc_call call = pc_call_begin(PC_CALL_SCATTERV, root, comm, form);
    int error = call.board ? pc_board_scatterv(&call, send, receive) : PC_BY_SCHEDULE;
    if (error != PC_BY_SCHEDULE)
        return error;
    struct pc_schedule *schedule = pc_schedule_new(&call, NULL);
    if (root != PC_PROC_NULL)
        add_direct_scatter(schedule, send, receive, root);
    return pc_schedule_submit(schedule);
}
