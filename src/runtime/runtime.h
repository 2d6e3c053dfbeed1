/* Starting and stopping. The runtime counts its sessions, of which MPI_Init is one.
 *
 * It starts with the first, stops with the last, and can start again. Starting waits for other
 * ranks only under a process manager. Only MPI_Init below MPI_THREAD_MULTIPLE turns the lane's lock
 * off, and only in a process that has had no session.
 */
#pragma once

#include "base/compiler.h"

struct pc_errhandler;
struct pc_info;
struct pc_session;

/* True while the world model or any session is live. */
PC_GLOBAL bool pc_running;

/* Says why a call cannot be made now, and returns the error class. */
PC_COLD int pc_not_running(void);

/* Reads the settings from the environment, the first time only. */
int pc_runtime_load_settings(void);

/* Turns the lane's lock on for good, for a call that asks for threads. It comes before the call
 * takes the lock, so that several such calls at once exclude each other. */
void pc_runtime_expect_threads(void);

int pc_init(void);
int pc_init_thread(int required, int *provided);
int pc_finalize(void);
int pc_session_init(const struct pc_info *info, struct pc_errhandler *handler,
                    struct pc_session **session);
int pc_session_finalize(struct pc_session *session);

/* These three need no lock. */
bool pc_initialized(void);
bool pc_finalized(void);
_Noreturn void pc_abort(int code);

/* Without MPI_Init, these tell of the first session. */
int pc_query_thread(int *level);
int pc_is_thread_main(bool *is_main);
