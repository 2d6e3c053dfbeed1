/* Starting the processes of one launch: their environment, streams and CPUs. */
#pragma once

#include "launcher/plan.h"

#include <signal.h>

/* The signal mask that mpiexec was given, and that ranks get. */
extern sigset_t inherited_mask;

/* Fills in the pid of each rank that it starts. `serial` counts the launches before this one.
 * Returns 0, or an exit status with pc_failure() set. */
int start_ranks(const struct plan *plan, uint64_t key, int serial, pid_t *pids);

/* Whether a pattern of output files has a field, such as 'r' for "%r". "%%r" has none. */
bool pattern_has(const char *pattern, char letter);

struct position {
    int rank, appnum;
    int local_rank, local_size; /* on its host; the size is 0 if that is not known */
};

/* Turns this process, which another launcher has started, into a rank. It returns only an exit
 * status, with pc_failure() set. */
int start_in_place(const struct plan *plan, struct position position);
