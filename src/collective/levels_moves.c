/* The algorithms in two levels that only move data. */
#include "base/memory.h"
#include "collective/algorithms.h"
#include "collective/lineup.h"

/* The leader gives the others on its host what it has. */
static void add_handout(struct pc_schedule *schedule, struct pc_data data, int root)
{
    pc_add_bcast(schedule, data, pc_among_host(schedule, root));
    pc_among_all(schedule);
}

void pc_add_barrier_in_levels(struct pc_schedule *schedule)
{
    struct pc_data nothing = pc_nothing();
    struct pc_blocks arrivals = pc_blocks_like(&nothing);
    pc_add_gather(schedule, &arrivals, pc_among_host(schedule, PC_NO_ROOT));
    if (pc_among_leaders(schedule, PC_NO_ROOT))
        pc_add_barrier(schedule);
    add_handout(schedule, nothing, PC_NO_ROOT);
}

void pc_add_bcast_in_levels(struct pc_schedule *schedule, struct pc_data data, int root)
{
    if (pc_among_leaders(schedule, root))
        pc_add_bcast(schedule, data, schedule->call.hosts->host_of[root]);
    add_handout(schedule, data, root);
}

/* The root has all blocks. Another rank has packed space for those that may pass through it. */
static struct pc_lineup add_relay(struct pc_schedule *schedule, const struct pc_data *all,
                                  const struct pc_data *own, int root)
{
    const struct pc_hosts *hosts = schedule->call.hosts;
    if (all) {
        struct pc_blocks user = pc_blocks_like(all);
        return pc_add_lineup(schedule, &user, true);
    }
    struct pc_place place = {.span = {hosts->own, hosts->own + 1}};
    if (hosts->own_lane == pc_leading_lane(hosts, hosts->own, root))
        pc_tree_place(hosts->count, hosts->own, hosts->host_of[root], &place);
    struct pc_data packed = pc_bytes(NULL, pc_data_size(own));
    return (struct pc_lineup){.blocks = pc_add_scratch_blocks(schedule, pc_blocks_like(&packed),
                                                              hosts->starts[place.span.first],
                                                              hosts->starts[place.span.end])};
}

void pc_add_gather_in_levels(struct pc_schedule *schedule, const struct pc_data *send,
                             const struct pc_data *receive, int root)
{
    const struct pc_hosts *hosts = schedule->call.hosts;
    struct pc_lineup lineup = add_relay(schedule, receive, send, root);
    struct pc_blocks by_lane = pc_blocks_by_lane(lineup.blocks, hosts);
    struct pc_blocks by_host = pc_blocks_by_host(lineup.blocks, hosts);
    pc_add_lineup_entry(schedule, &lineup, send);
    pc_add_gather(schedule, &by_lane, pc_among_host(schedule, root));
    if (pc_among_leaders(schedule, root))
        pc_add_gather(schedule, &by_host, hosts->host_of[root]);
    pc_among_all(schedule);
    pc_add_lineup_drain(schedule, &lineup);
}

void pc_add_scatter_in_levels(struct pc_schedule *schedule, const struct pc_data *send,
                              const struct pc_data *receive, int root)
{
    const struct pc_hosts *hosts = schedule->call.hosts;
    struct pc_lineup lineup = add_relay(schedule, send, receive, root);
    struct pc_blocks by_lane = pc_blocks_by_lane(lineup.blocks, hosts);
    struct pc_blocks by_host = pc_blocks_by_host(lineup.blocks, hosts);
    pc_add_lineup_fill(schedule, &lineup);
    if (pc_among_leaders(schedule, root))
        pc_add_scatter(schedule, &by_host, hosts->host_of[root]);
    pc_add_scatter(schedule, &by_lane, pc_among_host(schedule, root));
    pc_among_all(schedule);
    if (receive)
        pc_add_copy(schedule, *receive, pc_block(&by_lane, hosts->own_lane));
}

void pc_add_allgather_in_levels(struct pc_schedule *schedule, const struct pc_data *send,
                                const struct pc_blocks *receive)
{
    struct pc_lineup lineup = pc_add_lineup(schedule, receive, true);
    struct pc_data all = pc_block_range(&lineup.blocks, 0, schedule->size);
    struct pc_blocks by_lane = pc_blocks_by_lane(lineup.blocks, schedule->call.hosts);
    struct pc_blocks by_host = pc_blocks_by_host(lineup.blocks, schedule->call.hosts);
    pc_add_lineup_entry(schedule, &lineup, send);
    pc_add_gather(schedule, &by_lane, pc_among_host(schedule, PC_NO_ROOT));
    if (pc_among_leaders(schedule, PC_NO_ROOT))
        pc_add_allgather(schedule, &by_host);
    add_handout(schedule, all, PC_NO_ROOT);
    pc_add_lineup_drain(schedule, &lineup);
}

/* In an all-to-all, each host's ranks take turns to be its agent for another host. An agent
 * collects all that goes there, swaps it with the agent there, and deals out what came. */
struct agency {
    int host;
    int64_t block_bytes;
    struct pc_blocks rows; /* for each lane here, a block for each lane there */
    struct pc_data swapped;
};

static struct agency add_agency(struct pc_schedule *schedule, int host, int64_t block_bytes)
{
    struct pc_data row = pc_bytes(NULL, block_bytes * pc_host_size(schedule->call.hosts, host));
    struct pc_blocks rows =
        pc_add_scratch_blocks(schedule, pc_blocks_like(&row), 0, schedule->size);
    return (struct agency){host, block_bytes, rows,
                           pc_add_scratch_bytes(schedule, row.count * schedule->size)};
}

static void add_collection(struct pc_schedule *schedule, const struct agency *agency,
                           struct pc_data own)
{
    for (int lane = 0; lane < schedule->size; lane++)
        if (lane == schedule->rank)
            pc_add_copy(schedule, pc_block(&agency->rows, lane), own);
        else
            pc_add_receive(schedule, lane, pc_block(&agency->rows, lane));
}

static void add_swap(struct pc_schedule *schedule, const struct agency *agency)
{
    const struct pc_hosts *hosts = schedule->call.hosts;
    int peer = pc_rank_at(hosts, agency->host, hosts->own % pc_host_size(hosts, agency->host));
    struct pc_data collected = pc_bytes(agency->rows.base, agency->swapped.count);
    if (agency->host == hosts->own) {
        pc_add_copy(schedule, agency->swapped, collected);
        return;
    }
    pc_add_send(schedule, peer, collected);
    pc_add_receive(schedule, peer, agency->swapped);
}

/* What came has a row for each lane there, so it is transposed first. */
static void add_deal(struct pc_schedule *schedule, const struct agency *agency, struct pc_data own)
{
    int64_t bytes = agency->block_bytes, senders = pc_host_size(schedule->call.hosts, agency->host);
    for (int lane = 0; lane < schedule->size; lane++) {
        struct pc_data row = pc_block(&agency->rows, lane);
        for (int64_t sender = 0; sender < senders; sender++)
            pc_add_copy(
                schedule, pc_items(&row, sender * bytes, bytes),
                pc_items(&agency->swapped, (sender * schedule->size + lane) * bytes, bytes));
        if (lane == schedule->rank)
            pc_add_copy(schedule, own, row);
        else
            pc_add_send(schedule, lane, row);
    }
}

static void add_agents_work(struct pc_schedule *schedule, const struct pc_blocks *out,
                            const struct pc_blocks *in, int64_t block_bytes)
{
    int hosts = schedule->call.hosts->count, lane = schedule->rank, lanes = schedule->size;
    struct agency *agencies = pc_alloc_array((size_t)hosts / (size_t)lanes + 1, sizeof *agencies);
    for (int host = 0; host < hosts; host++) {
        if (host % lanes != lane) {
            pc_add_send(schedule, host % lanes, pc_block(out, host));
            continue;
        }
        agencies[host / lanes] = add_agency(schedule, host, block_bytes);
        add_collection(schedule, &agencies[host / lanes], pc_block(out, host));
    }
    pc_add_wait(schedule);
    pc_among_all(schedule);
    for (int host = lane; host < hosts; host += lanes)
        add_swap(schedule, &agencies[host / lanes]);
    pc_add_wait(schedule);
    pc_among_host(schedule, PC_NO_ROOT);
    for (int host = 0; host < hosts; host++)
        if (host % lanes == lane)
            add_deal(schedule, &agencies[host / lanes], pc_block(in, host));
        else
            pc_add_receive(schedule, host % lanes, pc_block(in, host));
    pc_add_wait(schedule);
    free(agencies);
}

void pc_add_alltoall_in_levels(struct pc_schedule *schedule, const struct pc_blocks *send,
                               const struct pc_blocks *receive)
{
    struct pc_lineup outgoing = pc_add_lineup(schedule, send, true);
    struct pc_lineup incoming = pc_add_lineup(schedule, receive, true);
    struct pc_blocks out = pc_blocks_by_host(outgoing.blocks, schedule->call.hosts);
    struct pc_blocks in = pc_blocks_by_host(incoming.blocks, schedule->call.hosts);
    pc_add_lineup_fill(schedule, &outgoing);
    pc_among_host(schedule, PC_NO_ROOT);
    add_agents_work(schedule, &out, &in, receive->count * receive->type->size);
    pc_among_all(schedule);
    pc_add_lineup_drain(schedule, &incoming);
}
