/* The user's receives and probes. A status is NULL where the user ignores it. */
#pragma once

#include "message/route.h"

struct pc_message;

int pc_recv(const struct pc_data *data, int source, int tag, struct pc_comm *comm,
            struct pc_status *status);
int pc_irecv(const struct pc_data *data, int source, int tag, struct pc_comm *comm,
             struct pc_request **request);
int pc_recv_init(const struct pc_data *data, int source, int tag, struct pc_comm *comm,
                 struct pc_request **request);

int pc_probe(int source, int tag, struct pc_comm *comm, struct pc_status *status);
int pc_iprobe(int source, int tag, struct pc_comm *comm, bool *flag, struct pc_status *status);
int pc_mprobe(int source, int tag, struct pc_comm *comm, struct pc_message **message,
              struct pc_status *status);
int pc_improbe(int source, int tag, struct pc_comm *comm, bool *flag, struct pc_message **message,
               struct pc_status *status);

/* These end the user's reference to the message, even if they fail. */
int pc_mrecv(const struct pc_data *data, struct pc_message *message, struct pc_status *status);
int pc_imrecv(const struct pc_data *data, struct pc_message *message, struct pc_request **request);

/* Sends the error that this call is about to return to the message's communicator. */
void pc_message_blame(struct pc_message *message);

/* Makes MPI_MESSAGE_NO_PROC usable. */
void pc_probes_start(void);

/* What a receive or a probe reports for MPI_PROC_NULL. */
static inline struct pc_status pc_no_process_status(void)
{
    return (struct pc_status){.source = PC_PROC_NULL, .tag = PC_ANY_TAG, .filled = true};
}
