/* Allgather. Short blocks spread in logarithmic rounds, and long ones go straight to each rank. */
#include "base/memory.h"
#include "collective/algorithms.h"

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
    struct pc_data all = pc_block_range(blocks, 0, schedule->size);
    if (goes_directly(schedule->size, pc_data_size(&all) / schedule->size))
        add_direct(schedule, NULL, blocks);
    else
        pc_add_spread(schedule, blocks, PC_NO_ROOT);
}

static void add_allgather_across(struct pc_schedule *schedule, const struct pc_data *send,
                                 const struct pc_data *receive)
{
    int others = schedule->call.comm->target->size;
    struct pc_blocks blocks = pc_blocks_like(receive);
    if (goes_directly((int)pc_max(schedule->size, others),
                      pc_max(pc_data_size(send), pc_data_size(receive)))) {
        add_direct(schedule, send, &blocks);
        return;
    }
    struct pc_data theirs = pc_block_range(&blocks, 0, others);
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
    if (pc_comm_is_inter(comm)) {
        add_allgather_across(schedule, send, receive);
    } else if (goes_directly(schedule->size, pc_data_size(receive))) {
        add_direct(schedule, send, &blocks);
    } else {
        if (send)
            pc_add_copy(schedule, pc_block(&blocks, schedule->rank), *send);
        pc_add_spread(schedule, &blocks, PC_NO_ROOT);
    }
    return pc_schedule_submit(schedule);
}

/* Listed blocks may lie anywhere, so they spread in packed form. */
static void add_packed_spread(struct pc_schedule *schedule, const struct pc_data *send,
                              const struct pc_blocks *receive)
{
    int rank = schedule->rank, size = schedule->size;
    int64_t *sizes = pc_alloc_array(2 * (size_t)size, sizeof *sizes), *starts = sizes + size;
    for (int i = 0; i < size; i++) {
        sizes[i] = pc_number(receive->counts, i) * receive->type->size;
        starts[i] = i ? starts[i - 1] + sizes[i - 1] : 0;
    }
    struct pc_blocks packed = {.type = pc_builtin_type(PC_BYTE),
                               .counts = PC_NUMBERS(sizes),
                               .displacements = PC_NUMBERS(starts)};
    packed = pc_add_scratch_blocks(schedule, packed, 0, size);
    pc_add_copy(schedule, pc_block(&packed, rank), send ? *send : pc_block(receive, rank));
    pc_add_spread(schedule, &packed, PC_NO_ROOT);
    for (int i = 0; i < size; i++)
        if (send || i != rank)
            pc_add_copy(schedule, pc_block(receive, i), pc_block(&packed, i));
    free(sizes);
}

static int64_t mean_block_bytes(const struct pc_blocks *blocks, int size)
{
    int64_t items = 0;
    for (int i = 0; i < size; i++)
        items += pc_number(blocks->counts, i);
    return items * blocks->type->size / size;
}

int pc_allgatherv(const struct pc_data *send, const struct pc_blocks *receive, struct pc_comm *comm,
                  struct pc_form form)
{
    struct pc_call call = pc_call_begin(PC_CALL_ALLGATHERV, PC_NO_ROOT, comm, form);
    struct pc_schedule *schedule = pc_schedule_new(&call, NULL);
    int size = schedule->size;
    /* On an intercommunicator, no rank knows the sizes of its own group's blocks. */
    if (pc_comm_is_inter(comm) || goes_directly(size, mean_block_bytes(receive, size)))
        add_direct(schedule, send, receive);
    else
        add_packed_spread(schedule, send, receive);
    return pc_schedule_submit(schedule);
}
