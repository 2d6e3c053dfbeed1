/* Judging how a rank ended, and putting that into words for the verdict. */
#pragma once

#include "launcher/launch.h"

/* Its child has ended, or its member has without finalizing. It may be both in turn. */
void obituary_for_rank(const struct rank *rank);

/* It ended without joining a job that other ranks have joined. */
void obituary_for_absence(const struct rank *rank);

/* It ended while its spawner was still waiting. This only sets pc_failure(). */
void obituary_for_spawn(const struct rank *rank);

/* Before a launch is freed. */
void obituary_forget(const struct launch *launch);
