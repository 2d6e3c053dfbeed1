/* The board's reductions. Shares are combined straight out of the board, in the tree's order. */
#include "base/error.h"
#include "collective/blocks.h"
#include "collective/board.h"
#include "collective/board_calls.h"
#include "collective/scratch.h"
#include "collective/tree.h"

#include <string.h>

/* Up to so many bytes from all ranks together, each rank, or the root, sums them all by itself. */
enum { MOST_FOR_ONE_ROUND = 32 << 10, MOST_FOR_ONE_ROOT = 256 << 10 };

struct sum {
    const struct pc_board *board;
    struct pc_op *op;
    bool on_board;         /* whether the operation can read packed shares where they are */
    struct pc_data spaces; /* for one partial sum on each level of the tree */
    struct pc_scratch *scratch;

    /* For each piece: where the shares are in the payloads, and this rank's if it is elsewhere. */
    int64_t payload_length, at;
    const void *own;
};

/* Pieces have at most `count` items. A user's function never sees shared memory. */
static int prepare(struct sum *sum, const struct pc_board *board, struct pc_op *op,
                   struct pc_type *type, int64_t count)
{
    *sum = (struct sum){board, op, .on_board = !op->function && type->contiguous && !type->true_lb};
    if (sum->on_board && board->size == 2)
        return 0;
    int levels = 32 - __builtin_clz((unsigned)board->size - 1);
    sum->spaces = (struct pc_data){NULL, count * levels, type};
    if (!pc_scratch_take(&sum->scratch, &sum->spaces))
        return pc_fail(PC_ERR_NO_MEM, "there is no memory for this call's temporary buffers.");
    return 0;
}

/* Returns where a rank's share is, which may be `space`. */
static inline const void *share_of(const struct sum *sum, int rank, const struct pc_data *space)
{
    if (rank == sum->board->rank && sum->own)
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

int pc_board_reduce(const struct pc_call *call, const struct pc_data *input,
                    const struct pc_data *receive, struct pc_op *op)
{
    struct pc_board *board = call->board;
    bool is_root = call->root == board->rank, in_place = is_root && input->base == receive->base;
    int64_t bytes = pc_data_size(input);
    if (bytes > PC_TRAY_BYTES || bytes * board->size > MOST_FOR_ONE_ROOT)
        return pc_board_decline(call, bytes, 0, is_root ? board->size : 0);
    int64_t length = is_root && !in_place ? 0 : bytes;
    pc_data_pack(input, 0, pc_board_next_round(board, length), length);
    pc_board_post(call, bytes);
    if (!is_root)
        return 0;
    struct sum sum;
    int error = pc_board_hear(call, bytes, 0, board->size);
    if (error || !bytes || (error = prepare(&sum, board, op, input->type, input->count)))
        return error;
    sum.payload_length = bytes;
    sum.own = in_place ? NULL : input->base;
    sum_node(&sum, 0, board->size, receive, 0);
    pc_scratch_give_back(sum.scratch);
    return 0;
}

/* Posts a piece of the input, and waits for everybody's. */
static int pool(const struct pc_call *call, struct sum *sum, const struct pc_data *piece,
                int64_t bytes)
{
    sum->payload_length = pc_data_size(piece);
    pc_data_pack(piece, 0, pc_board_next_round(call->board, sum->payload_length),
                 sum->payload_length);
    pc_board_post(call, bytes);
    return pc_board_hear(call, bytes, 0, call->board->size);
}

/* The same for a reduction that is cut up between items, which must then be alike on all ranks.
 * Their size goes in the slot, which is free because the piece is in a tray. */
static int pool_items(const struct pc_call *call, struct sum *sum, const struct pc_data *piece,
                      int64_t bytes)
{
    struct pc_board *board = call->board;
    int64_t item = piece->type->size, theirs;
    sum->payload_length = PC_TRAY_BYTES;
    pc_data_pack(piece, 0, pc_board_next_round(board, PC_TRAY_BYTES), pc_data_size(piece));
    memcpy(pc_board_payload(board, board->rank, sizeof item), &item, sizeof item);
    pc_board_post(call, bytes);
    int error = pc_board_hear(call, bytes, 0, board->size);
    for (int rank = 0; rank < board->size && !error; rank++) {
        memcpy(&theirs, pc_board_payload(board, rank, sizeof theirs), sizeof theirs);
        if (theirs != item)
            error = pc_fail(PC_ERR_TYPE,
                            "the datatype has %lld bytes on rank %d of the communicator, and %lld "
                            "on rank %d. All ranks must pass the same count and datatype.",
                            (long long)item, board->rank, (long long)theirs, rank);
    }
    return error;
}

/* Each rank sums a part of the pooled piece, and a second round passes the parts around. */
static int sum_in_parts(const struct pc_call *call, struct sum *sum, const struct pc_data *out,
                        int64_t bytes)
{
    struct pc_board *board = call->board;
    struct pc_blocks parts = pc_blocks_dividing(out, board->size);
    struct pc_data part = pc_block(&parts, board->rank);
    sum->at = (board->rank * parts.count + pc_min(board->rank, parts.longer)) * out->type->size;
    if (part.count)
        sum_node(sum, 0, board->size, &part, 0);
    pc_data_pack(&part, 0, pc_board_next_round(board, PC_TRAY_BYTES), pc_data_size(&part));
    pc_board_post(call, bytes);
    int error = pc_board_hear(call, bytes, 0, board->size);
    for (int rank = 0; rank < board->size && !error; rank++) {
        part = pc_block(&parts, rank);
        if (rank != board->rank)
            pc_data_unpack(&part, 0, pc_board_payload(board, rank, PC_TRAY_BYTES),
                           pc_data_size(&part));
    }
    return error;
}

static int allreduce_in_pieces(const struct pc_call *call, const struct pc_data *input,
                               const struct pc_data *receive, struct pc_op *op)
{
    struct pc_board *board = call->board;
    int64_t bytes = pc_data_size(input), most = PC_TRAY_BYTES / input->type->size;
    if (!most) {
        /* One item exceeds a tray. The empty round still compares the ranks' items. */
        struct pc_data none = pc_items(input, 0, 0);
        int error = pool_items(call, &(struct sum){0}, &none, bytes);
        return error ? error : PC_BY_SCHEDULE;
    }
    bool in_parts = board->size > 2;
    struct sum sum;
    int error = prepare(&sum, board, op, input->type, in_parts ? most / board->size + 1 : most);
    for (int64_t done = 0; done < input->count && !error; done += most) {
        struct pc_data piece = pc_items(input, done, pc_min(input->count - done, most));
        struct pc_data out = pc_items(receive, done, piece.count);
        error = pool_items(call, &sum, &piece, bytes);
        if (!error && in_parts)
            error = sum_in_parts(call, &sum, &out, bytes);
        else if (!error)
            sum_node(&sum, 0, board->size, &out, 0);
    }
    pc_scratch_give_back(sum.scratch);
    return error;
}

int pc_board_allreduce(const struct pc_call *call, const struct pc_data *input,
                       const struct pc_data *receive, struct pc_op *op)
{
    struct pc_board *board = call->board;
    int64_t bytes = pc_data_size(input);
    if (bytes > PC_TRAY_BYTES || bytes * board->size > MOST_FOR_ONE_ROUND)
        return allreduce_in_pieces(call, input, receive, op);
    struct sum sum;
    int error = prepare(&sum, board, op, input->type, input->count);
    if (!error)
        error = pool(call, &sum, input, bytes);
    sum.own = input->base == receive->base ? NULL : input->base;
    if (!error && bytes)
        sum_node(&sum, 0, board->size, receive, 0);
    pc_scratch_give_back(sum.scratch);
    return error;
}
