/* The rank's half of mpiexec --profile and --trace: it keeps the ledger.
 *
 * Callers test pc_lane.observed first; each function still does nothing unless the launcher has
 * asked for a ledger. All are safe from any thread, with or without the lane. Names of calls are
 * string literals.
 */
#pragma once

#include "context/comm.h"

/* After pc_job_join; may be repeated. Returns false, with pc_failure() set, if it cannot. */
bool pc_profile_start(void);
bool pc_profile_is_on(void);

/* These bracket a call. Calls nest, through callbacks. */
void pc_profile_enter(const char *call);
void pc_profile_leave(const char *call);

/* The current call has a buffer of this size. Its largest counts. */
void pc_profile_buffer(int64_t bytes);

/* One end of a point-to-point message. */
struct pc_passage {
    const struct pc_comm *comm;
    int peer, tag; /* the peer is a rank in the target group */
    int64_t bytes;
};

/* A send is noted before the receiver can see it. `send` is only compared. */
void pc_profile_sent(struct pc_passage message, const void *send);
void pc_profile_cancelled(struct pc_passage message, const void *send);

/* The bytes count for `poster`, the call that started the receive. */
void pc_profile_received(struct pc_passage message, const char *poster);

/* A process has moved `subject` on, or is holding it up. The subject is a request, or the
 * argument of a wait's condition, and is only compared. */
PC_COLD void pc_profile_heard(int process, const void *subject);

struct pc_timed_wait {
    int64_t began;
    uint64_t heard;
};

/* A wait is put down to the last process heard from on a subject that it was for, or failing that
 * on any subject. */
struct pc_timed_wait pc_profile_wait_begins(void);
void pc_profile_wait_ends(struct pc_timed_wait wait,
                          bool (*is_for)(const void *subject, const void *argument),
                          const void *argument);
