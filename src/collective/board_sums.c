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
    MOST_FROM_ALL_FOR_ONE_ROOT = 256 << 10,
};

struct sum {
    const struct pc_board *board;
    struct pc_op *op;
    bool on_board;         /* whether the operation can read packed shares where they are */
    struct pc_data spaces; /* for one partial sum on each level of the tree */
    struct pc_scratch *scratch;

    /* For each piece: where the shares are in the payloads, and this rank's in its input. */
    int64_t payload_length, at;
    const void *own;
};

/* A user's function never sees shared memory. */
static bool works_on_board(const struct pc_op *op, const struct pc_type *type)
{
    return !op->function && type->contiguous && !type->true_lb;
}

/* For sums of at most `count` items. */
static int prepare(struct sum *sum, const struct pc_board *board, struct pc_op *op,
                   struct pc_type *type, int64_t count)
{
    *sum = (struct sum){board, op, .on_board = works_on_board(op, type)};
    if (sum->on_board && board->size == 2)
        return 0;
    int levels = 32 - __builtin_clz((unsigned)board->size - 1);
    sum->spaces = (struct pc_data){NULL, count * levels, type};
    if (!pc_scratch_take(&sum->scratch, &sum->spaces))
        return pc_fail(PC_ERR_NO_MEM, "there is no memory for this call's temporary buffers.");
    return 0;
}

/* Returns where a rank's share is, which may be `space`. Even in place, a share that is read where
 * it lies is used before the result overwrites it: no single rank is left of a larger node. */
static inline const void *share_of(const struct sum *sum, int rank, const struct pc_data *space)
{
    if (rank == sum->board->rank && sum->on_board)
        return sum->own;
    const char *packed = pc_board_payload(sum->board, rank, sum->payload_length) + sum->at;
    if (sum->on_board)
        return packed;
    pc_data_unpack(space, 0, packed, pc_data_size(space));
    return space->base;
}

/* Sums a node of at least two ranks into `out`, using the spaces from `level` on. */
static void sum_node(const struct sum *sum, int first, int end, const struct pc_data *out,
                     int level)
{
    int middle = pc_tree_middle(pc_tree_over(sum->board->size), first, end);
    struct pc_data space = {pc_offset(sum->spaces.base, level * out->count * out->type->extent),
                            out->count, out->type};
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

/* Sums the whole of what the ranks post in this round. */
static inline int sum_all(const struct pc_call *call, const struct pc_data *input,
                          const struct pc_data *receive, struct pc_op *op)
{
    struct sum sum;
    int64_t bytes = pc_data_size(input);
    int error = pc_board_hear(call, bytes, 0, call->board->size);
    if (!error && bytes)
        error = prepare(&sum, call->board, op, input->type, input->count);
    if (error || !bytes)
        return error;
    sum.payload_length = bytes;
    sum.own = input->base;
    sum_node(&sum, 0, call->board->size, receive, 0);
    pc_scratch_give_back(sum.scratch);
    return 0;
}

int pc_board_reduce(const struct pc_call *call, const struct pc_data *input,
                    const struct pc_data *receive, struct pc_op *op)
{
    struct pc_board *board = call->board;
    bool is_root = call->root == board->rank;
    int64_t bytes = pc_data_size(input);
    if (bytes > PC_TRAY_BYTES || bytes * board->size > MOST_FROM_ALL_FOR_ONE_ROOT)
        return pc_board_decline(call, bytes, 0, is_root ? board->size : 0);
    int64_t length = is_root && works_on_board(op, input->type) ? 0 : bytes;
    pc_board_write(board, input, 0, pc_board_next_round(board, length), length);
    pc_board_post(call, bytes);
    return is_root ? sum_all(call, input, receive, op) : 0;
}

/* Posts the piece that is in the tray, and waits for everybody's. Pieces are cut between items, so
 * those must be alike on all ranks: their size goes beside the mark. */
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

/* Starts a round with a piece in the tray, less the part that only this rank would read. */
static void lay_out(struct pc_board *board, struct sum *sum, const struct pc_data *piece)
{
    char *tray = pc_board_next_round(board, PC_TRAY_BYTES);
    struct pc_blocks parts = pc_blocks_dividing(piece, board->size);
    struct pc_data own = pc_block(&parts, board->rank);
    sum->payload_length = PC_TRAY_BYTES;
    sum->at = (board->rank * parts.count + pc_min(board->rank, parts.longer)) * piece->type->size;
    sum->own = own.base;
    int64_t resume = sum->at + (sum->on_board ? pc_data_size(&own) : 0);
    pc_board_write(board, piece, 0, tray, sum->at);
    pc_board_write(board, piece, resume, tray + resume, pc_data_size(piece) - resume);
}

/* Each rank sums its part of the pooled piece, and a second round passes the parts around. */
static int sum_in_parts(const struct pc_call *call, const struct sum *sum,
                        const struct pc_data *out, int64_t bytes)
{
    struct pc_board *board = call->board;
    struct pc_blocks parts = pc_blocks_dividing(out, board->size);
    struct pc_data part = pc_block(&parts, board->rank);
    if (part.count)
        sum_node(sum, 0, board->size, &part, 0);
    pc_board_write(board, &part, 0, pc_board_next_round(board, PC_TRAY_BYTES), pc_data_size(&part));
    pc_board_post(call, bytes);
    int error = pc_board_hear(call, bytes, 0, board->size);
    for (int rank = 0; rank < board->size && !error; rank++) {
        part = pc_block(&parts, rank);
        if (rank != board->rank)
            pc_stream_write(&part, 0, pc_board_payload(board, rank, PC_TRAY_BYTES),
                            pc_data_size(&part));
    }
    return error;
}

static int long_allreduce(const struct pc_call *call, const struct pc_data *input,
                          const struct pc_data *receive, struct pc_op *op)
{
    struct pc_board *board = call->board;
    int64_t most = pc_min(PC_TRAY_BYTES / input->type->size, input->count);
    if (!most) {
        /* One item exceeds a tray. */
        pc_board_next_round(board, 0);
        int error = pool(call, input);
        return error ? error : PC_BY_SCHEDULE;
    }
    struct sum sum;
    int error = prepare(&sum, board, op, input->type, most / board->size + 1);
    for (int64_t done = 0; done < input->count && !error; done += most) {
        struct pc_data piece = pc_items(input, done, pc_min(input->count - done, most));
        struct pc_data out = pc_items(receive, done, piece.count);
        lay_out(board, &sum, &piece);
        error = pool(call, input);
        if (!error)
            error = sum_in_parts(call, &sum, &out, pc_data_size(input));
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
    pc_board_write(board, input, 0, pc_board_next_round(board, bytes), bytes);
    pc_board_post(call, bytes);
    return sum_all(call, input, receive, op);
}
