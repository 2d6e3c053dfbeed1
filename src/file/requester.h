/* A rank's side of its transfers: the records at its desk, used in turn.
 *
 * Only the access whose turn it is uses them. A ticket is the number of transfers sent so far.
 * Waiting sleeps without advancing messages, on which no concentrator depends.
 */
#pragma once

#include "file/concentrator.h"

struct pc_requester {
    struct pc_concentrator *own;
    int concentrators; /* they are the lowest ranks */
    int64_t sent, retired;
    struct pc_outcome failure; /* the first since the last pc_requester_finish */
};

/* Has a range of the window read or written. These return the ticket after that.
 * The first asks whichever concentrators it takes, and the second only this rank's. */
int64_t pc_requester_move(struct pc_requester *requester, enum pc_direction direction,
                          const struct pc_window *window, int64_t from, int64_t to);
int64_t pc_requester_move_own(struct pc_requester *requester, enum pc_direction direction,
                              const struct pc_window *window, int64_t from, int64_t to);

void pc_requester_flush(struct pc_requester *requester);

/* Waits until the transfers up to a ticket have let go of their buffers. */
void pc_requester_await_buffers(struct pc_requester *requester, int64_t ticket);

/* Waits until they are done. Returns false if any has failed. */
bool pc_requester_await(struct pc_requester *requester, int64_t ticket);

/* Waits for all of them, and returns an MPI error class. */
int pc_requester_finish(struct pc_requester *requester, const char *verb);
