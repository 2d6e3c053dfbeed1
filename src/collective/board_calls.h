/* The collectives that can run on a board. Each is for a call that has one.
 *
 * Each returns an error class or 0, or PC_BY_SCHEDULE on all ranks if the call is too long.
 */
#pragma once

#include "collective/call.h"
#include "type/op.h"

enum { PC_BY_SCHEDULE = -1 };

int pc_board_barrier(const struct pc_call *call);
int pc_board_bcast(const struct pc_call *call, const struct pc_data *data);
int pc_board_gather(const struct pc_call *call, const struct pc_data *send,
                    const struct pc_data *receive);
int pc_board_scatter(const struct pc_call *call, const struct pc_data *send,
                     const struct pc_data *receive);
int pc_board_allgather(const struct pc_call *call, const struct pc_data *send,
                       const struct pc_data *receive);
int pc_board_alltoall(const struct pc_call *call, const struct pc_data *send,
                      const struct pc_data *receive);

/* `input` is the send buffer, or in place the receive buffer. */
int pc_board_reduce(const struct pc_call *call, const struct pc_data *input,
                    const struct pc_data *receive, struct pc_op *op);
int pc_board_allreduce(const struct pc_call *call, const struct pc_data *input,
                       const struct pc_data *receive, struct pc_op *op);

/* The round of a call whose data goes by schedule. It hears the ranks first to end - 1. */
int pc_board_decline(const struct pc_call *call, int64_t bytes, int first, int end);
