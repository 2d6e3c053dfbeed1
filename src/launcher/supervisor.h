/* mpiexec is two processes. The one that the user started only relays signals and waits. Its
 * child, the supervisor, starts the ranks and inherits their orphans, and so can end all that the
 * job started, even when the first is killed outright. All stay in the user's process group, where
 * the terminal's input and job control reach them as they would any program.
 */
#pragma once

#include "launcher/plan.h"

#include <signal.h>

/* To the supervisor. The value is the signal to pass on, plus RELAY_SEEN if the ranks have it. */
#define SIGNAL_RELAY SIGRTMIN
enum { RELAY_SEEN = 1 << 8 };

/* What it gets when its parent dies. */
#define SIGNAL_ORPHANED (SIGRTMIN + 1)

/* These return mpiexec's exit status. The caller has blocked all the signals involved. */
int supervise(const struct plan *plan, pid_t parent);

/* For the process at the other end of standard input; see job/adoption.h. */
int supervise_adopted(void);
