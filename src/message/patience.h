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

/* What has been learned of a thread's core. All zeros at first. */
struct pc_turns {
    unsigned shared; /* yields in a row during which someone else took a short turn */

    /* Until then, a yield may hand the core to someone who keeps it. A sleeper, unlike a yielder,
     * gets it back as soon as it is woken. */
    int64_t costly_until;

    /* Of a crowded thread: the time lost in long yields, less what its own work makes up for. */
    int64_t lost;
    int64_t worked;     /* its time on a core when `lost` was reckoned, or 0 after a costly spell */
    unsigned doublings; /* of the next costly spell */
};

/* Reckons with a crowded thread's long yield, which took `away` and ended `now`. The job's other
 * ranks keep the core too while they compute, and yielding to them loses nothing. So yields count
 * as costly only if they outgrow the thread's own time on a core, `worked`, several times over. */
void pc_turns_reckon(struct pc_turns *turns, int64_t now, int64_t away, int64_t worked);

/* How often to poll before a wait begins in earnest: for some microseconds at most. */
int pc_polls_in_a_moment(void);

/* Lets a little time pass, perhaps with the lane unlocked. Returns false if it is time to sleep. */
bool pc_idle(struct pc_patience *patience);

/* The same for a thread that does not hold the lane, and has turns of its own. */
bool pc_idle_apart(struct pc_patience *patience, struct pc_turns *turns, bool crowded);

/* Like pc_idle, for a call that tests, and so cannot sleep. */
void pc_idle_once(void);
