/* An mpiexec for ranks that it did not start.
 *
 * A process that started alone has nobody to hand out its segment, or to spawn for it. When it
 * first needs that, it starts an mpiexec, which stays until it and its children have ended. The
 * ranks of a process manager start one on each host at once, which also names a rank that dies,
 * and reports on waits. They run without it where it is not installed.
 */
#pragma once

#include "job/manager.h"
#include "job/segment.h"

/* The host's lowest rank calls the first, and the others pass its result to the second.
 * They return the key of the launch, or 0. */
uint64_t pc_adopt_host(const struct pc_segment *segment, const struct pc_manager_facts *facts);
uint64_t pc_adopt_follow(uint64_t launch, const struct pc_manager_facts *facts);
