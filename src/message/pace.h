/* Chooses between two ways to move bytes, numbered 0 and 1, by timing them as they are used.
 *
 * Which way is faster depends on how far apart the two cores are, and that can change. Each size
 * class takes the way that has lately been faster, and now and then tries the other: the more it
 * lost by, and the more often it has lost, the more rarely.
 *
 * Transfers that overlap have no times of their own. They form a burst, which goes one way and is
 * timed as a whole. Times are in nanoseconds.
 */
#pragma once

#include "base/compiler.h"

enum pc_way { PC_WAY_SINGLE_COPY, PC_WAY_PIPELINE };

enum { PC_PACE_CLASSES = 14 };

struct pc_pace_class {
    float cost[2]; /* of a byte, or 0 while it is not known */
    int64_t last_trial;
    uint16_t since_trial; /* bursts */
    uint8_t best, trials_left;
    uint8_t wins;    /* trials since the best way last changed */
    uint8_t untimed; /* transfers in a row */
};

/* All zeros at first. */
struct pc_pace {
    struct pc_burst {
        int64_t start, bytes;
        int under_way, ended;
        uint8_t class, way;
    } burst;
    struct pc_pace_class classes[PC_PACE_CLASSES];
};

/* Returns the way. Each begin has one end. */
int pc_pace_begin(struct pc_pace *pace, int64_t bytes, int64_t now);
void pc_pace_end(struct pc_pace *pace, int64_t bytes, int64_t now);

/* Whether the transfers under way try the slower way. */
static inline bool pc_pace_is_trying(const struct pc_pace *pace)
{
    return pace->burst.under_way && pace->classes[pace->burst.class].trials_left;
}

/* Someone else tries that way for that size. If it is the slower one here, it is tried now too. */
void pc_pace_join_trial(struct pc_pace *pace, int64_t bytes, int way, int64_t now);

/* Reading the clock would slow a short transfer, so most need no begin and no end. Returns the way
 * for one of those, or -1 if this one is to be timed. */
int pc_pace_untimed_way(struct pc_pace *pace, int64_t bytes);
