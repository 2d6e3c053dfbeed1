#include "message/pace.h"

enum {
    SMALLEST_CLASS_BITS = 12,
    USES_PER_SAMPLE = 8,
    TRIAL_LENGTH = 3,   /* uses; the first finds the caches cold */
    GAIN_PER_LOSS = 96, /* so that trials cost about 1% */

    /* Between trials, in uses. A trial also disturbs the caches for the uses after it, so there
     * are never fewer bytes between two than this. */
    LEAST_BETWEEN = 48,
    MOST_BETWEEN = 512,
    LEAST_BYTES_BETWEEN = 16 << 20,
};

/* Noise only ever adds time, so an estimate falls at once and rises by at most this factor. */
static const float STEEPEST_RISE = 1.1F;

static struct pc_pace_class *class_of(struct pc_pace *pace, int64_t bytes)
{
    int bits = 63 - __builtin_clzll((uint64_t)bytes | 1U << SMALLEST_CLASS_BITS);
    return &pace->classes[pc_min(bits - SMALLEST_CLASS_BITS, PC_PACE_CLASSES - 1)];
}

static bool trial_is_due(const struct pc_pace_class *class, int best, int64_t bytes)
{
    if (class->since_trial < LEAST_BETWEEN || bytes < LEAST_BYTES_BETWEEN / class->since_trial)
        return false;
    float loss = TRIAL_LENGTH * (class->cost[!best] - class->cost[best]);
    return class->since_trial >= MOST_BETWEEN ||
           (float)class->since_trial * class->cost[best] >= GAIN_PER_LOSS * loss;
}

int pc_pace_choose(struct pc_pace *pace, int64_t bytes)
{
    struct pc_pace_class *class = class_of(pace, bytes);
    if (!class->trials_left) {
        int best = class->cost[1] < class->cost[0];
        bool unknown = class->cost[best] == 0;
        class->since_trial++;
        if (!unknown && !trial_is_due(class, best, bytes))
            return best;
        class->tried = unknown ? best : !best;
        class->trials_left = TRIAL_LENGTH;
        class->since_trial = 0;
    }
    class->trials_left--;
    return class->tried;
}

bool pc_pace_wants_time(struct pc_pace *pace, int64_t bytes)
{
    return class_of(pace, bytes)->since_trial % USES_PER_SAMPLE == 0;
}

void pc_pace_record(struct pc_pace *pace, int way, int64_t bytes, int64_t start, int64_t end)
{
    struct pc_pace_class *class = class_of(pace, bytes);
    /* Time spent behind an earlier transfer is that one's. */
    float sample = (float)(end - pc_max(start, pace->last_end) + 1) / (float)bytes;
    float ceiling = class->cost[way] * STEEPEST_RISE;
    bool is_stale = way == class->tried && class->trials_left == TRIAL_LENGTH - 1;
    class->cost[way] = ceiling == 0 || is_stale || sample < ceiling ? sample : ceiling;
    pace->last_end = end;
}
