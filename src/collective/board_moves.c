/* The board's collectives that only move data. What exceeds a tray takes several rounds. */
#include "collective/blocks.h"
#include "collective/board.h"
#include "collective/board_calls.h"

/* A board copies each byte twice. Past one tray, a message's single copy wins, unless the copy
 * onto the board has several readers. */
static bool suits_one_reader(int64_t bytes)
{
    return bytes <= PC_TRAY_BYTES;
}

/* Between two ranks a message wins sooner, because the board would leave each idle in turn. */
static bool suits_bcast(const struct pc_board *board, int64_t bytes)
{
    return board->size > 2 || bytes <= PC_TRAY_BYTES / 4;
}

static bool suits_scatter(const struct pc_board *board, int64_t bytes)
{
    return suits_one_reader(bytes) && bytes * board->size <= PC_TRAY_BYTES;
}

/* The ranks first to end - 1 may have gone on to the schedule unawares, and would wait there for
 * ever. So this rank joins them even if its size differs, which the schedule then reports. */
static int join_schedule(const struct pc_call *call, int first, int end)
{
    int error = pc_board_hear(call, PC_ANY_BYTES, first, end);
    return error ? error : PC_BY_SCHEDULE;
}

int pc_board_decline(const struct pc_call *call, int64_t bytes, int first, int end)
{
    pc_board_post_size(call, bytes);
    int error = pc_board_hear(call, bytes, first, end);
    return error ? error : PC_BY_SCHEDULE;
}

int pc_board_barrier(const struct pc_call *call)
{
    pc_board_post_size(call, 0);
    return pc_board_hear(call, 0, 0, call->board->size);
}

static int post_bcast(const struct pc_call *call, const struct pc_data *data)
{
    int64_t bytes = pc_data_size(data), done = 0;
    if (!suits_bcast(call->board, bytes))
        return pc_board_decline(call, bytes, 0, 0);
    do {
        int64_t length = pc_min(bytes - done, PC_TRAY_BYTES);
        pc_board_post_part(call, data, done, length);
        done += length;
    } while (done < bytes);
    return 0;
}

/* A rank that expects another size still follows the root's rounds, or its schedule. */
static int follow_bcast(const struct pc_call *call, const struct pc_data *data)
{
    struct pc_board *board = call->board;
    int64_t room = pc_data_size(data), bytes, done = 0;
    int error;
    do {
        pc_board_post_size(call, room);
        error = pc_board_hear(call, room, call->root, call->root + 1);
        const struct pc_slot *slot = pc_board_slot(board, board->round, call->root);
        if (pc_unlikely(slot->stamp != call->stamp))
            return error;
        bytes = slot->bytes;
        if (!suits_bcast(board, bytes))
            return join_schedule(call, call->root, call->root + 1);
        int64_t length = pc_min(bytes - done, PC_TRAY_BYTES);
        pc_stream_write(data, done, pc_board_payload(board, call->root, length), length);
        done += length;
    } while (done < bytes);
    return error;
}

int pc_board_bcast(const struct pc_call *call, const struct pc_data *data)
{
    return call->root == call->board->rank ? post_bcast(call, data) : follow_bcast(call, data);
}

static struct pc_data block_of(const struct pc_data *first, int rank)
{
    return pc_items(first, rank * first->count, first->count);
}

/* A rank's block for itself does not cross the board. */
static int copy_own(const struct pc_call *call, const struct pc_data *to,
                    const struct pc_data *from)
{
    return pc_board_take(call, call->board->rank, *to, *from);
}

/* Unpacks `length` bytes, from `at` in every other rank's payload, into that rank's block. */
static void collect(const struct pc_board *board, const struct pc_data *receive, int64_t done,
                    int64_t length, int64_t payload_length, int64_t at)
{
    for (int rank = 0; rank < board->size; rank++) {
        struct pc_data block = block_of(receive, rank);
        if (rank != board->rank)
            pc_stream_write(&block, done, pc_board_payload(board, rank, payload_length) + at,
                            length);
    }
}

/* Starts a round whose payload has a piece of each other rank's block. */
static void deal(struct pc_board *board, const struct pc_data *send, int64_t done, int64_t length)
{
    char *payload = pc_board_next_round(board, length * board->size);
    for (int rank = 0; rank < board->size; rank++) {
        struct pc_data block = block_of(send, rank);
        if (rank != board->rank)
            pc_board_write(board, &block, done, payload + rank * length, length);
    }
}

int pc_board_gather(const struct pc_call *call, const struct pc_data *send,
                    const struct pc_data *receive)
{
    struct pc_board *board = call->board;
    bool is_root = call->root == board->rank;
    int64_t bytes = pc_data_size(is_root ? receive : send);
    if (!is_root) {
        if (!suits_one_reader(bytes))
            return pc_board_decline(call, bytes, 0, 0);
        pc_board_post_part(call, send, 0, bytes);
        return 0;
    }
    pc_board_post_size(call, bytes);
    if (!suits_one_reader(bytes) || pc_board_hear(call, bytes, 0, board->size))
        return join_schedule(call, 0, board->size);
    collect(board, receive, 0, bytes, bytes, 0);
    struct pc_data own = block_of(receive, board->rank);
    return send ? copy_own(call, &own, send) : 0;
}

int pc_board_scatter(const struct pc_call *call, const struct pc_data *send,
                     const struct pc_data *receive)
{
    struct pc_board *board = call->board;
    int root = call->root;
    bool is_root = root == board->rank;
    int64_t bytes = pc_data_size(is_root ? send : receive);
    if (is_root) {
        if (!suits_scatter(board, bytes))
            return pc_board_decline(call, bytes, 0, 0);
        deal(board, send, 0, bytes);
        pc_board_post(call, bytes);
        struct pc_data own = block_of(send, root);
        return receive ? copy_own(call, receive, &own) : 0;
    }
    pc_board_post_size(call, bytes);
    int error = pc_board_hear(call, bytes, root, root + 1);
    if (!suits_scatter(board, pc_board_size_from(board, root)))
        return join_schedule(call, root, root + 1);
    if (error)
        return error;
    const char *payload = pc_board_payload(board, root, bytes * board->size);
    pc_stream_write(receive, 0, payload + board->rank * bytes, bytes);
    return 0;
}

/* A rank whose own two sizes differ tells the others, so that all stop after one round. */
static int refuse(const struct pc_call *call, const struct pc_data *send,
                  const struct pc_data *receive)
{
    struct pc_call spoiled = *call;
    spoiled.stamp |= PC_STAMP_SPOILED;
    pc_board_decline(&spoiled, pc_data_size(receive), 0, 0);
    return copy_own(call, receive, send);
}

int pc_board_allgather(const struct pc_call *call, const struct pc_data *send,
                       const struct pc_data *receive)
{
    struct pc_board *board = call->board;
    struct pc_data own = block_of(receive, board->rank);
    int64_t bytes = pc_data_size(receive), done = 0;
    if (pc_unlikely(send && pc_data_size(send) != bytes))
        return refuse(call, send, receive);
    if (!suits_one_reader(bytes) && board->size == 2)
        return pc_board_decline(call, bytes, 0, board->size);
    do {
        int64_t length = pc_min(bytes - done, PC_TRAY_BYTES);
        pc_board_post_part(call, send ? send : &own, done, length);
        if (send && !done)
            pc_data_copy(&own, send, bytes);
        int error = pc_board_hear(call, bytes, 0, board->size);
        if (error)
            return error;
        collect(board, receive, done, length, length, 0);
        done += length;
    } while (done < bytes);
    return 0;
}

int pc_board_alltoall(const struct pc_call *call, const struct pc_data *send,
                      const struct pc_data *receive)
{
    struct pc_board *board = call->board;
    int64_t bytes = pc_data_size(receive), done = 0;
    if (pc_unlikely(send && pc_data_size(send) != bytes))
        return refuse(call, send, receive);
    if (!suits_one_reader(bytes))
        return pc_board_decline(call, bytes, 0, board->size);
    do {
        int64_t length = bytes - done;
        if (length * board->size > PC_TRAY_BYTES)
            length = (int64_t)PC_TRAY_BYTES / board->size / PC_CACHE_LINE * PC_CACHE_LINE;
        deal(board, send ? send : receive, done, length);
        pc_board_post(call, bytes);
        if (send && !done) {
            struct pc_data to = block_of(receive, board->rank), from = block_of(send, board->rank);
            pc_data_copy(&to, &from, bytes);
        }
        int error = pc_board_hear(call, bytes, 0, board->size);
        if (error)
            return error;
        collect(board, receive, done, length, length * board->size, length * board->rank);
        done += length;
    } while (done < bytes);
    return 0;
}
