/* The collectives. Arguments are checked already. A buffer is NULL where the user passed
 * MPI_IN_PLACE, and where it has no meaning on this rank.
 *
 * All ranks start the calls on one communicator in the same order. Lists of counts, displacements
 * and types are read only during the call. With a predefined operation, starting a nonblocking
 * call neither waits nor unlocks. A pc_data that stands for a block per rank describes the first.
 */
#pragma once

#include "collective/blocks.h"
#include "collective/form.h"
#include "context/comm.h"
#include "type/op.h"

int pc_barrier(struct pc_comm *comm, struct pc_form form);
int pc_bcast(const struct pc_data *data, int root, struct pc_comm *comm, struct pc_form form);

int pc_gather(const struct pc_data *send, const struct pc_data *receive, int root,
              struct pc_comm *comm, struct pc_form form);
int pc_gatherv(const struct pc_data *send, const struct pc_blocks *receive, int root,
               struct pc_comm *comm, struct pc_form form);
int pc_scatter(const struct pc_data *send, const struct pc_data *receive, int root,
               struct pc_comm *comm, struct pc_form form);
int pc_scatterv(const struct pc_blocks *send, const struct pc_data *receive, int root,
                struct pc_comm *comm, struct pc_form form);

int pc_allgather(const struct pc_data *send, const struct pc_data *receive, struct pc_comm *comm,
                 struct pc_form form);
int pc_allgatherv(const struct pc_data *send, const struct pc_blocks *receive, struct pc_comm *comm,
                  struct pc_form form);

int pc_alltoall(const struct pc_data *send, const struct pc_data *receive, struct pc_comm *comm,
                struct pc_form form);

/* Also MPI_Alltoallw, if the blocks have their own types. */
int pc_alltoallv(const struct pc_blocks *send, const struct pc_blocks *receive,
                 struct pc_comm *comm, struct pc_form form);

int pc_reduce(const struct pc_data *send, const struct pc_data *receive, struct pc_op *op, int root,
              struct pc_comm *comm, struct pc_form form);
int pc_allreduce(const struct pc_data *send, const struct pc_data *receive, struct pc_op *op,
                 struct pc_comm *comm, struct pc_form form);
int pc_reduce_scatter_block(const struct pc_data *send, const struct pc_data *receive,
                            struct pc_op *op, struct pc_comm *comm, struct pc_form form);

/* Both buffers list every rank's count, and no displacements. */
int pc_reduce_scatter(const struct pc_blocks *send, const struct pc_blocks *receive,
                      struct pc_op *op, struct pc_comm *comm, struct pc_form form);

/* Only on intracommunicators. pc_exscan leaves rank 0's buffer alone. */
int pc_scan(const struct pc_data *send, const struct pc_data *receive, struct pc_op *op,
            struct pc_comm *comm, struct pc_form form);
int pc_exscan(const struct pc_data *send, const struct pc_data *receive, struct pc_op *op,
              struct pc_comm *comm, struct pc_form form);

/* Only on communicators with a topology. */
int pc_neighbor_allgather(const struct pc_data *send, const struct pc_data *receive,
                          struct pc_comm *comm, struct pc_form form);
int pc_neighbor_allgatherv(const struct pc_data *send, const struct pc_blocks *receive,
                           struct pc_comm *comm, struct pc_form form);
int pc_neighbor_alltoall(const struct pc_data *send, const struct pc_data *receive,
                         struct pc_comm *comm, struct pc_form form);
int pc_neighbor_alltoallv(const struct pc_blocks *send, const struct pc_blocks *receive,
                          struct pc_comm *comm, struct pc_form form);

/* The barrier in MPI_Finalize, which no barrier of the user's can be taken for. */
int pc_final_barrier(struct pc_comm *comm);

/* For when all ranks have ended their calls on a communicator. Fails if one made a call that this
 * rank did not, which neither could see at the time: for one, if both were a broadcast's root. */
int pc_collectives_review(struct pc_comm *comm);
