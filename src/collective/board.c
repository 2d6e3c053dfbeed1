#include "collective/board.h"

#include "base/clock.h"
#include "base/lane.h"
#include "base/memory.h"
#include "base/prefetch.h"
#include "collective/collective.h"
#include "message/progress.h"
#include "profile/profile.h"

#include <sched.h>
#include <sys/mman.h>

enum {
    MOST_BOARDS = 64, /* that one process is on */
    PAGE = 4096,
    LINGERING = 20000, /* nanoseconds in one round; a few turns of other ranks */
};

struct pc_board_head {
    _Alignas(sizeof(struct pc_slot)) atomic_int departures;
    _Atomic int16_t cores[PC_BOARD_MOST_RANKS]; /* where each crowded rank last waited */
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
    const struct pc_board *board;
    const struct pc_slot *next, *end, *own;
    uint16_t round;
    bool has_lingered;
};

/* A slot may have moved on to a later round, unless this rank is yet to read it. */
static bool has_posted(const struct pc_slot *slot, uint16_t round)
{
    return (int16_t)(atomic_load_explicit(&slot->round, memory_order_acquire) - round) >= 0;
}

static bool have_posted(void *argument)
{
    struct roll_call *roll = argument;
    for (; roll->next < roll->end; roll->next++)
        if (roll->next != roll->own && !has_posted(roll->next, roll->round))
            return false;
    return true;
}

/* The same, and tells the profile which rank is holding it up. */
static bool have_posted_observed(void *argument)
{
    struct roll_call *roll = argument;
    const struct pc_board *board = roll->board;
    if (have_posted(roll))
        return true;
    struct pc_bell *bell = board->bells[(roll->next - board->slots) % board->size];
    const struct pc_seat *seat = PC_CONTAINER(bell, struct pc_seat, bell);
    pc_profile_heard((int)(seat - pc_self.job->segment.header->seats), roll);
    return false;
}

static bool is_last_on_its_core(const struct roll_call *roll)
{
    _Atomic int16_t *cores = roll->board->head->cores;
    int16_t core = (int16_t)sched_getcpu();
    if (atomic_load_explicit(&cores[roll->board->rank], memory_order_relaxed) != core)
        atomic_store_explicit(&cores[roll->board->rank], core, memory_order_relaxed);
    const struct pc_slot *row = roll->own - roll->board->rank;
    for (const struct pc_slot *slot = roll->next; slot < roll->end; slot++)
        if (atomic_load_explicit(&cores[slot - row], memory_order_relaxed) == core &&
            !has_posted(slot, roll->round))
            return false;
    return true;
}

/* Where ranks share cores, the last of a core's ranks to post spins for a while. A yield would only
 * pass the core round the others, which wait for the same. */
static bool have_posted_soon(void *argument)
{
    struct roll_call *roll = argument;
    if (have_posted(roll))
        return true;
    if (roll->has_lingered || !is_last_on_its_core(roll))
        return false;
    roll->has_lingered = true;
    for (int64_t end = pc_nanoseconds() + LINGERING; pc_nanoseconds() < end; pc_relax())
        if (have_posted(roll))
            return true;
    return false;
}

void pc_board_await(struct pc_board *board, uint64_t round, int first, int end)
{
    const struct pc_slot *row = pc_board_slot(board, round, 0);
    struct roll_call roll = {board,           row + first, row + end, row + board->rank,
                             (uint16_t)round, false};
    bool is_everyone = end - first == board->size;
    if (!have_posted(&roll)) {
        bool lingers = pc_self.crowded && is_everyone && round == board->round;
        pc_wait_until(pc_lane.observed ? have_posted_observed
                      : lingers        ? have_posted_soon
                                       : have_posted,
                      &roll);
    }
    if (is_everyone)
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

int pc_board_take(const struct pc_call *call, int sender, struct pc_data to, struct pc_data from)
{
    struct pc_arrival arrival = {sender, call->stamp, pc_data_size(&from), pc_data_size(&to)};
    if (pc_unlikely(!pc_arrival_agrees(call, &arrival)))
        return pc_disagreement(call, &arrival);
    pc_data_copy(&to, &from, arrival.bytes);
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
