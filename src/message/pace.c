#include "message/pace.h"

enum {
    SMALLEST_CLASS_BITS = 12,
    LONGEST_BURST = 256, /* transfers, so that a flow that never pauses is timed too */
    TRIAL_LENGTH = 2,    /* bursts; the first finds the caches cold */

    /* A trial waits until this many times what it will lose has passed, doubled for each win. Early
     * samples include page faults, so the bursts between two trials are bounded too. */
    FIRST_PATIENCE = 32,
    MOST_WINS = 3,
    LEAST_BETWEEN = 12, /* bursts */

    WINS_TO_SETTLE = 2,
    LONGEST_UNTIMED = 512 << 10,
    MOST_UNTIMED = 4, /* one more shares no factor with the fragments of common sizes */
};

/* Noise only ever adds time, so an estimate falls at once and rises by at most this factor. */
static const float STEEPEST_RISE = 1.1F;

/* A change of way disturbs the caches. So it needs this gain, and a trial has this least loss. */
static const float WORTH_A_CHANGE = 1.05F, LEAST_LOSS = 0.25F;

static int class_of(int64_t bytes)
{
    int bits = 63 - __builtin_clzll((uint64_t)bytes | 1U << SMALLEST_CLASS_BITS);
    return (int)pc_min(bits - SMALLEST_CLASS_BITS, PC_PACE_CLASSES - 1);
}

int pc_pace_untimed_way(struct pc_pace *pace, int64_t bytes)
{
    struct pc_pace_class *class = &pace->classes[class_of(bytes)];
    bool is_settled = class->wins >= WINS_TO_SETTLE && !class->trials_left;
    if (is_settled && bytes <= LONGEST_UNTIMED && !pace->burst.under_way &&
        class->untimed++ < MOST_UNTIMED)
        return class->best;
    class->untimed = 0;
    return -1;
}

/* A new size starts as the latest one went. With nothing to go by, it soon tries both ways. */
static void guess(struct pc_pace_class *class, const struct pc_pace_class *latest)
{
    class->best = latest->best;
    class->since_trial = latest->cost[!latest->best] ? 0 : LEAST_BETWEEN - TRIAL_LENGTH;
}

static void start_burst(struct pc_pace *pace, int64_t bytes, int64_t now)
{
    int index = class_of(bytes);
    struct pc_pace_class *class = &pace->classes[index];
    if (!class->cost[class->best])
        guess(class, &pace->classes[pace->burst.class]);
    pace->burst = (struct pc_burst){.start = now,
                                    .under_way = pace->burst.under_way,
                                    .class = (uint8_t)index,
                                    .way = class->trials_left ? !class->best : class->best};
}

int pc_pace_begin(struct pc_pace *pace, int64_t bytes, int64_t now)
{
    if (pace->burst.under_way++ == 0)
        start_burst(pace, bytes, now);
    return pace->burst.way;
}

static bool trial_is_due(const struct pc_pace_class *class, int64_t bytes, int64_t now)
{
    float best = class->cost[class->best], gap = class->cost[!class->best] - best;
    float loss = TRIAL_LENGTH * (float)bytes * (gap > best * LEAST_LOSS ? gap : best * LEAST_LOSS);
    return class->since_trial >= LEAST_BETWEEN << (2 * class->wins) ||
           (float)(now - class->last_trial) >= loss * (float)(FIRST_PATIENCE << class->wins);
}

static void start_trial(struct pc_pace_class *class, int64_t now)
{
    class->cost[!class->best] = 0;
    class->last_trial = now;
    class->since_trial = 0;
    class->trials_left = TRIAL_LENGTH;
    class->wins += class->wins < MOST_WINS;
}

void pc_pace_join_trial(struct pc_pace *pace, int64_t bytes, int way, int64_t now)
{
    struct pc_pace_class *class = &pace->classes[class_of(bytes)];
    /* Just after a trial of its own, the other is only following that one. */
    if (way != class->best && class->cost[class->best] && class->since_trial > TRIAL_LENGTH &&
        !pace->burst.under_way)
        start_trial(class, now);
}

static void learn(struct pc_pace_class *class, const struct pc_burst *burst, int64_t now)
{
    float sample = (float)pc_max(now - burst->start, 1) / (float)burst->bytes;
    float ceiling = class->cost[burst->way] * STEEPEST_RISE;
    class->cost[burst->way] = ceiling == 0 || sample < ceiling ? sample : ceiling;
    float other = class->cost[!class->best];
    if (other && other * WORTH_A_CHANGE < class->cost[class->best]) {
        class->best = !class->best;
        class->wins = class->trials_left = 0;
    } else if (class->trials_left) {
        class->trials_left--;
    } else if (++class->since_trial >= LEAST_BETWEEN && trial_is_due(class, burst->bytes, now)) {
        start_trial(class, now);
    }
}

void pc_pace_end(struct pc_pace *pace, int64_t bytes, int64_t now)
{
    struct pc_burst *burst = &pace->burst;
    burst->bytes += bytes;
    if (--burst->under_way && ++burst->ended < LONGEST_BURST)
        return;
    learn(&pace->classes[burst->class], burst, now);
    if (burst->under_way)
        start_burst(pace, bytes, now);
}
