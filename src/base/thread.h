/* The library's own threads, and work that goes on outside the wait loop.
 *
 * Both are counted, so that a rank can tell whether anything but another rank could wake it.
 */
#pragma once

#include "base/compiler.h"

#include <pthread.h>

/* The thread takes none of the user's signals. Returns false with pc_failure() set. */
bool pc_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);
void pc_thread_join(pthread_t thread);

/* The threads of this process that are the user's, or -1 if that cannot be known. */
int pc_user_thread_count(void);

/* Brackets work that will end by itself, such as file I/O or a wait on a socket: while there is
 * any, this rank is not deadlocked. End it only after ringing the bell. Safe from any thread. */
void pc_outside_work_begin(void);
void pc_outside_work_end(void);
bool pc_outside_work_is_pending(void);
