/* The checker behind `mpiexec --check`: a layer between the entry points and the core.
 *
 * While pc_checking is set, the entry point of a row marked `checked` calls pc_checked_X in place
 * of pc_X. The library's own traffic never comes here. A mistake ends the job, whatever the error
 * handler: many are found long after their call, and a program that ignores errors would hide them.
 */
#pragma once

#include "collective/collective.h"
#include "message/receive.h"

PC_GLOBAL bool pc_checking;

/* After the settings are loaded. Safe to call again. */
void pc_checker_start(void);

/* Remembers the current call as the one that made an object, which the user is about to get. */
void pc_note_origin(struct pc_object *object);

/* The end of a session, which is NULL for MPI_Finalize. The first comes before its ranks meet. The
 * second comes afterwards, if it is the last one. */
int pc_check_before_parting(const struct pc_session *session, bool is_last);
void pc_check_after_parting(const struct pc_session *session);

int pc_checked_send(const struct pc_data *data, int dest, int tag, struct pc_comm *comm);
int pc_checked_ssend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm);
int pc_checked_isend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                     struct pc_request **request);
int pc_checked_issend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                      struct pc_request **request);
int pc_checked_send_init(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                         struct pc_request **request);
int pc_checked_ssend_init(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                          struct pc_request **request);
int pc_checked_rsend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm);
int pc_checked_irsend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                      struct pc_request **request);
int pc_checked_rsend_init(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                          struct pc_request **request);
int pc_checked_bsend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm);
int pc_checked_ibsend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                      struct pc_request **request);
int pc_checked_bsend_init(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                          struct pc_request **request);

int pc_checked_recv(const struct pc_data *data, int source, int tag, struct pc_comm *comm,
                    struct pc_status *status);
int pc_checked_irecv(const struct pc_data *data, int source, int tag, struct pc_comm *comm,
                     struct pc_request **request);
int pc_checked_recv_init(const struct pc_data *data, int source, int tag, struct pc_comm *comm,
                         struct pc_request **request);
int pc_checked_mrecv(const struct pc_data *data, struct pc_message *message,
                     struct pc_status *status);
int pc_checked_imrecv(const struct pc_data *data, struct pc_message *message,
                      struct pc_request **request);

int pc_checked_sendrecv(const struct pc_data *send, int dest, int send_tag,
                        const struct pc_data *receive, int source, int receive_tag,
                        struct pc_comm *comm, struct pc_status *status);
int pc_checked_isendrecv(const struct pc_data *send, int dest, int send_tag,
                         const struct pc_data *receive, int source, int receive_tag,
                         struct pc_comm *comm, struct pc_request **request);
int pc_checked_sendrecv_replace(const struct pc_data *data, int dest, int send_tag, int source,
                                int receive_tag, struct pc_comm *comm, struct pc_status *status);
int pc_checked_isendrecv_replace(const struct pc_data *data, int dest, int send_tag, int source,
                                 int receive_tag, struct pc_comm *comm,
                                 struct pc_request **request);

int pc_checked_psend_init(const struct pc_data *partition, int partitions, int dest, int tag,
                          struct pc_comm *comm, struct pc_request **request);
int pc_checked_precv_init(const struct pc_data *partition, int partitions, int source, int tag,
                          struct pc_comm *comm, struct pc_request **request);

int pc_checked_barrier(struct pc_comm *comm, struct pc_form form);
int pc_checked_bcast(const struct pc_data *data, int root, struct pc_comm *comm,
                     struct pc_form form);
int pc_checked_gather(const struct pc_data *send, const struct pc_data *receive, int root,
                      struct pc_comm *comm, struct pc_form form);
int pc_checked_gatherv(const struct pc_data *send, const struct pc_blocks *receive, int root,
                       struct pc_comm *comm, struct pc_form form);
int pc_checked_scatter(const struct pc_data *send, const struct pc_data *receive, int root,
                       struct pc_comm *comm, struct pc_form form);
int pc_checked_scatterv(const struct pc_blocks *send, const struct pc_data *receive, int root,
                        struct pc_comm *comm, struct pc_form form);
int pc_checked_allgather(const struct pc_data *send, const struct pc_data *receive,
                         struct pc_comm *comm, struct pc_form form);
int pc_checked_allgatherv(const struct pc_data *send, const struct pc_blocks *receive,
                          struct pc_comm *comm, struct pc_form form);
int pc_checked_alltoall(const struct pc_data *send, const struct pc_data *receive,
                        struct pc_comm *comm, struct pc_form form);
int pc_checked_alltoallv(const struct pc_blocks *send, const struct pc_blocks *receive,
                         struct pc_comm *comm, struct pc_form form);
int pc_checked_reduce(const struct pc_data *send, const struct pc_data *receive, struct pc_op *op,
                      int root, struct pc_comm *comm, struct pc_form form);
int pc_checked_allreduce(const struct pc_data *send, const struct pc_data *receive,
                         struct pc_op *op, struct pc_comm *comm, struct pc_form form);
int pc_checked_reduce_scatter_block(const struct pc_data *send, const struct pc_data *receive,
                                    struct pc_op *op, struct pc_comm *comm, struct pc_form form);
int pc_checked_reduce_scatter(const struct pc_blocks *send, const struct pc_blocks *receive,
                              struct pc_op *op, struct pc_comm *comm, struct pc_form form);
int pc_checked_scan(const struct pc_data *send, const struct pc_data *receive, struct pc_op *op,
                    struct pc_comm *comm, struct pc_form form);
int pc_checked_exscan(const struct pc_data *send, const struct pc_data *receive, struct pc_op *op,
                      struct pc_comm *comm, struct pc_form form);
int pc_checked_neighbor_allgather(const struct pc_data *send, const struct pc_data *receive,
                                  struct pc_comm *comm, struct pc_form form);
int pc_checked_neighbor_allgatherv(const struct pc_data *send, const struct pc_blocks *receive,
                                   struct pc_comm *comm, struct pc_form form);
int pc_checked_neighbor_alltoall(const struct pc_data *send, const struct pc_data *receive,
                                 struct pc_comm *comm, struct pc_form form);
int pc_checked_neighbor_alltoallv(const struct pc_blocks *send, const struct pc_blocks *receive,
                                  struct pc_comm *comm, struct pc_form form);
