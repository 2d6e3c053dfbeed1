/* Recognising other launchers, by what they put in the environment. */
#pragma once

#include "base/compiler.h"

enum pc_protocol { PC_NO_PROTOCOL, PC_PMI, PC_PMIX };

/* Gives the protocol of the manager whose rank this process is to be. It has none if it is the
 * only process, or a rank's child. False, with pc_failure() set, if it is one of several copies
 * that cannot meet. */
bool pc_foreign_protocol(enum pc_protocol *protocol);

/* Puts a negative number in PMI_FD, by which the programs that this rank starts know to run alone.
 * A launcher that it starts overwrites that for its own ranks. */
void pc_foreign_mark_channel_taken(void);

/* The rank that another launcher has in mind for this process, or -1. */
int pc_foreign_rank(void);

/* "JOB.STEP" under `srun --mpi=pmix`, and otherwise NULL. */
const char *pc_slurm_pmix_step(void);

/* Whether "NAME=value" ties a process to another launcher. mpiexec keeps those from its ranks. */
bool pc_is_foreign_variable(const char *assignment);
