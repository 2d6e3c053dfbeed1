/* Starting the processes of one launch: their program, environment, streams and CPUs. */
#pragma once

#include "launcher/plan.h"

#include <signal.h>

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

/* The signal mask that mpiexec was given, and that ranks get. */
extern sigset_t inherited_mask;

/* Fills in the pid of each rank that it starts. `serial` counts the launches before this one.
 * Returns 0, or an exit status with pc_failure() set. */
int start_ranks(const struct plan *plan, uint64_t key, int serial, pid_t *pids);
