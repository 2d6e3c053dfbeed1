/* Making an intercommunicator between two intracommunicators whose leaders can swap bytes. */
#pragma once

#include "context/comm.h"

struct pc_bridge {
    /* Runs on the leader, twice. Sends `out` to the other leader, and receives what that one
     * sends, which is exactly `in_bytes` long. Both send first, so sending must not wait for the
     * other's receive. Returns an MPI error class. */
    int (*swap)(struct pc_bridge *bridge, const void *out, size_t out_bytes, void *in,
                size_t in_bytes);

    /* Set on a leader that cannot reach the other, with pc_failure() describing it. Nothing is
     * swapped then, and every member of its group fails with this error and that description. */
    int error;
};

/* Collective over `local`, and over its counterpart. `bridge` is read only on the leader.
 * Members travel as process names, and each member calls pc_process_find for those of the other
 * side. The result has the error handler of `local`. */
int pc_intercomm_build(struct pc_comm *local, int leader, struct pc_bridge *bridge,
                       struct pc_comm **result);

int pc_intercomm_create(struct pc_comm *local, int local_leader, struct pc_comm *peer,
                        int remote_leader, int tag, struct pc_comm **result);
