/* The peer table, as the rest of this folder sees it. Its readers use job.h. */
#pragma once

#include "job/job.h"

/* Numbers the ranks of the job that owns this segment, and takes the segment over for good. */
struct pc_job *pc_peers_add(struct pc_segment segment);
