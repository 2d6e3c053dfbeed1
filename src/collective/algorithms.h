/* The algorithms that other algorithms are made of. Each adds steps among the schedule's team,
 * unless it says otherwise, and ends with a wait.
 *
 * Most calls have two algorithms: one with few rounds for short messages, and one that moves few
 * bytes for long ones. The choice must rest only on facts that all ranks share: sizes in bytes,
 * never datatypes or addresses.
 */
#pragma once

#include "base/settings.h"
#include "collective/board_calls.h"
#include "collective/collective.h"
#include "collective/levels.h"
#include "collective/tree.h"

/* Whether to take the algorithm for long messages, given whether that should be faster. */
static inline bool pc_choose_long(bool is_faster)
{
    int64_t setting = pc_setting(PC_SETTING_COLLECTIVE_ALGORITHM);
    return setting == PC_ALGORITHM_AUTO ? is_faster : setting == PC_ALGORITHM_LONG;
}

static inline struct pc_data pc_nothing(void)
{
    return pc_bytes(NULL, 0);
}

void pc_add_barrier(struct pc_schedule *schedule);
void pc_add_bcast(struct pc_schedule *schedule, struct pc_data data, int root);

/* Move blocks that follow each other up or down the tree. A rank has the blocks of its span. */
void pc_add_tree_gather(struct pc_schedule *schedule, const struct pc_place *place,
                        const struct pc_blocks *blocks);
void pc_add_tree_scatter(struct pc_schedule *schedule, const struct pc_place *place,
                         const struct pc_blocks *blocks);

/* The same, by whichever algorithm suits the size. */
void pc_add_gather(struct pc_schedule *schedule, const struct pc_blocks *blocks, int root);
void pc_add_scatter(struct pc_schedule *schedule, const struct pc_blocks *blocks, int root);

/* Gathers equal blocks in scratch space of rank 0, and returns that there. */
struct pc_data pc_add_gather_to_leader(struct pc_schedule *schedule, struct pc_data send);

/* Each rank has its own of the blocks, which follow each other, and gets all the others in
 * logarithmic rounds. The rank `sated`, unless it is PC_NO_ROOT, has them all already. */
void pc_add_spread(struct pc_schedule *schedule, const struct pc_blocks *blocks, int sated);

/* The same, by whichever algorithm suits the size. */
void pc_add_allgather(struct pc_schedule *schedule, const struct pc_blocks *blocks);

/* Sends a block straight to each rank of the target group, and receives one from each. */
void pc_add_exchange(struct pc_schedule *schedule, const struct pc_blocks *send,
                     const struct pc_blocks *receive);

/* The result may be the input. For a reduction, it is NULL except at the root. */
void pc_add_reduction(struct pc_schedule *schedule, struct pc_data input,
                      const struct pc_data *result, int root);
void pc_add_allreduce(struct pc_schedule *schedule, struct pc_data input, struct pc_data result);

/* Reduces into scratch space of rank 0, and returns that there. */
struct pc_data pc_add_reduce_to_leader(struct pc_schedule *schedule, struct pc_data send);

/* The blocks follow each other. `result` is either this rank's block, or apart from them all. */
void pc_add_reduce_scatter(struct pc_schedule *schedule, const struct pc_blocks *blocks,
                           struct pc_data result);

/* Rank 0 of each group of an intercommunicator sends to the other. Other ranks do nothing. */
static inline void pc_add_leaders_swap(struct pc_schedule *schedule, struct pc_data send,
                                       struct pc_data receive)
{
    if (schedule->rank != 0)
        return;
    pc_add_send_across(schedule, 0, send);
    pc_add_receive_across(schedule, 0, receive);
    pc_add_wait(schedule);
}
