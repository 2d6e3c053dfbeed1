/* A rank's side of its transfers: the records at its desk, used in turn.
 *
 * Only the access whose turn it is uses them. A ticket is the number of transfers sent so far.
 * Waiting sleeps without advancing messages, on which no concentrator depends.
 * To and from another site, only the window's marked bytes travel.
 */
#pragma once

#include "file/comb.h"
#include "file/concentrator.h"
#include "file/memo.h"

/* What the receipt for a record must be like, and where its data goes. */
struct pc_expectation {
    atomic_bool is_open;
    struct pc_combs *combs; /* NULL unless it fetches */
};

struct pc_requester {
    struct pc_concentrator *own;
    int64_t sent, retired;
    int64_t moves, *asked_in; /* by rank: the latest move that it was asked to take part in */
    struct pc_expectation expected[PC_DESK_TRANSFERS];

    /* Since the last pc_requester_finish. */
    struct pc_outcome failure; /* the first */
    int failed_rank;
    int64_t size; /* the largest that was measured */
};

void pc_requester_init(struct pc_requester *requester, struct pc_concentrator *own, int ranks);
void pc_requester_clear(struct pc_requester *requester);

/* Has a range of the window read or written, by whichever concentrators it takes. Returns the
 * ticket after that. */
int64_t pc_requester_move(struct pc_requester *requester, enum pc_direction direction,
                          const struct pc_window *window, int64_t from, int64_t to);

/* Asks one concentrator, which serves only its own stripes. */
void pc_requester_ask(struct pc_requester *requester, int rank, enum pc_operation operation,
                      const struct pc_window *window, int64_t from, int64_t to);

/* Asks this rank's concentrator, or all of them. These two also finish. */
int pc_requester_flush(struct pc_requester *requester, bool everywhere);

/* Gives the size of the file, and asks the concentrators only if it must. */
int pc_requester_measure(struct pc_requester *requester, const char *verb, int64_t *size);

/* Waits until the transfers up to a ticket have let go of their buffers. */
void pc_requester_await_buffers(struct pc_requester *requester, int64_t ticket);

/* Waits until they are done. Returns false if any has failed. */
bool pc_requester_await(struct pc_requester *requester, int64_t ticket);

/* Waits for all of them, and returns an MPI error class. */
int pc_requester_finish(struct pc_requester *requester, const char *verb);

pc_memo_receiver pc_requester_receive;
