/* Chooses how to copy long messages from one peer, by timing them as they flow.
 *
 * Which way is faster depends on how far apart the two cores are, and that can change. Each size
 * class takes the way that has lately been faster, and now and then tries the other: the more
 * it lost by, the less often.
 */
#pragma once

#include "base/compiler.h"

enum pc_way { PC_WAY_SINGLE_COPY, PC_WAY_PIPELINE, PC_WAYS };

enum { PC_PACE_CLASSES = 12 };

/* All zeros at first. */
struct pc_pace {
    int64_t last_end; /* of any timed transfer */
    struct pc_pace_class {
        float cost[PC_WAYS]; /* nanoseconds a byte, or 0 before the first sample */
        enum pc_way tried;
        int trials_left, since_trial;
    } classes[PC_PACE_CLASSES];
};

enum pc_way pc_pace_choose(struct pc_pace *pace, int64_t bytes);
void pc_pace_record(struct pc_pace *pace, enum pc_way way, int64_t bytes, int64_t start,
                    int64_t end);
