/* The collectives. Arguments are checked already. A buffer is NULL where the user passed
 * MPI_IN_PLACE, and where it has no meaning on this rank.
 */
#pragma once

#include "collective/form.h"
#include "context/comm.h"
#include "type/data.h"
#include "type/op.h"

int pc_barrier(struct pc_comm *comm, struct pc_form form);
int pc_bcast(const struct pc_data *data, int root, struct pc_comm *comm, struct pc_form form);

/* `receive` describes one rank's block. */
int pc_allgather(const struct pc_data *send, const struct pc_data *receive, struct pc_comm *comm,
                 struct pc_form form);
int pc_allreduce(const struct pc_data *send, const struct pc_data *receive, struct pc_op *op,
                 struct pc_comm *comm, struct pc_form form);
