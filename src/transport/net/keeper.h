/* The keeper: the thread that serves the network while the lane sleeps, computes or is elsewhere.
 *
 * While the lane polls, the keeper only looks in now and then, and takes no lock. Otherwise it
 * waits on libfabric's descriptor. One lock covers the endpoint and all the state of this folder.
 */
#pragma once

#include "base/compiler.h"

void pc_net_lock(void);
void pc_net_unlock(void);

/* These are the lane's, without the lock. Starting returns false with pc_failure() set. */
bool pc_keeper_start(void);
void pc_keeper_stop(void);

/* The lane, with the lock, does a round of the keeper's work in its place. */
void pc_keeper_stand_in(void);

/* With the lock: something that the lane may be waiting for has happened. */
void pc_keeper_announce(void);

/* Whether anything has been announced since the last pc_keeper_clear_news, which needs the lock. */
bool pc_keeper_has_news(void);
void pc_keeper_clear_news(void);

/* With the lock: there is work of which the descriptor will not tell. */
void pc_keeper_nudge(void);
