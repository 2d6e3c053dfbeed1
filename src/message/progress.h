/* The one wait loop, under every call that blocks for more than a moment. */
#pragma once

#include "base/list.h"

struct pc_request;
struct pc_ring_slot;
struct pc_route;

/* Work that a later folder wants done whenever the process waits or tests. */
struct pc_hook {
    struct pc_list node;

    /* Returns true if anything moved. It may unlock to call the user, and so may be entered
     * again meanwhile. Whatever it is waiting for must ring this process's bell. */
    bool (*advance)(void);
};

/* A hook costs every poll, so keep it enabled only while it has work. Both may be repeated. */
void pc_hook_enable(struct pc_hook *hook);
void pc_hook_disable(struct pc_hook *hook);

/* Advances everything until `holds` is true: spinning first, then yielding, then asleep.
 *
 * Other threads get the lane meanwhile. Whoever makes the condition true from another process,
 * or from a thread that does not take the lane, must ring this process's bell afterwards.
 * `holds` is not asked again once it has said yes, so it may take a lock or consume something.
 */
void pc_wait_until(bool (*holds)(void *argument), void *argument);

/* What a wait is for, in case the rank has to say. */
struct pc_awaited {
    struct pc_request *const *requests; /* some may be NULL or complete */
    int count;
    const struct pc_route *probe; /* or NULL */
    const int *partner;           /* or NULL: the process that the wait is for, if negative none */
};

void pc_wait_for(bool (*holds)(void *argument), void *argument, const struct pc_awaited *awaited);

/* A moment's wait for one packet, as pc_transport_peek, if the process has nothing else to do. */
const struct pc_ring_slot *pc_peek_if_idle(void);

/* Advances everything once, and handles all that has arrived in the rings, which a wait need not.
 * Returns true if anything moved. */
bool pc_advance(void);

/* The same, for a call that tests. If nothing moved, it lets other threads have the lane, and a
 * crowded process gives up its core. */
void pc_poll(void);
void pc_poll_for(const struct pc_awaited *awaited);

void pc_progress_start(void);
