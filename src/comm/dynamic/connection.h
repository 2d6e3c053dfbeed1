/* Joining two groups whose leaders have a link, and parting them again.
 *
 * The link serves only to make the intercommunicator. After that each process has the other
 * job's segment, and messages travel as they do within a job.
 */
#pragma once

#include "context/comm.h"

/* The two ends of making a link. They return it, or -1 with pc_failure() set. A caller that gives
 * up is passed over, so whoever gets a link knows that the other has it too. */
int pc_connection_answer(int listener, int64_t deadline);
int pc_connection_call(uint64_t key, int64_t deadline);

/* For a listener that has only one caller. If that hangs up, `if_gone` describes the failure. */
int pc_connection_answer_once(int listener, const char *if_gone);

/* The second half of pc_connection_call, for a link that is connected already. */
int pc_connection_confirm(int link, int64_t deadline);

/* What a root has to show for its attempt. On other ranks the link is -1. */
struct pc_connection {
    int link;          /* or -1, with pc_failure() set, and then the whole group fails */
    int error;         /* the class of any failure */
    bool one_launcher; /* runs both jobs, and so ends one if the other fails */
};

/* Collective over `comm` and the other group. It takes over the link. */
int pc_connection_build(struct pc_comm *comm, int root, struct pc_connection connection,
                        struct pc_comm **result);

/* Fails unless `comm` is an intracommunicator with this rank in it. */
int pc_connection_check(const struct pc_comm *comm, int root);

int pc_comm_disconnect(struct pc_comm *comm);
