/* Where a program's ranks run, and which file they run. Free each result. */
#pragma once

#include "job/order.h"

/* The name as seen from the folder, which may be NULL. */
char *path_within(const char *folder, const char *name);

/* NULL if the ranks stay in mpiexec's own. */
char *program_folder(const struct pc_program *program);

/* A bare name is sought in the program's path and PATH. Then any name is sought in the ranks'
 * folder, and last in the one from which they were asked for. The result holds in the ranks'
 * folder too. Returns NULL with errno set. */
char *program_file(const struct pc_program *program);
