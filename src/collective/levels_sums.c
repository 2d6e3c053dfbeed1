/* The reductions in two levels. Each sums every host's ranks, and then the hosts. */
#include "collective/algorithms.h"
#include "collective/lineup.h"

/* A shorter part of an allreduce is not worth its own messages between hosts. */
enum { SHORTEST_PART = 64 << 10 };

/* Returns the host's sum, at its leader: in `space` if there is one, or else wherever it fits. */
static struct pc_data add_host_sum(struct pc_schedule *schedule, struct pc_data input,
                                   const struct pc_data *space, int root)
{
    int leader = pc_among_host(schedule, root);
    if (schedule->size == 1)
        return input;
    bool leads = schedule->rank == leader;
    struct pc_data sum = !leads ? input : space ? *space : pc_add_scratch_like(schedule, input);
    pc_add_reduction(schedule, input, leads ? &sum : NULL, leader);
    return sum;
}

void pc_add_reduction_in_levels(struct pc_schedule *schedule, struct pc_data input,
                                const struct pc_data *result, int root)
{
    struct pc_data sum = add_host_sum(schedule, input, result, root);
    if (pc_among_leaders(schedule, root))
        pc_add_reduction(schedule, sum, result, schedule->call.hosts->host_of[root]);
    pc_among_all(schedule);
}

/* The first lanes of each host take a part each, so that several cores sum and send. */
static void add_allreduce_in_parts(struct pc_schedule *schedule, struct pc_data input,
                                   struct pc_data result, int parts)
{
    pc_among_host(schedule, PC_NO_ROOT);
    struct pc_blocks inputs = pc_blocks_dividing(&input, parts);
    int64_t *counts = pc_add_numbers(schedule, schedule->size);
    for (int lane = 0; lane < schedule->size; lane++)
        counts[lane] = lane < parts ? pc_block(&inputs, lane).count : 0;
    pc_add_displacements(schedule, &inputs, PC_NUMBERS(counts));
    struct pc_blocks sums = inputs;
    sums.base = result.base;
    struct pc_data part = pc_block(&sums, schedule->rank);
    pc_add_reduce_scatter(schedule, &inputs, part);
    if (schedule->rank < parts) {
        pc_among_lane(schedule);
        pc_add_allreduce(schedule, part, part);
        pc_among_host(schedule, PC_NO_ROOT);
    }
    pc_add_allgather(schedule, &sums);
}

void pc_add_allreduce_in_levels(struct pc_schedule *schedule, struct pc_data input,
                                struct pc_data result)
{
    int64_t worthwhile = pc_data_size(&input) / SHORTEST_PART;
    int parts = (int)pc_min(schedule->call.hosts->fewest, pc_max(worthwhile, 2));
    if (parts > 1 && pc_choose_long(worthwhile > 1)) {
        add_allreduce_in_parts(schedule, input, result, parts);
    } else {
        struct pc_data sum = add_host_sum(schedule, input, &result, PC_NO_ROOT);
        if (pc_among_leaders(schedule, PC_NO_ROOT))
            pc_add_allreduce(schedule, sum, result);
        pc_add_bcast(schedule, result, pc_among_host(schedule, PC_NO_ROOT));
    }
    pc_among_all(schedule);
}

void pc_add_reduce_scatter_in_levels(struct pc_schedule *schedule, const struct pc_blocks *blocks,
                                     struct pc_data result)
{
    const struct pc_hosts *hosts = schedule->call.hosts;
    struct pc_lineup lineup = pc_add_lineup(schedule, blocks, false);
    struct pc_data input = pc_block_range(&lineup.blocks, 0, schedule->size);
    struct pc_blocks by_lane = pc_add_scratch_blocks(
        schedule, pc_blocks_by_lane(lineup.blocks, hosts), 0, pc_host_size(hosts, hosts->own));
    struct pc_blocks by_host = pc_blocks_by_host(lineup.blocks, hosts);
    pc_add_lineup_fill(schedule, &lineup);
    by_host.base = add_host_sum(schedule, input, lineup.staged ? &input : NULL, PC_NO_ROOT).base;
    if (pc_among_leaders(schedule, PC_NO_ROOT))
        pc_add_reduce_scatter(schedule, &by_host,
                              pc_block_range(&by_lane, 0, pc_host_size(hosts, hosts->own)));
    pc_add_scatter(schedule, &by_lane, pc_among_host(schedule, PC_NO_ROOT));
    pc_among_all(schedule);
    pc_add_copy(schedule, result, pc_block(&by_lane, hosts->own_lane));
}
