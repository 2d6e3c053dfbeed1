#include "collective/board.h"

#include "base/lane.h"
#include "base/memory.h"
#include "base/prefetch.h"
#include "collective/collective.h"
#include "job/job.h"
#include "message/progress.h"
#include "profile/profile.h"

#include <sys/mman.h>

enum {
    MOST_BOARDS = 64, /* that one process is on */
    PAGE = 4096,
};

struct pc_board_head {
    _Alignas(sizeof(struct pc_slot)) atomic_int departures;
};

static int open_boards;

static size_t trays_offset(int size)
{
    size_t slots = (size_t)size * PC_BOARD_SLOTS * sizeof(struct pc_slot);
    return (size_t)pc_round_up((int64_t)(sizeof(struct pc_board_head) + slots), PAGE);
}

static size_t board_bytes(int size)
{
    return trays_offset(size) + (size_t)size * PC_BOARD_TRAYS * PC_TRAY_BYTES;
}

/* All members give the same answer. */
static bool can_have_board(const struct pc_comm *comm)
{
    const struct pc_group *group = comm->local;
    if (pc_comm_is_inter(comm) || group->size == 1 || group->size > PC_BOARD_MOST_RANKS)
        return false;
    for (int rank = 0; rank < group->size; rank++)
        if (pc_process_job(pc_group_process(group, rank)) != pc_self.job)
            return false;
    return true;
}

/* Each becomes the largest that any rank has. Returns false if the ranks are in different calls. */
static bool agree(struct pc_comm *comm, int64_t *numbers, int count)
{
    struct pc_data data = {numbers, count, pc_builtin_type(PC_INT64_T)};
    return pc_allreduce(NULL, &data, pc_builtin_op(PC_MAX), comm, PC_BLOCKING) == 0;
}

static struct pc_board *new_board(const struct pc_comm *comm, struct pc_board_head *head)
{
    int size = comm->local->size;
    struct pc_board *board = pc_alloc(sizeof *board + (size_t)size * sizeof(struct pc_bell *));
    board->rank = comm->rank;
    board->size = size;
    board->head = head;
    board->slots = (struct pc_slot *)(head + 1);
    board->trays = (char *)head + trays_offset(size);
    for (int rank = 0; rank < size; rank++)
        board->bells[rank] = &pc_process_seat(pc_group_process(comm->local, rank))->bell;
    return board;
}

struct pc_board *pc_board_open(struct pc_comm *comm)
{
    enum { OFFSET, REFUSED, FACTS };
    if (!can_have_board(comm))
        return NULL;
    struct pc_segment *segment = &pc_self.job->segment;
    size_t bytes = board_bytes(comm->local->size);
    int64_t facts[FACTS] = {[REFUSED] = open_boards++ >= MOST_BOARDS};
    uint64_t claim = comm->rank == 0 && !facts[REFUSED] ? pc_segment_claim(segment, bytes) : 0;
    facts[OFFSET] = (int64_t)claim;
    bool granted = agree(comm, facts, FACTS) && facts[OFFSET] && !facts[REFUSED];
    void *head = granted ? pc_segment_map(segment, (uint64_t)facts[OFFSET], bytes) : NULL;
    int64_t unmapped = !head;
    if (granted && agree(comm, &unmapped, 1) && !unmapped) {
        struct pc_board *board = new_board(comm, head);
        board->offset = (uint64_t)facts[OFFSET];
        return board;
    }
    if (head)
        munmap(head, bytes);
    if (claim)
        pc_segment_give_back(segment, claim, bytes);
    open_boards--;
    return NULL;
}

void pc_board_close(struct pc_board *board)
{
    size_t bytes = board_bytes(board->size);
    bool is_last = atomic_fetch_add(&board->head->departures, 1) == board->size - 1;
    munmap(board->head, bytes);
    if (is_last)
        pc_segment_give_back(&pc_self.job->segment, board->offset, bytes);
    open_boards--;
    free(board);
}

/* Any rank may be waiting, if only for a slot to become free. */
static void ring_all(const struct pc_board *board)
{
    int rank = 0;
    while (rank < board->size && pc_bell_is_quiet(board->bells[rank]))
        rank++;
    if (pc_likely(rank == board->size))
        return;
    pc_fence();
    for (; rank < board->size; rank++)
        if (rank != board->rank)
            pc_bell_wake(board->bells[rank]);
}

void pc_board_post(const struct pc_call *call, int64_t bytes)
{
    const struct pc_board *board = call->board;
    struct pc_slot *slot = pc_board_slot(board, board->round, board->rank);
    slot->tag = (uint16_t)call->tag;
    slot->stamp = call->stamp;
    slot->bytes = bytes;
    /* Pairs with the acquire in have_posted: the payload is visible before the mark, and this
     * rank's reads of earlier rounds are over. */
    atomic_store_explicit(&slot->round, (uint16_t)board->round, memory_order_release);
    ring_all(board);
}

struct roll_call {
    const struct pc_slot *next, *end, *own;
    uint16_t round;
};

/* A slot may have moved on to a later round, unless this rank is yet to read it. */
static bool have_posted(void *argument)
{
    struct roll_call *roll = argument;
    for (; roll->next < roll->end; roll->next++) {
        if (roll->next == roll->own)
            continue;
        uint16_t mark = atomic_load_explicit(&roll->next->round, memory_order_acquire);
        if ((int16_t)(mark - roll->round) < 0)
            return false;
    }
    return true;
}

/* A roll call that tells the profile which rank is holding it up. */
struct observed_roll_call {
    struct roll_call *roll;
    const struct pc_board *board;
};

static bool have_posted_observed(void *argument)
{
    const struct observed_roll_call *observed = argument;
    const struct pc_board *board = observed->board;
    if (have_posted(observed->roll))
        return true;
    struct pc_bell *bell = board->bells[(observed->roll->next - board->slots) % board->size];
    const struct pc_seat *seat = PC_CONTAINER(bell, struct pc_seat, bell);
    pc_profile_heard((int)(seat - pc_self.job->segment.header->seats), observed);
    return false;
}

void pc_board_await(struct pc_board *board, uint64_t round, int first, int end)
{
    const struct pc_slot *row = pc_board_slot(board, round, 0);
    struct roll_call roll = {row + first, row + end, row + board->rank, (uint16_t)round};
    if (!have_posted(&roll)) {
        if (pc_unlikely(pc_lane.observed))
            pc_wait_until(have_posted_observed, &(struct observed_roll_call){&roll, board});
        else
            pc_wait_until(have_posted, &roll);
    }
    if (end - first == board->size)
        board->reached = round;
}

int pc_board_hear(const struct pc_call *call, int64_t bytes, int first, int end)
{
    struct pc_board *board = call->board;
    if (end - first == board->size)
        pc_prepare_to_write(pc_board_slot(board, board->round + 1, board->rank));
    pc_board_await(board, board->round, first, end);
    for (int rank = first; rank < end; rank++) {
        if (rank == board->rank)
            continue;
        const struct pc_slot *slot = pc_board_slot(board, board->round, rank);
        struct pc_arrival arrival = {rank, slot->stamp, slot->bytes,
                                     bytes == PC_ANY_BYTES ? slot->bytes : bytes};
        if (pc_unlikely(!pc_arrival_agrees(call, &arrival)))
            return pc_disagreement(call, &arrival);
        if (pc_unlikely(slot->tag != (uint16_t)call->tag))
            return pc_out_of_order(call, rank);
    }
    return 0;
}

int pc_board_review(const struct pc_board *board, struct pc_comm *comm)
{
    uint64_t oldest = board->round < PC_BOARD_SLOTS ? 1 : board->round - PC_BOARD_SLOTS + 2;
    for (uint64_t round = oldest; round <= board->round; round++) {
        struct pc_call call = {comm, .stamp = pc_board_slot(board, round, board->rank)->stamp};
        for (int rank = 0; rank < board->size; rank++) {
            const struct pc_slot *slot = pc_board_slot(board, round, rank);
            if (atomic_load_explicit(&slot->round, memory_order_acquire) == (uint16_t)round &&
                (slot->stamp ^ call.stamp) & ~(uint32_t)PC_STAMP_SPOILED)
                return pc_disagreement(&call, &(struct pc_arrival){rank, slot->stamp, 0, 0});
        }
    }
    return 0;
}
