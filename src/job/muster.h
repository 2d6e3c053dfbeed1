/* Joining a job that a process manager started.
 *
 * The ranks agree on a roster. Then the lowest rank of each host makes that host's segment and
 * hands it to the others.
 */
#pragma once

#include "job/manager.h"
#include "job/segment.h"
#include "job/spread.h"

struct pc_muster {
    struct pc_manager_facts facts;
    struct pc_segment segment;
    int *hosts;                 /* of each rank */
    struct pc_host_name *names; /* of each host */
    bool crowded;
    uint64_t launch; /* the key of the mpiexec that has adopted the host's ranks, or 0 */
};

/* Given the facts of pc_manager, waits until all ranks have come, and fills in the rest.
 * Returns false with pc_failure() set. */
bool pc_muster(struct pc_muster *muster);
