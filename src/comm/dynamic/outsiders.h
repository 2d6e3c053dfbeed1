/* Keeping track of the other jobs that this process has been connected to.
 *
 * Jobs with different launchers are tied by the link between their roots. If it breaks before the
 * other end has finalized or said goodbye, and a communicator still joins them, this job ends too
 * instead of waiting for ever.
 */
#pragma once

#include "context/comm.h"

/* Takes over the link to the other group's root. */
void pc_outsiders_tie(int link, int process);

/* Says goodbye to the jobs that no communicator but `leaving`, which may be NULL, includes any
 * more, and lets go of the memory of those that have ended. */
void pc_outsiders_review(const struct pc_comm *leaving);
