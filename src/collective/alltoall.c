/* All-to-all. Blocks go straight to their rank, unless they are short and the ranks are many. */
#include "collective/algorithms.h"

enum {
    MOST_RANKS_FOR_DIRECT = 16,
    LONG_BLOCK = 512,
    PEERS_AT_ONCE = 64, /* bounds the transfers in flight, and what waits at a late rank */
};

/* Listed all-to-alls are often sparse, so their empty blocks make no message. */
static bool is_skipped(const struct pc_schedule *schedule, const struct pc_data *block)
{
    uint32_t kind = schedule->call.stamp & PC_STAMP_KIND;
    return (kind == PC_CALL_ALLTOALLV || kind == PC_CALL_ALLTOALLW) && !pc_data_size(block);
}

static int peer_count(const struct pc_schedule *schedule)
{
    const struct pc_comm *comm = schedule->call.comm;
    return pc_comm_is_inter(comm) ? comm->target->size : schedule->size;
}

static void add_block(struct pc_schedule *schedule, int rank, const struct pc_blocks *blocks,
                      void (*add)(struct pc_schedule *, int, struct pc_data))
{
    if (rank >= peer_count(schedule))
        return;
    struct pc_data block = pc_block(blocks, rank);
    if (!is_skipped(schedule, &block))
        add(schedule, rank, block);
}

void pc_add_exchange(struct pc_schedule *schedule, const struct pc_blocks *send,
                     const struct pc_blocks *receive)
{
    bool across = pc_comm_is_inter(schedule->call.comm);
    int rank = schedule->rank, circle = (int)pc_max(schedule->size, peer_count(schedule));
    for (int distance = across ? 0 : 1; distance < circle; distance++) {
        if (distance % PEERS_AT_ONCE == 0)
            pc_add_wait(schedule);
        add_block(schedule, (rank + distance) % circle, send, pc_add_send_across);
        add_block(schedule, (rank - distance + circle) % circle, receive, pc_add_receive_across);
    }
    if (!across)
        pc_add_copy(schedule, pc_block(receive, rank), pc_block(send, rank));
    pc_add_wait(schedule);
}

/* In each round the ranks pair off and swap, so one block of scratch space is enough. */
static void add_swaps(struct pc_schedule *schedule, const struct pc_blocks *blocks)
{
    int rank = schedule->rank, size = schedule->size;
    int64_t longest = 0;
    for (int peer = 0; peer < size; peer++) {
        struct pc_data block = pc_block(blocks, peer);
        if (peer != rank)
            longest = pc_max(longest, pc_data_size(&block));
    }
    struct pc_data outgoing = pc_add_scratch_bytes(schedule, longest);
    for (int round = 0; round < size; round++) {
        int peer = (round - rank + size) % size;
        struct pc_data block = pc_block(blocks, peer);
        if (peer == rank || is_skipped(schedule, &block))
            continue;
        outgoing.count = pc_data_size(&block);
        pc_add_copy(schedule, outgoing, block);
        pc_add_send(schedule, peer, outgoing);
        pc_add_receive(schedule, peer, block);
        pc_add_wait(schedule);
    }
}

static void add_direct(struct pc_schedule *schedule, const struct pc_blocks *send,
                       const struct pc_blocks *receive)
{
    if (send)
        pc_add_exchange(schedule, send, receive);
    else
        add_swaps(schedule, receive);
}

/* Copies the blocks whose index has `bit` set into a parcel, or back. Returns the part used. */
static struct pc_data add_parcel_copy(struct pc_schedule *schedule, const struct pc_blocks *blocks,
                                      int bit, struct pc_data parcel, bool packs)
{
    int64_t used = 0;
    for (int first = bit; first < schedule->size; first += 2 * bit) {
        struct pc_data run =
            pc_block_range(blocks, first, (int)pc_min(first + bit, schedule->size));
        struct pc_data part = pc_items(&parcel, used, run.count);
        pc_add_copy(schedule, packs ? part : run, packs ? run : part);
        used += run.count;
    }
    return pc_items(&parcel, 0, used);
}

/* Bruck's algorithm. A block's index in `moving` is the distance that it has to go, and it makes
 * one hop for each bit of that. */
static void add_hops(struct pc_schedule *schedule, const struct pc_blocks *send,
                     const struct pc_blocks *receive)
{
    int rank = schedule->rank, size = schedule->size;
    struct pc_data packed = pc_bytes(NULL, receive->count * receive->type->size);
    struct pc_blocks moving = pc_add_scratch_blocks(schedule, pc_blocks_like(&packed), 0, size);
    struct pc_data outgoing = pc_add_scratch_bytes(schedule, size / 2 * packed.count);
    struct pc_data incoming = pc_add_scratch_like(schedule, outgoing);
    for (int distance = 0; distance < size; distance++)
        pc_add_copy(schedule, pc_block(&moving, distance),
                    pc_block(send, (rank + distance) % size));
    for (int bit = 1; bit < size; bit *= 2) {
        struct pc_data parcel = add_parcel_copy(schedule, &moving, bit, outgoing, true);
        pc_add_send(schedule, (rank + bit) % size, parcel);
        pc_add_receive(schedule, (rank - bit + size) % size, pc_items(&incoming, 0, parcel.count));
        pc_add_wait(schedule);
        add_parcel_copy(schedule, &moving, bit, incoming, false);
    }
    for (int distance = 0; distance < size; distance++)
        pc_add_copy(schedule, pc_block(receive, (rank - distance + size) % size),
                    pc_block(&moving, distance));
}

/* Unless some rank would be the agent for so many hosts that logarithmic rounds are better. */
static bool goes_in_levels(const struct pc_schedule *schedule, int64_t block_bytes)
{
    const struct pc_hosts *hosts = schedule->call.hosts;
    return pc_has_levels(schedule) && !pc_comm_is_inter(schedule->call.comm) &&
           hosts->count / hosts->fewest <= MOST_RANKS_FOR_DIRECT &&
           !pc_choose_long(block_bytes >= LONG_BLOCK);
}

int pc_alltoall(const struct pc_data *send, const struct pc_data *receive, struct pc_comm *comm,
                struct pc_form form)
{
    struct pc_call call = pc_call_begin(PC_CALL_ALLTOALL, PC_NO_ROOT, comm, form);
    int error = call.board ? pc_board_alltoall(&call, send, receive) : PC_BY_SCHEDULE;
    if (error != PC_BY_SCHEDULE)
        return error;
    struct pc_schedule *schedule = pc_schedule_new(&call, NULL);
    struct pc_blocks from = pc_blocks_like(send ? send : receive), to = pc_blocks_like(receive);
    if (goes_in_levels(schedule, pc_data_size(receive)))
        pc_add_alltoall_in_levels(schedule, &from, &to);
    else if (pc_comm_is_inter(comm) || pc_choose_long(schedule->size <= MOST_RANKS_FOR_DIRECT ||
                                                      pc_data_size(receive) >= LONG_BLOCK))
        add_direct(schedule, send ? &from : NULL, &to);
    else
        add_hops(schedule, &from, &to);
    return pc_schedule_submit(schedule);
}

int pc_alltoallv(const struct pc_blocks *send, const struct pc_blocks *receive,
                 struct pc_comm *comm, struct pc_form form)
{
    enum pc_call_kind kind = receive->types ? PC_CALL_ALLTOALLW : PC_CALL_ALLTOALLV;
    struct pc_call call = pc_call_begin(kind, PC_NO_ROOT, comm, form);
    int error =
        call.board ? pc_board_alltoallv(&call, send ? send : receive, receive) : PC_BY_SCHEDULE;
    if (error != PC_BY_SCHEDULE)
        return error;
    struct pc_schedule *schedule = pc_schedule_new(&call, NULL);
    add_direct(schedule, send, receive);
    return pc_schedule_submit(schedule);
}
