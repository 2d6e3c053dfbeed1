/* Binding ranks to CPUs, which happens only on request: two jobs that each chose their own cores
 * would choose the same ones, and a rank's threads would share one. Only the CPUs in mpiexec's
 * own affinity mask are used.
 */
#pragma once

#include "base/compiler.h"

#include <sched.h>

enum level {
    LEVEL_UNSET,
    LEVEL_THREAD,
    LEVEL_CORE,
    LEVEL_CACHE,
    LEVEL_NUMA,
    LEVEL_SOCKET,
    LEVEL_HOST
};

/* All zeros binds nothing. */
struct placement {
    enum level bind_to, map_by;
    int width;     /* how many units of `bind_to` a rank gets, if not one */
    int per_place; /* how many ranks in a row go to one place of `map_by`, if not one */
};

struct cpus {
    cpu_set_t mask[8];
};

/* These read an option's value, or return false with pc_failure() set. */
bool placement_bind_to(struct placement *placement, const char *text);
bool placement_map_by(struct placement *placement, const char *text);

/* The size of job that "ppr:N:PLACE" implies, or 0. */
int placement_ranks(const struct placement *placement);

/* False if the rank stays unbound. */
bool placement_cpus(const struct placement *placement, int rank, struct cpus *cpus);
