/* The algorithms in two levels, by which data crosses the network once for each host.
 *
 * Each runs one-level algorithms in turn: within each host, and among the hosts' leaders. It is for
 * a schedule that pc_has_levels, and ends with a wait, among all ranks again.
 */
#pragma once

#include "collective/schedule.h"

/* Whether the steps are among all ranks, which are on several hosts, and some share one. */
static inline bool pc_has_levels(const struct pc_schedule *schedule)
{
    const struct pc_hosts *hosts = schedule->call.hosts;
    return pc_unlikely(hosts) && schedule->team.level == PC_AMONG_ALL && hosts->count > 1 &&
           hosts->count < schedule->size;
}

/* Summing by host reorders the ranks, unless each host has a run of them. This never depends on
 * the call or its size, so that all reductions give the same bits. */
static inline bool pc_sums_in_levels(const struct pc_schedule *schedule)
{
    return pc_has_levels(schedule) && (schedule->op->commutes || schedule->call.hosts->in_order);
}

void pc_add_barrier_in_levels(struct pc_schedule *schedule);
void pc_add_bcast_in_levels(struct pc_schedule *schedule, struct pc_data data, int root);

/* The buffer with all blocks is NULL except at the root, where the other is NULL in place. */
void pc_add_gather_in_levels(struct pc_schedule *schedule, const struct pc_data *send,
                             const struct pc_data *receive, int root);
void pc_add_scatter_in_levels(struct pc_schedule *schedule, const struct pc_data *send,
                              const struct pc_data *receive, int root);

void pc_add_allgather_in_levels(struct pc_schedule *schedule, const struct pc_data *send,
                                const struct pc_blocks *receive);
void pc_add_alltoall_in_levels(struct pc_schedule *schedule, const struct pc_blocks *send,
                               const struct pc_blocks *receive);

/* Like their namesakes in algorithms.h. */
void pc_add_reduction_in_levels(struct pc_schedule *schedule, struct pc_data input,
                                const struct pc_data *result, int root);
void pc_add_allreduce_in_levels(struct pc_schedule *schedule, struct pc_data input,
                                struct pc_data result);

/* `result` may overlap the blocks. */
void pc_add_reduce_scatter_in_levels(struct pc_schedule *schedule, const struct pc_blocks *blocks,
                                     struct pc_data result);
