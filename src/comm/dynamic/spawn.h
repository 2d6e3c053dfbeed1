/* Starting further jobs.
 *
 * The root opens a port and asks its mpiexec to start the children, which then runs them as it
 * does its own ranks. It answers once all have joined their job. They connect in MPI_Init.
 */
#pragma once

#include "context/comm.h"
#include "object/info.h"

/* All before `root` is read only there; `argvs` and its items may be NULL. Each rank learns how
 * many processes were `asked` for, also when the spawn fails, since that many codes are due. */
int pc_comm_spawn_multiple(int count, char *const *commands, char **const *argvs,
                           const int *maxprocs, struct pc_info *const *infos, int root,
                           struct pc_comm *comm, struct pc_comm **result, int *asked);
int pc_comm_spawn(const char *command, char **argv, int maxprocs, struct pc_info *info, int root,
                  struct pc_comm *comm, struct pc_comm **result, int *asked);

/* For MPI_Init, once the world model works. It does nothing in a job that was not spawned. */
int pc_parent_connect(void);

/* Lends the user's own handle: however often it is asked for, it is freed once. */
int pc_comm_get_parent(uint32_t *handle);
