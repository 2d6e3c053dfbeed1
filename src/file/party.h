/* How a file's ranks keep in step during a collective access, through the commons alone, so that
 * a background thread can take part while its rank computes.
 *
 * They first meet at a door, which counts the arrivals for the current access. Until all are
 * there, any of them may call the meeting off, and each then does its access alone. A rank does so
 * when an independent access is queued behind this one, and so must not depend on other ranks.
 * Once they have met, all take the same number of steps.
 */
#pragma once

#include "file/access.h"

struct pc_party {
    struct pc_access *access;
    struct pc_plan plan;
    int error;           /* the first that any rank brought to a step */
    const char *failure; /* describes it, until this rank comes to the next meeting */
};

/* The last rank to arrive makes the plan from the stakes at the desks. */
typedef struct pc_plan pc_planner(const struct pc_access *access);

/* Returns false if the meeting was called off. */
bool pc_party_meet(struct pc_party *party, struct pc_stake stake, pc_planner *planner);

/* For a rank whose arguments were refused: lets the others go on without it. */
int pc_party_stay_away(struct pc_access *access);

/* A barrier, which spreads an error that pc_failure() describes. Returns the least `next`. */
int64_t pc_party_step(struct pc_party *party, int64_t next, int error);
