/* A send and a receive in one call. */
#pragma once

#include "message/route.h"

int pc_sendrecv(const struct pc_data *send, int dest, int send_tag, const struct pc_data *receive,
                int source, int receive_tag, struct pc_comm *comm, struct pc_status *status);
int pc_isendrecv(const struct pc_data *send, int dest, int send_tag, const struct pc_data *receive,
                 int source, int receive_tag, struct pc_comm *comm, struct pc_request **request);

int pc_sendrecv_replace(const struct pc_data *data, int dest, int send_tag, int source,
                        int receive_tag, struct pc_comm *comm, struct pc_status *status);
int pc_isendrecv_replace(const struct pc_data *data, int dest, int send_tag, int source,
                         int receive_tag, struct pc_comm *comm, struct pc_request **request);

/* The exchange that a request is one half of, or else the request itself. */
const struct pc_request *pc_exchange_of(const struct pc_request *request);

/* One request for a send and a receive that have started. It takes over both, and frees `copy`. */
struct pc_request *pc_exchange_join(struct pc_request *sending, struct pc_request *receiving,
                                    void *copy);

/* Packs what is about to be replaced into new memory. */
int pc_exchange_copy(const struct pc_data *data, struct pc_data *copy);
