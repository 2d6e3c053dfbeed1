/* A communicator's board: shared memory through which its blocking collectives run on one host.
 *
 * Work goes in rounds. In each, every rank posts one slot, which only it writes, and reads those
 * of the others that it needs. A rank that has posted for a round has done with all earlier ones,
 * and that is what frees their slots. A short payload lies beside the slot's mark, and a longer
 * one in one of the rank's trays. Every blocking collective but the neighbourhood ones takes at
 * least one round, even if its data goes by schedule, so ranks that disagree find out.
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
    PC_LONG_PAYLOAD = 2048, /* is copied like a fragment of a message */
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

/* Copies from another's payload. Drops whatever lies past the end of the buffer. */
static inline void pc_board_read(const struct pc_data *data, int64_t offset, const char *from,
                                 int64_t bytes)
{
    if (bytes < PC_LONG_PAYLOAD)
        pc_stream_write(data, offset, from, bytes);
    else
        pc_fragment_read(data, offset, from, bytes);
}

void pc_board_post(const struct pc_call *call, int64_t bytes);

/* Waits for the ranks first to end - 1 in this round, and fails if one is in a different call. */
int pc_board_hear(const struct pc_call *call, int64_t bytes, int first, int end);

/* Copies a rank's block, and fails if the sizes differ. */
int pc_board_take(const struct pc_call *call, int sender, struct pc_data to, struct pc_data from);

/* Compares the calls of the latest rounds, also between ranks that did not hear each other. */
int pc_board_review(const struct pc_board *board, struct pc_comm *comm);
