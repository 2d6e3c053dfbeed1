/* Handing a job to a launcher that can reach other hosts: srun, mpiexec.hydra or prterun.
 *
 * Each has its own rules for arguments, variables and folders, and some involve a shell. So none
 * sees any of the user's: on every host it starts mpiexec again, with HANDOVER_FLAG alone, and that
 * finds the plan in its environment and becomes the rank; see courier.h.
 */
#pragma once

#include "launcher/plan.h"

#define HANDOVER_FLAG "--become-rank"

bool handover_is_needed(const struct plan *plan);

/* Returns mpiexec's exit status, if at all; or -1 with pc_failure() set. */
int handover(struct plan *plan);

/* For a job that stays here: says so if its Slurm allocation has room elsewhere that it needs. */
void handover_suggest(const struct plan *plan);
