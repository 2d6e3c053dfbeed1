/* How a thread passes the time when nothing has moved: spin, yield, or give up and sleep.
 *
 * The count of ranks and cores says whether a job is crowded, but not who else is on the machine.
 * So a spinning rank offers its core now and then, and learns from how long it was away.
 */
#pragma once

#include "base/compiler.h"

/* All zeros when a wait begins, and again whenever something moves. */
struct pc_patience {
    unsigned polls;
    int64_t since, yielded; /* when it first looked at the clock, and last yielded */
};

/* Lets a little time pass, perhaps with the lane unlocked. Returns false if it is time to sleep. */
bool pc_idle(struct pc_patience *patience);

/* The same for a call that tests, and so cannot sleep. */
void pc_idle_once(void);
