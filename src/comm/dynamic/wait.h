/* Waiting on descriptors while messages keep moving and other threads have the lane.
 * On failure these set pc_failure(). Deadlines are in nanoseconds.
 */
#pragma once

#include "job/link.h"

#define PC_NO_DEADLINE INT64_MAX

/* Until the descriptor has one of poll's `events`, or an error. */
bool pc_wait_for_descriptor(int fd, short events, int64_t deadline);

/* Takes the next note from a link. A refusal is a failure. */
bool pc_wait_for_note(int link, struct pc_note *note, int64_t deadline);

/* Like pc_link_ask. It closes the descriptors of the request. */
bool pc_wait_for_answer(uint64_t key, struct pc_note *note);
