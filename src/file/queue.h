/* The order of one rank's accesses to one file: one at a time, as they were started.
 *
 * A blocking call that finds nothing ahead of it runs in the caller's thread. Everything else runs
 * in a thread of the file's own, which starts when it is first needed and never takes the lane.
 */
#pragma once

#include "base/list.h"
#include "file/access.h"
#include "message/request.h"

struct pc_queue {
    pthread_mutex_t lock; /* over all but `independents` */
    pthread_cond_t changed;
    struct pc_list waiting;
    atomic_int independents; /* how many of those are not collective */
    bool busy, stopping, has_thread;
    pthread_t thread;
};

/* An access as the user sees it: with the conversion of its data, and a status. */
struct pc_file_task {
    struct pc_access access;
    struct pc_data user;     /* if it is converted */
    struct pc_stored stored; /* its bytes, unless NULL, are freed with the task */
};

void pc_queue_init(struct pc_queue *queue);

/* Ends its thread. It must be empty. */
void pc_queue_stop(struct pc_queue *queue);

/* These take over the task, also on failure. `status` may be NULL. */
int pc_queue_run(struct pc_file_task *task, struct pc_status *status);
int pc_queue_start(struct pc_file_task *task, struct pc_request **request);

/* Completes all that was started, and runs `perform`, unless that is NULL, in its turn. */
int pc_queue_call(struct pc_file *file, int (*perform)(struct pc_access *access));
