/* Waiting on descriptors while messages keep moving and other threads have the lane.
 * On failure these set pc_failure(). Deadlines are in nanoseconds.
 */
#pragma once

#include "job/link.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>

#define PC_NO_DEADLINE INT64_MAX

/* The wait loop sleeps on the bell, so a thread watches the descriptor, sets `done` and rings. */
struct pc_lookout {
    struct pollfd watched;
    int64_t deadline;
    atomic_bool done;
    pthread_t thread;
};

bool pc_lookout_start(struct pc_lookout *lookout, int fd, short events, int64_t deadline);

/* For a lookout that is done, or about to be. */
void pc_lookout_finish(struct pc_lookout *lookout);

/* Until the descriptor has one of poll's `events`, or an error. */
bool pc_wait_for_descriptor(int fd, short events, int64_t deadline);

/* Takes the next note from a link. A refusal is a failure. */
bool pc_wait_for_note(int link, struct pc_note *note, int64_t deadline);

/* Like pc_link_ask. It closes the descriptors of the request. */
bool pc_wait_for_answer(uint64_t key, struct pc_note *note);
