/* The board's reductions. Shares are combined straight out of the board, in the tree's order. */
#include "base/error.h"
#include "collective/blocks.h"
#include "collective/board.h"
#include "collective/board_calls.h"
#include "collective/scratch.h"
#include "collective/tree.h"

/* Up to so many bytes, each rank sums all the shares by itself; or the root does. */
enum {
    MOST_FOR_ONE_ROUND = 16 << 10,
    MOST_FROM_ALL_FOR_ONE_ROUND = 64 << 10,
    MOST_FROM_ALL_FOR_SCAN = 128 << 10,
    MOST_FROM_ALL_FOR_ONE_ROOT = 256 << 10,
};

/* With so few, one rank sums a long call as fast as the others can post it. */
enum { MOST_RANKS_FOR_ONE_ROOT = 4 };

enum { MOST_LEVELS = 8 };
_Static_assert(PC_BOARD_MOST_RANKS <= 1 << MOST_LEVELS,
               "the tree has a level for each bit of a rank");

struct sum {
    const struct pc_board *board;
    struct pc_op *op;
    bool on_board;             /* whether the operation can read packed shares where they are */
    void *spaces[MOST_LEVELS]; /* for a partial sum on each level; apart, as items may interleave */
    struct pc_scratch *scratch;
    bool as_prefix; /* grouped like a scan's rounds, and not like the tree */

    /* For each piece: where the shares are in the payloads, and this rank's in its input. */
    int64_t payload_length, at;
    const void *own;
    bool own_is_posted;
};

/* For sums of at most `count` items; give the scratch back after it. A user's function never sees
 * shared memory. */
static int prepare(struct sum *sum, const struct pc_board *board, struct pc_op *op,
                   struct pc_type *type, int64_t count)
{
    sum->board = board;
    sum->op = op;
    sum->on_board = !op->function && type->contiguous && !type->true_lb;
    if (sum->on_board && board->size == 2)
        return 0;
    int levels = 32 - __builtin_clz((unsigned)board->size - 1);
    for (int level = 0; level < levels; level++) {
        struct pc_data space = {NULL, count, type};
        if (!pc_scratch_take(&sum->scratch, &space))
            return pc_scratch_ran_out();
        sum->spaces[level] = space.base;
    }
    return 0;
}

/* Returns where a rank's share is, which may be `space`. Even in place, this rank's share is used
 * before the result overwrites it, because it is never alone on the left of a larger node. */
static inline const void *share_of(const struct sum *sum, int rank, const struct pc_data *space)
{
    bool is_own = rank == sum->board->rank && !sum->own_is_posted;
    const void *share =
        is_own ? sum->own : pc_board_payload(sum->board, rank, sum->payload_length) + sum->at;
    if (sum->on_board)
        return share;
    if (is_own)
        pc_data_copy(space, &(struct pc_data){(void *)share, space->count, space->type},
                     pc_data_size(space));
    else
        pc_data_unpack(space, 0, share, pc_data_size(space));
    return space->base;
}

/* Sums a node of at least two ranks into `out`, using the spaces from `level` on. */
static void sum_node(const struct sum *sum, int first, int end, const struct pc_data *out,
                     int level)
{
    int middle = sum->as_prefix ? end - pc_tree_over(end - first - 1).leaves
                                : pc_tree_middle(pc_tree_over(sum->board->size), first, end);
    struct pc_data space = {sum->spaces[level], out->count, out->type};
    const void *left = space.base, *right = out->base;
    if (middle - first == 1)
        left = share_of(sum, first, &space);
    else
        sum_node(sum, first, middle, &space, level + 1);
    if (end - middle == 1)
        right = share_of(sum, middle, out);
    else
        sum_node(sum, middle, end, out, level + 1);
    pc_op_apply(sum->op, left, right, out->base, out->count, out->type);
}

/* Sums the ranks below `end`, at least two, in a call of one round. */
static inline int sum_once(struct sum *sum, const struct pc_board *board, struct pc_op *op, int end,
                           const struct pc_data *out)
{
    if (!pc_data_size(out))
        return 0;
    int error = prepare(sum, board, op, out->type, out->count);
    if (!error)
        sum_node(sum, 0, end, out, 0);
    pc_scratch_give_back(sum->scratch);
    return error;
}

/* Sums the whole of what the ranks post in this round. */
static inline int sum_all(const struct pc_call *call, const struct pc_data *input,
                          const struct pc_data *receive, struct pc_op *op)
{
    struct sum sum = {.payload_length = pc_data_size(input), .own = input->base};
    int error = pc_board_hear(call, sum.payload_length, 0, call->board->size);
    return error ? error : sum_once(&sum, call->board, op, call->board->size, receive);
}

/* Posts the round that has been started, and waits for everybody's. Pieces are cut between items,
 * so those must be alike on all ranks: their size goes beside the mark. */
static int pool(const struct pc_call *call, const struct pc_data *input)
{
    struct pc_board *board = call->board;
    int64_t mine = input->type->size, theirs;
    memcpy(pc_board_payload(board, board->rank, sizeof mine), &mine, sizeof mine);
    pc_board_post(call, pc_data_size(input));
    int error = pc_board_hear(call, pc_data_size(input), 0, board->size);
    for (int rank = 0; rank < board->size && !error; rank++) {
        memcpy(&theirs, pc_board_payload(board, rank, sizeof theirs), sizeof theirs);
        if (theirs != mine)
            error = pc_fail(PC_ERR_TYPE,
                            "the datatype has %lld bytes on rank %d of the communicator, and %lld "
                            "on rank %d. All ranks must pass the same count and datatype.",
                            (long long)mine, board->rank, (long long)theirs, rank);
    }
    return error;
}

/* The round of a call with an item that is too long for a piece. */
static int pool_nothing(const struct pc_call *call, const struct pc_data *input)
{
    pc_board_next_round(call->board, 0);
    int error = pool(call, input);
    return error ? error : PC_BY_SCHEDULE;
}

/* The root sums one piece while the others post the next. */
static int long_reduce(const struct pc_call *call, const struct pc_data *input,
                       const struct pc_data *receive, struct pc_op *op)
{
    struct pc_board *board = call->board;
    bool is_root = call->root == board->rank;
    int64_t most = PC_TRAY_BYTES / 2 / input->type->size;
    if (!most)
        return pool_nothing(call, input);
    struct sum sum = {.payload_length = PC_TRAY_BYTES};
    int error = is_root ? prepare(&sum, board, op, input->type, most) : 0;
    for (int64_t first = 0; first < input->count && !error; first += most) {
        struct pc_data piece = pc_items_up_to(input, first, most);
        char *tray = pc_board_next_round(board, PC_TRAY_BYTES);
        pc_board_write(board, &piece, 0, tray, is_root ? 0 : pc_data_size(&piece));
        error = pool(call, input);
        if (!error && is_root) {
            struct pc_data out = pc_items(receive, first, piece.count);
            sum.own = piece.base;
            sum_node(&sum, 0, board->size, &out, 0);
        }
    }
    pc_scratch_give_back(sum.scratch);
    return error;
}

int pc_board_reduce(const struct pc_call *call, const struct pc_data *input,
                    const struct pc_data *receive, struct pc_op *op)
{
    struct pc_board *board = call->board;
    bool is_root = call->root == board->rank;
    int64_t bytes = pc_data_size(input);
    if (bytes > PC_TRAY_BYTES && board->size <= MOST_RANKS_FOR_ONE_ROOT)
        return long_reduce(call, input, receive, op);
    /* From this size on each rank's schedule waits for all others, so it loses nothing by hearing
     * them. Below it, a sender runs ahead. */
    bool hears_all = is_root || bytes >= PC_TRAY_BYTES;
    if (bytes > PC_TRAY_BYTES || bytes * board->size > MOST_FROM_ALL_FOR_ONE_ROOT)
        return pc_board_decline(call, bytes, 0, hears_all ? board->size : 0);
    pc_board_post_part(call, input, 0, is_root ? 0 : bytes);
    return is_root ? sum_all(call, input, receive, op) : 0;
}

/* A long allreduce goes a piece at a time, and each rank sums one part of each piece. A tray has a
 * cell for each rank, with that rank's part of the writer's input. The writer's own cell has its
 * sum of the piece before, so that one round serves two pieces. */
struct piece {
    struct pc_blocks input, result;
};

static struct piece piece_at(const struct pc_data *input, const struct pc_data *receive,
                             int64_t first, int64_t most, int parts)
{
    struct pc_data from = pc_items_up_to(input, first, most);
    struct pc_data to = pc_items(receive, first, from.count);
    return (struct piece){pc_blocks_dividing(&from, parts), pc_blocks_dividing(&to, parts)};
}

static void fill_cells(struct pc_board *board, int64_t cell, const struct piece *piece,
                       const struct piece *before)
{
    char *tray = pc_board_next_round(board, PC_TRAY_BYTES);
    for (int rank = 0; rank < board->size; rank++) {
        struct pc_data part = pc_block(rank == board->rank ? &before->result : &piece->input, rank);
        pc_board_write(board, &part, 0, tray + rank * cell, pc_data_size(&part));
    }
}

static void empty_cells(struct sum *sum, int64_t cell, const struct piece *piece,
                        const struct piece *before)
{
    const struct pc_board *board = sum->board;
    struct pc_data part = pc_block(&piece->result, board->rank);
    sum->at = board->rank * cell;
    sum->own = pc_block(&piece->input, board->rank).base;
    if (part.count)
        sum_node(sum, 0, board->size, &part, 0);
    for (int rank = 0; rank < board->size; rank++) {
        part = pc_block(&before->result, rank);
        if (rank != board->rank)
            pc_stream_write(&part, 0, pc_board_payload(board, rank, PC_TRAY_BYTES) + rank * cell,
                            pc_data_size(&part));
    }
}

static int long_allreduce(const struct pc_call *call, const struct pc_data *input,
                          const struct pc_data *receive, struct pc_op *op)
{
    struct pc_board *board = call->board;
    int64_t item = input->type->size, size = board->size;
    int64_t room = PC_TRAY_BYTES / size / PC_CACHE_LINE * PC_CACHE_LINE;
    int64_t each = pc_min(room / item, (input->count + size - 1) / size), most = each * size;
    if (!each)
        return pool_nothing(call, input);
    struct sum sum = {.payload_length = PC_TRAY_BYTES};
    int error = prepare(&sum, board, op, input->type, each);
    int64_t cell = pc_round_up(each * item, PC_CACHE_LINE);
    struct piece before = piece_at(input, receive, 0, 0, board->size);
    for (int64_t first = 0; first < input->count + most && !error; first += most) {
        struct piece piece = piece_at(input, receive, first, most, board->size);
        fill_cells(board, cell, &piece, &before);
        error = pool(call, input);
        if (!error)
            empty_cells(&sum, cell, &piece, &before);
        before = piece;
    }
    pc_scratch_give_back(sum.scratch);
    return error;
}

int pc_board_allreduce(const struct pc_call *call, const struct pc_data *input,
                       const struct pc_data *receive, struct pc_op *op)
{
    struct pc_board *board = call->board;
    int64_t bytes = pc_data_size(input);
    if (bytes > MOST_FOR_ONE_ROUND || bytes * board->size > MOST_FROM_ALL_FOR_ONE_ROUND)
        return long_allreduce(call, input, receive, op);
    pc_board_post_part(call, input, 0, bytes);
    return sum_all(call, input, receive, op);
}

int pc_board_scan(const struct pc_call *call, const struct pc_data *input,
                  const struct pc_data *receive, struct pc_op *op, int end)
{
    struct pc_board *board = call->board;
    int64_t bytes = pc_data_size(input);
    if (bytes > PC_TRAY_BYTES || bytes * board->size > MOST_FROM_ALL_FOR_SCAN)
        return pc_board_decline(call, bytes, 0, board->size);
    pc_board_post_part(call, input, 0, board->rank + 1 < board->size ? bytes : 0);
    int error = pc_board_hear(call, bytes, 0, board->rank);
    if (error || !bytes || !end)
        return error;
    if (end == 1 && board->rank)
        pc_stream_write(receive, 0, pc_board_payload(board, 0, bytes), bytes);
    else if (end == 1 && input != receive)
        pc_data_copy(receive, input, bytes);
    if (end == 1)
        return 0;
    struct sum sum = {.as_prefix = true, .payload_length = bytes, .own = input->base};
    return sum_once(&sum, board, op, end, receive);
}

/* Returns all blocks as one, and finds this rank's first item. The lists have no displacements. */
static struct pc_data whole_input(const struct pc_board *board, const struct pc_blocks *input,
                                  int64_t *first, uint64_t *fingerprint)
{
    struct pc_data all = {input->base, 0, input->type};
    for (int rank = 0; rank < board->size; rank++) {
        if (rank == board->rank)
            *first = all.count;
        all.count += input->counts.items ? pc_number(input->counts, rank) : input->count;
        *fingerprint = (*fingerprint + (uint64_t)pc_data_size(&all)) * 0x9e3779b97f4a7c15U;
    }
    return all;
}

static int compare_fingerprints(const struct pc_board *board, int64_t at, uint64_t mine)
{
    for (int rank = 0; rank < board->size; rank++)
        if (memcmp(pc_board_payload(board, rank, at + (int64_t)sizeof mine) + at, &mine,
                   sizeof mine) != 0)
            return pc_fail(PC_ERR_COUNT,
                           "ranks %d and %d of the communicator pass different recvcounts.",
                           board->rank, rank);
    return 0;
}

/* A payload has the blocks, and then a fingerprint of their sizes. A rank leaves out its own,
 * unless the result could overwrite that. */
int pc_board_reduce_scatter(const struct pc_call *call, const struct pc_blocks *input,
                            const struct pc_data *receive, struct pc_op *op)
{
    struct pc_board *board = call->board;
    uint64_t fingerprint = 0;
    int64_t first = 0;
    struct pc_data all = whole_input(board, input, &first, &fingerprint);
    int64_t bytes = pc_data_size(&all), start = first * all.type->size;
    if (bytes > PC_TRAY_BYTES - (int64_t)sizeof fingerprint)
        return pc_board_decline(call, bytes, 0, board->size);
    struct sum sum = {.payload_length = bytes + (int64_t)sizeof fingerprint,
                      .at = start,
                      .own = pc_items(&all, first, 0).base,
                      .own_is_posted = all.base == receive->base};
    int64_t rest = start + (sum.own_is_posted ? 0 : pc_data_size(receive));
    char *payload = pc_board_next_round(board, sum.payload_length);
    memcpy(payload + bytes, &fingerprint, sizeof fingerprint);
    pc_board_write(board, &all, 0, payload, start);
    pc_board_write(board, &all, rest, payload + rest, bytes - rest);
    pc_board_post(call, bytes);
    int error = pc_board_hear(call, bytes, 0, board->size);
    if (!error)
        error = compare_fingerprints(board, bytes, fingerprint);
    return error ? error : sum_once(&sum, board, op, board->size, receive);
}
