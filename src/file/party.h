/* How a file's ranks keep in step during a collective access, without the lane, so that a
 * background thread can take part while its rank computes.
 *
 * They hold numbered meetings, each of which adds up what they bring. A door in each commons counts
 * the arrivals. The last to arrive at a site takes its sum to rank 0, and stands for it at the door
 * of site 0. Whoever arrives last there sends every site the verdict.
 *
 * Until all have come to an access's first meeting, any of them may call it off, and each then does
 * its access alone. A rank does so when an independent access is queued behind this one, and so
 * must not depend on other ranks. Once they have met, all take the same number of steps, which are
 * meetings too.
 */
#pragma once

#include "file/access.h"
#include "file/memo.h"

struct pc_party {
    struct pc_access *access;
    int error; /* the first that any rank brought to a step */
    char failure[PC_ERROR_TEXT];
};

/* Replaces this rank's stake by the sum of all. Returns false if the meeting was called off. */
bool pc_party_meet(struct pc_party *party, struct pc_stake *stake);

/* For a rank whose arguments were refused: lets the others go on without it. */
int pc_party_stay_away(struct pc_access *access);

/* A barrier, which spreads an error that pc_failure() describes. Returns the least `next`. */
int64_t pc_party_step(struct pc_party *party, int64_t next, int error);

/* Its value is the number of a meeting. A verdict says that all up to that one are over, and also
 * which was last held, since the verdict on that may come from another process, and later. */
struct pc_party_memo {
    struct pc_memo memo;
    uint64_t held;
    struct pc_standing standing; /* a site's sum, or that of the meeting held */
};

pc_memo_receiver pc_party_receive;
