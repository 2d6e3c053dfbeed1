/* The collectives that can run on a board. Each is for a call that has one.
 *
 * Each returns an error class or 0, or PC_BY_SCHEDULE on all ranks if the call is too long. But the
 * senders of a gather or gatherv choose each for itself. If any has chosen the schedule, so does
 * the root, and the other blocks are still on the board: pc_board_holds finds them.
 */
#pragma once

#include "collective/blocks.h"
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

bool pc_board_holds(const struct pc_board *board, int rank, struct pc_data *block);

int pc_board_gatherv(const struct pc_call *call, const struct pc_data *send,
                     const struct pc_blocks *receive);
int pc_board_scatterv(const struct pc_call *call, const struct pc_blocks *send,
                      const struct pc_data *receive);
int pc_board_allgatherv(const struct pc_call *call, const struct pc_data *send,
                        const struct pc_blocks *receive);

/* In place, `send` is `receive`. */
int pc_board_alltoallv(const struct pc_call *call, const struct pc_blocks *send,
                       const struct pc_blocks *receive);

/* `input` is the send buffer, or in place the receive buffer. */
int pc_board_reduce(const struct pc_call *call, const struct pc_data *input,
                    const struct pc_data *receive, struct pc_op *op);
int pc_board_allreduce(const struct pc_call *call, const struct pc_data *input,
                       const struct pc_data *receive, struct pc_op *op);
int pc_board_reduce_scatter(const struct pc_call *call, const struct pc_blocks *input,
                            const struct pc_data *receive, struct pc_op *op);

/* Sums the ranks below `end`, which is this rank or the next. */
int pc_board_scan(const struct pc_call *call, const struct pc_data *input,
                  const struct pc_data *receive, struct pc_op *op, int end);

/* The round of a call whose data goes by schedule. It hears the ranks first to end - 1. */
int pc_board_decline(const struct pc_call *call, int64_t bytes, int first, int end);
