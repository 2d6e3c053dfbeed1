/* Allgather. Short blocks spread in logarithmic rounds, and long ones go straight to each rank. */
#include "collective/algorithms.h"
#include "collective/lineup.h"

enum { MOST_RANKS_FOR_DIRECT = 4, LONG_BLOCK = 16 << 10 };

static bool goes_directly(int ranks, int64_t block_bytes)
{
    return pc_choose_long(ranks <= MOST_RANKS_FOR_DIRECT || block_bytes >= LONG_BLOCK);
}

/* A run of blocks that passes the last one and goes on at the first makes two messages. */
static void add_run(struct pc_schedule *schedule, int peer, const struct pc_blocks *blocks,
                    int first, int count, void (*add)(struct pc_schedule *, int, struct pc_data))
{
    int size = schedule->size, end = first + count;
    add(schedule, peer, pc_block_range(blocks, first, end < size ? end : size));
    if (end > size)
        add(schedule, peer, pc_block_range(blocks, 0, end - size));
}

/* Bruck's algorithm, without its rotations: the run that starts at a rank's block doubles. */
void pc_add_spread(struct pc_schedule *schedule, const struct pc_blocks *blocks, int sated)
{
    int rank = schedule->rank, size = schedule->size;
    for (int have = 1; have < size; have *= 2) {
        int count = (int)pc_min(have, size - have);
        int before = (rank - have + size) % size, after = (rank + have) % size;
        if (before != sated)
            add_run(schedule, before, blocks, rank, count, pc_add_send);
        if (rank != sated)
            add_run(schedule, after, blocks, after, count, pc_add_receive);
        pc_add_wait(schedule);
    }
}

static void add_direct(struct pc_schedule *schedule, const struct pc_data *send,
                       const struct pc_blocks *receive)
{
    struct pc_data own = send ? *send : pc_block(receive, schedule->rank);
    struct pc_blocks copies = pc_blocks_repeating(&own);
    pc_add_exchange(schedule, &copies, receive);
}

void pc_add_allgather(struct pc_schedule *schedule, const struct pc_blocks *blocks)
{
    if (goes_directly(schedule->size, pc_mean_block_bytes(blocks, schedule->size)))
        add_direct(schedule, NULL, blocks);
    else
        pc_add_spread(schedule, blocks, PC_NO_ROOT);
}

static void add_within(struct pc_schedule *schedule, const struct pc_data *send,
                       const struct pc_blocks *receive, int64_t mean_block_bytes)
{
    if (pc_has_levels(schedule)) {
        pc_add_allgather_in_levels(schedule, send, receive);
    } else if (goes_directly(schedule->size, mean_block_bytes)) {
        add_direct(schedule, send, receive);
    } else {
        struct pc_lineup lineup = pc_add_lineup(schedule, receive, true);
        pc_add_lineup_entry(schedule, &lineup, send);
        pc_add_spread(schedule, &lineup.blocks, PC_NO_ROOT);
        pc_add_lineup_drain(schedule, &lineup);
    }
}

static void add_through_leaders(struct pc_schedule *schedule, const struct pc_data *send,
                                const struct pc_blocks *receive)
{
    struct pc_data theirs = pc_block_range(receive, 0, schedule->call.comm->target->size);
    pc_add_leaders_swap(schedule, pc_add_gather_to_leader(schedule, *send), theirs);
    pc_add_bcast(schedule, theirs, 0);
}

int pc_allgather(const struct pc_data *send, const struct pc_data *receive, struct pc_comm *comm,
                 struct pc_form form)
{
    struct pc_call call = pc_call_begin(PC_CALL_ALLGATHER, PC_NO_ROOT, comm, form);
    int error = call.board ? pc_board_allgather(&call, send, receive) : PC_BY_SCHEDULE;
    if (error != PC_BY_SCHEDULE)
        return error;
    struct pc_schedule *schedule = pc_schedule_new(&call, NULL);
    struct pc_blocks blocks = pc_blocks_like(receive);
    if (!pc_comm_is_inter(comm))
        add_within(schedule, send, &blocks, pc_data_size(receive));
    else if (!pc_comm_spans_hosts(comm) &&
             goes_directly((int)pc_max(schedule->size, comm->target->size),
                           pc_max(pc_data_size(send), pc_data_size(receive))))
        add_direct(schedule, send, &blocks);
    else
        add_through_leaders(schedule, send, &blocks);
    return pc_schedule_submit(schedule);
}

static int64_t listed_bytes(const struct pc_blocks *blocks, int size)
{
    int64_t items = 0;
    for (int i = 0; i < size; i++)
        items += pc_number(blocks->counts, i);
    return items * blocks->type->size;
}

/* No rank knows the sizes of its own group's blocks, so each sends to the other group's leader. */
static void add_through_other_leader(struct pc_schedule *schedule, const struct pc_data *send,
                                     const struct pc_blocks *receive)
{
    int others = schedule->call.comm->target->size;
    struct pc_data all = pc_add_scratch_bytes(schedule, listed_bytes(receive, others));
    pc_add_send_across(schedule, 0, *send);
    for (int64_t rank = 0, at = 0; schedule->rank == 0 && rank < others; rank++) {
        int64_t bytes = pc_number(receive->counts, rank) * receive->type->size;
        pc_add_receive_across(schedule, (int)rank, pc_items(&all, at, bytes));
        at += bytes;
    }
    pc_add_wait(schedule);
    pc_add_bcast(schedule, all, 0);
    for (int64_t rank = 0, at = 0; rank < others; rank++) {
        struct pc_data block = pc_block(receive, (int)rank);
        pc_add_copy(schedule, block, pc_items(&all, at, pc_data_size(&block)));
        at += pc_data_size(&block);
    }
}

int pc_allgatherv(const struct pc_data *send, const struct pc_blocks *receive, struct pc_comm *comm,
                  struct pc_form form)
{
    struct pc_call call = pc_call_begin(PC_CALL_ALLGATHERV, PC_NO_ROOT, comm, form);
    int error = call.board ? pc_board_allgatherv(&call, send, receive) : PC_BY_SCHEDULE;
    if (error != PC_BY_SCHEDULE)
        return error;
    struct pc_schedule *schedule = pc_schedule_new(&call, NULL);
    if (!pc_comm_is_inter(comm))
        add_within(schedule, send, receive, listed_bytes(receive, schedule->size) / schedule->size);
    else if (pc_comm_spans_hosts(comm))
        add_through_other_leader(schedule, send, receive);
    else
        add_direct(schedule, send, receive);
    return pc_schedule_submit(schedule);
}
