/* The board's collectives whose blocks are listed, and so differ in size.
 *
 * They take one round. A slot gives the length of its rank's payload, which is there only if it
 * fits a tray. So whether data goes by schedule is known from the senders' slots.
 */
#include "collective/board.h"
#include "collective/board_calls.h"

/* With more ranks, a sparse all-to-all would spend its time on the slots of empty blocks. */
enum { MOST_RANKS_FOR_ALLTOALL = 32 };

bool pc_board_holds(const struct pc_board *board, int rank, struct pc_data *block)
{
    int64_t length = pc_board_size_from(board, rank);
    *block = pc_bytes(pc_board_payload(board, rank, length), length);
    return length <= PC_TRAY_BYTES;
}

static int hear_payloads(const struct pc_call *call, int first, int end)
{
    int error = pc_board_hear(call, PC_ANY_BYTES, first, end);
    for (int rank = first; rank < end && !error; rank++)
        if (pc_board_size_from(call->board, rank) > PC_TRAY_BYTES)
            return PC_BY_SCHEDULE;
    return error;
}

static void post_block(const struct pc_call *call, const struct pc_data *block)
{
    int64_t bytes = pc_data_size(block);
    pc_board_post_part(call, block, 0, bytes <= PC_TRAY_BYTES ? bytes : 0);
}

static int take_blocks(const struct pc_call *call, const struct pc_data *send,
                       const struct pc_blocks *receive)
{
    const struct pc_board *board = call->board;
    int error = 0;
    for (int rank = 0; rank < board->size && !error; rank++) {
        struct pc_data block;
        if (rank == board->rank && send)
            error = pc_board_take(call, rank, pc_block(receive, rank), *send);
        else if (rank != board->rank && pc_board_holds(board, rank, &block))
            error = pc_board_take(call, rank, pc_block(receive, rank), block);
    }
    return error;
}

int pc_board_gatherv(const struct pc_call *call, const struct pc_data *send,
                     const struct pc_blocks *receive)
{
    struct pc_board *board = call->board;
    if (call->root != board->rank) {
        post_block(call, send);
        return pc_data_size(send) <= PC_TRAY_BYTES ? 0 : PC_BY_SCHEDULE;
    }
    pc_board_post_size(call, 0);
    int error = hear_payloads(call, 0, board->size);
    return error ? error : take_blocks(call, send, receive);
}

int pc_board_allgatherv(const struct pc_call *call, const struct pc_data *send,
                        const struct pc_blocks *receive)
{
    struct pc_board *board = call->board;
    struct pc_data own = send ? *send : pc_block(receive, board->rank);
    post_block(call, &own);
    int error = hear_payloads(call, 0, board->size);
    return error ? error : take_blocks(call, send, receive);
}

/* A parcel has an entry for each rank, and then the blocks, but for the sender's own. */
struct entry {
    uint16_t start, bytes;
};
_Static_assert(PC_TRAY_BYTES <= UINT16_MAX + 1, "an entry describes any block in a tray");

static void post_parcel(const struct pc_call *call, const struct pc_blocks *send)
{
    struct pc_board *board = call->board;
    int size = board->size;
    struct pc_data blocks[PC_BOARD_MOST_RANKS];
    int64_t start = size * (int64_t)sizeof(struct entry), length = start;
    for (int rank = 0; rank < size; rank++) {
        blocks[rank] = rank == board->rank ? pc_bytes(NULL, 0) : pc_block(send, rank);
        length += pc_min(pc_data_size(&blocks[rank]), PC_TRAY_BYTES);
    }
    char *parcel = pc_board_next_round(board, length <= PC_TRAY_BYTES ? length : 0);
    for (int rank = 0; rank < size && length <= PC_TRAY_BYTES; rank++) {
        int64_t bytes = pc_data_size(&blocks[rank]);
        if (bytes)
            pc_board_write(board, &blocks[rank], 0, parcel + start, bytes);
        ((struct entry *)parcel)[rank] = (struct entry){(uint16_t)start, (uint16_t)bytes};
        start += bytes;
    }
    pc_board_post(call, length);
}

static struct pc_data block_from(const struct pc_board *board, int sender,
                                 const struct pc_blocks *send)
{
    if (sender == board->rank)
        return pc_block(send, sender);
    const char *parcel = pc_board_payload(board, sender, pc_board_size_from(board, sender));
    struct entry entry = ((const struct entry *)parcel)[board->rank];
    return pc_bytes(parcel + entry.start, entry.bytes);
}

int pc_board_scatterv(const struct pc_call *call, const struct pc_blocks *send,
                      const struct pc_data *receive)
{
    struct pc_board *board = call->board;
    int root = call->root;
    if (root == board->rank)
        post_parcel(call, send);
    else
        pc_board_post_size(call, 0);
    int error = hear_payloads(call, root, root + 1);
    return error || !receive ? error
                             : pc_board_take(call, root, *receive, block_from(board, root, send));
}

int pc_board_alltoallv(const struct pc_call *call, const struct pc_blocks *send,
                       const struct pc_blocks *receive)
{
    struct pc_board *board = call->board;
    if (board->size > MOST_RANKS_FOR_ALLTOALL)
        return pc_board_decline(call, 0, 0, 0);
    post_parcel(call, send);
    int error = hear_payloads(call, 0, board->size);
    for (int rank = 0; rank < board->size && !error; rank++)
        error = pc_board_take(call, rank, pc_block(receive, rank), block_from(board, rank, send));
    return error;
}
