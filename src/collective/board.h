/* A communicator's board: shared memory through which its blocking collectives run on one host.
 *
 * Work goes in rounds. In each, every rank posts one slot, which only it writes, and reads those
 * of the others that it needs. A rank that has posted for a round has done with all earlier ones,
 * and that is what frees their slots. A short payload lies beside the slot's mark, and a longer
 * one in one of the rank's trays. Every blocking collective but the neighbourhood ones takes at
 * least one round, even if its data goes by schedule, so ranks that disagree find out.
 *
 * No rank is PC_BOARD_SLOTS rounds ahead of another, so a mark needs only a round's low bits. What
 * a rank has heard stays as it is until that rank posts again. Each post rings every other rank's
 * bell. One thread of a rank uses a board at a time, as it does for all collectives.
 */
#pragma once

#include "collective/call.h"
#include "job/job.h"
#include "message/fragment.h"
#include "message/stream.h"

enum {
    PC_BOARD_MOST_RANKS = 256, /* each rank reads every other's slot */
    PC_BOARD_SLOTS = 16,       /* for each rank; a root may be nearly this many rounds ahead */
    PC_BOARD_TRAYS = 4,
    PC_SLOT_PAYLOAD = 112,
    PC_LONG_PAYLOAD = 2048, /* is written like a fragment of a message */
    PC_TRAY_BYTES = 64 << 10,
    PC_ANY_BYTES = -1, /* for pc_board_hear */
};

struct pc_slot {
    _Alignas(2 * PC_CACHE_LINE) _Atomic uint16_t round; /* the mark */
    uint16_t tag;                                       /* its low bits */
    uint32_t stamp;
    int64_t bytes; /* the size of the whole call, not of this round */
    char payload[PC_SLOT_PAYLOAD];
};

struct pc_board {
    int rank, size;
    uint64_t round;   /* the one that this rank is in, from 1 */
    uint64_t reached; /* all ranks have posted for this one */
    struct pc_slot *slots;
    char *trays;
    struct pc_board_head *head;
    uint64_t offset;
    struct pc_fragment_writer writer;
    struct pc_bell *bells[];
};

/* Collective, among ranks that need no network. Returns NULL on all ranks if any cannot have it
 * now. */
struct pc_board *pc_board_open(struct pc_comm *comm);

/* Local. The last rank to close it gives the memory back. */
void pc_board_close(struct pc_board *board);

static inline struct pc_slot *pc_board_slot(const struct pc_board *board, uint64_t round, int rank)
{
    return &board->slots[round % PC_BOARD_SLOTS * (uint64_t)board->size + (uint64_t)rank];
}

/* Where a rank's payload of this length lies in the current round. */
static inline char *pc_board_payload(const struct pc_board *board, int rank, int64_t length)
{
    if (length <= PC_SLOT_PAYLOAD)
        return pc_board_slot(board, board->round, rank)->payload;
    return board->trays +
           ((uint64_t)rank * PC_BOARD_TRAYS + board->round % PC_BOARD_TRAYS) * PC_TRAY_BYTES;
}

/* Waits until the ranks first to end - 1 have posted for a round. */
void pc_board_await(struct pc_board *board, uint64_t round, int first, int end);

/* Starts the next round, and returns the place for this rank's payload, once that is free. */
static inline char *pc_board_next_round(struct pc_board *board, int64_t length)
{
    uint64_t depth = length <= PC_SLOT_PAYLOAD ? PC_BOARD_SLOTS : PC_BOARD_TRAYS;
    /* Waiting for more than is needed means reading the others' marks less often. */
    if (pc_unlikely(++board->round >= board->reached + depth))
        pc_board_await(board, board->round - depth / 2, 0, board->size);
    return pc_board_payload(board, board->rank, length);
}

/* Copies part of a stream into this rank's payload. */
static inline void pc_board_write(struct pc_board *board, const struct pc_data *data,
                                  int64_t offset, char *to, int64_t bytes)
{
    /* A crowded rank shares its core with some readers, and its timings are not to be trusted. */
    if (bytes < PC_LONG_PAYLOAD || pc_self.crowded)
        pc_stream_read(data, offset, to, bytes);
    else
        pc_fragment_write(&board->writer, data, offset, to, bytes);
}

/* Every round that is started must be posted. `bytes` is for the slot. */
void pc_board_post(const struct pc_call *call, int64_t bytes);

/* Starts and posts a round with no payload. */
static inline void pc_board_post_size(const struct pc_call *call, int64_t bytes)
{
    pc_board_next_round(call->board, 0);
    pc_board_post(call, bytes);
}

/* Starts and posts a round with part of a stream as its payload, and the size of the whole. */
PC_INLINE void pc_board_post_part(const struct pc_call *call, const struct pc_data *data,
                                  int64_t offset, int64_t length)
{
    struct pc_board *board = call->board;
    pc_board_write(board, data, offset, pc_board_next_round(board, length), length);
    pc_board_post(call, pc_data_size(data));
}

/* The size that a rank has posted in this round. */
static inline int64_t pc_board_size_from(const struct pc_board *board, int rank)
{
    return pc_board_slot(board, board->round, rank)->bytes;
}

/* Waits for the ranks first to end - 1 in this round. Fails if one is in a different call, or has
 * posted another size than `bytes`. */
int pc_board_hear(const struct pc_call *call, int64_t bytes, int first, int end);

/* Copies a rank's block, and fails if the sizes differ. */
int pc_board_take(const struct pc_call *call, int sender, struct pc_data to, struct pc_data from);

/* Compares the calls of the latest rounds, also between ranks that did not hear each other. */
int pc_board_review(const struct pc_board *board, struct pc_comm *comm);
