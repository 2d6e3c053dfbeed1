/* Chooses between two ways to move bytes, numbered 0 and 1, by timing them as they are used.
 *
 * Which way is faster depends on how far apart the two cores are, and that can change. Each size
 * class takes the way that has lately been faster, and now and then tries the other: the more
 * it lost by, the less often.
 */
#pragma once

#include "base/compiler.h"

enum pc_way { PC_WAY_SINGLE_COPY, PC_WAY_PIPELINE };

enum { PC_PACE_CLASSES = 14 };

/* All zeros at first. */
struct pc_pace {
    int64_t last_end; /* of any timed transfer */
    struct pc_pace_class {
        float cost[2]; /* nanoseconds a byte, or 0 before the first sample */
        int tried, trials_left, since_trial;
    } classes[PC_PACE_CLASSES];
};

int pc_pace_choose(struct pc_pace *pace, int64_t bytes);

/* After choosing, where reading the clock every time would cost too much. */
bool pc_pace_wants_time(struct pc_pace *pace, int64_t bytes);

void pc_pace_record(struct pc_pace *pace, int way, int64_t bytes, int64_t start, int64_t end);
