/* A window's ranks fall into sets of sharers: those that are not remote from each other, or in a
 * shared window those on one host.
 *
 * The first of a set claims one piece of its job's segment for the whole set. It holds a count of
 * the sharers that have left, their control blocks, and their memory in an allocated window. In a
 * created window a set has such a piece if some sharer's memory came from MPI_Alloc_mem, and each
 * such memory is mapped by itself. Any other set shares nothing.
 */
#include "window/sharing.h"

#include "base/error.h"
#include "base/memory.h"
#include "collective/collective.h"
#include "job/job.h"
#include "job/spread.h"
#include "window/control.h"
#include "window/hints.h"
#include "window/memory.h"
#include "window/service.h"

#include <stdio.h>
#include <string.h>

/* What each rank tells the others. */
struct member {
    int64_t size, unit, alignment;
    int32_t wants_gaps;
    int32_t set;    /* the lowest rank that it could share with */
    uint64_t claim; /* of the block from MPI_Alloc_mem that holds its memory, or 0 */
    int64_t offset; /* of its memory in that block, or else in the window's piece; or 0 */
};

static struct pc_segment *segment_of(const struct pc_win *win, int rank)
{
    return &pc_process_job(pc_win_process(win, rank))->segment;
}

static struct pc_segment *home_of(const struct pc_win *win)
{
    return segment_of(win, win->sharers[0]);
}

/* `all` has an item for each rank, and this rank's is filled. */
static int exchange(const struct pc_win *win, void *all, size_t each)
{
    struct pc_data data = pc_bytes(all, (int64_t)each);
    return pc_allgather(NULL, &data, win->comm, PC_BLOCKING);
}

/* Gives every rank the error of the first rank that has one. */
static int agree(const struct pc_win *win, int error)
{
    struct {
        int error;
        char text[PC_ERROR_TEXT];
    } verdict = {.error = error};
    if (error)
        snprintf(verdict.text, sizeof verdict.text, "%s", pc_failure());
    int first = error ? win->comm->rank : win->ranks;
    struct pc_data data = {&first, 1, pc_builtin_type(PC_INT)};
    int trouble = pc_allreduce(NULL, &data, pc_builtin_op(PC_MIN), win->comm, PC_BLOCKING);
    if (trouble || first == win->ranks)
        return trouble;
    data = pc_bytes(&verdict, sizeof verdict);
    if ((trouble = pc_bcast(&data, first, win->comm, PC_BLOCKING)))
        return trouble;
    verdict.text[sizeof verdict.text - 1] = '\0';
    if (first == win->comm->rank)
        return pc_fail(verdict.error, "%s", verdict.text);
    return pc_fail(verdict.error, "on rank %d of the communicator, %s", first, verdict.text);
}

static bool could_share(const struct pc_win *win, int rank)
{
    int process = pc_win_process(win, rank);
    return win->flavor == PC_WIN_FLAVOR_SHARED ? pc_process_host(process) == pc_spread.host
                                               : !pc_process_is_remote(process);
}

static int own_set(const struct pc_win *win)
{
    int rank = 0;
    while (rank < win->comm->rank && !could_share(win, rank))
        rank++;
    return rank;
}

static void list_sharers(struct pc_win *win, const struct member *members)
{
    int *sharers = pc_alloc_array((size_t)win->ranks, sizeof *sharers);
    for (int rank = 0; rank < win->ranks; rank++) {
        if (rank == win->comm->rank)
            win->place = win->sharer_count;
        if (members[rank].set == members[win->comm->rank].set)
            sharers[win->sharer_count++] = rank;
    }
    win->sharers = pc_resize(sharers, (size_t)win->sharer_count, sizeof *sharers);
}

static int require_one_host(const struct pc_win *win, const struct member *members)
{
    for (int rank = 1; rank < win->ranks; rank++)
        if (members[rank].set != members[0].set)
            return pc_fail(PC_ERR_RMA_SHARED,
                           "ranks 0 and %d of comm are on different hosts, and cannot share "
                           "memory. Use MPI_Comm_split_type with MPI_COMM_TYPE_SHARED first.",
                           rank);
    return 0;
}

static int64_t control_offset(const struct pc_win *win, int place)
{
    return PC_CACHE_LINE + place * pc_control_bytes(win->sharer_count);
}

/* Places each sharer's memory after the control blocks. Gives the piece's size and alignment. */
static int lay_out(const struct pc_win *win, struct member *members, int64_t *end,
                   int64_t *alignment)
{
    const int64_t most = (int64_t)PC_SEGMENT_LARGEST_CLAIM;
    bool gaps = true;
    for (int place = 0; place < win->sharer_count; place++) {
        gaps &= members[win->sharers[place]].wants_gaps != 0;
        *alignment = pc_max(*alignment, members[win->sharers[place]].alignment);
    }
    gaps |= win->flavor == PC_WIN_FLAVOR_ALLOCATE;
    *end = pc_round_up(*end, gaps ? 1 : *alignment);
    for (int place = 0; place < win->sharer_count; place++) {
        struct member *member = &members[win->sharers[place]];
        if (*alignment > most || member->size > most - *end)
            return pc_fail(PC_ERR_NO_MEM, "the ranks ask for more than %lld bytes in all.",
                           (long long)most);
        if (gaps && member->size == 0)
            continue;
        int64_t own_pages = member->size >= PC_PAGE ? PC_PAGE : 1;
        member->offset = pc_round_up(*end, gaps ? pc_max(member->alignment, own_pages) : 1);
        *end = member->offset + member->size;
    }
    return 0;
}

/* Collective. Gives each sharer the claim of the first, which is 0 if that has none. */
static int learn_claim(struct pc_win *win)
{
    uint64_t *claims = pc_alloc_array((size_t)win->ranks, sizeof *claims);
    claims[win->comm->rank] = win->claim;
    int error = exchange(win, claims, sizeof *claims);
    if (!error)
        win->claim = claims[win->sharers[0]];
    free(claims);
    return error;
}

/* Collective. It maps nothing unless a piece is `wanted`, and the first sharer could claim it. */
static int map_piece(struct pc_win *win, struct member *members, bool wanted)
{
    struct pc_segment *segment = home_of(win);
    int64_t controls = control_offset(win, win->sharer_count);
    int64_t bytes = controls, alignment = PC_PAGE;
    int error = pc_win_is_allocated(win) ? lay_out(win, members, &bytes, &alignment) : 0;
    win->mapping.bytes = (size_t)bytes;
    if (!error && wanted && win->place == 0 &&
        !(error = pc_pages_claim(segment, bytes, &win->claim)))
        error = pc_pages_reserve(segment, win->claim, controls);
    int trouble = learn_claim(win);
    if (error || trouble || !win->claim)
        return error ? error : trouble;
    const struct member *mine = &members[win->comm->rank];
    if (pc_win_is_allocated(win))
        error = pc_pages_reserve(segment, win->claim + (uint64_t)mine->offset, mine->size);
    return error ? error : pc_pages_map(segment, win->claim, bytes, alignment, &win->mapping);
}

/* Where a mapping fails, packets do the job. */
static bool reach(struct pc_win *win, int place, const struct member *member)
{
    struct pc_target *target = &win->targets[win->sharers[place]];
    if (pc_win_is_allocated(win)) {
        target->base = member->offset ? win->mapping.start + member->offset : NULL;
    } else if (target == pc_win_self(win)) {
        target->base = win->base;
    } else if (member->claim && !pc_pages_map(segment_of(win, target->rank), member->claim,
                                              member->offset + member->size, 1, &target->mapping)) {
        target->base = target->mapping.start + member->offset;
    } else if (member->size) {
        return false;
    }
    target->control = pc_offset(win->mapping.start, control_offset(win, place));
    return target->direct = true;
}

static void reach_sharers(struct pc_win *win, const struct member *members)
{
    if (home_of(win) == &pc_self.job->segment)
        pc_pages_promise(&win->mapping);
    int reached = 0;
    for (int place = 0; place < win->sharer_count; place++)
        reached += reach(win, place, &members[win->sharers[place]]);
    win->base = pc_win_self(win)->base;
    win->calls_between_serving = reached == win->ranks ? PC_WIN_PATIENCE - 1 : 0;
}

static int stand_alone(struct pc_win *win)
{
    struct pc_target *self = pc_win_self(win);
    size_t bytes = (size_t)pc_control_bytes(win->sharer_count);
    if (!(self->control = aligned_alloc(PC_CACHE_LINE, bytes)))
        return pc_fail(PC_ERR_NO_MEM, "there is no memory for the window's lock.");
    memset(self->control, 0, bytes);
    self->base = win->base;
    self->direct = true;
    return 0;
}

static void describe_target(struct pc_win *win, int rank, const struct member *member)
{
    struct pc_target *target = &win->targets[rank];
    target->rank = rank;
    target->remote = pc_process_is_remote(pc_win_process(win, rank));
    target->size = member->size;
    target->unit = member->unit;
    target->units =
        target->size > 0 && target->unit > 0 ? (target->size - 1) / target->unit + 1 : 0;
    pc_list_init(&target->traffic.operations);
    pc_list_init(&target->traffic.fetches);
    pc_list_init(&target->traffic.stores);
}

static int set_up_targets(struct pc_win *win, struct member *members)
{
    int error = win->flavor == PC_WIN_FLAVOR_SHARED ? require_one_host(win, members) : 0;
    if (error)
        return error;
    list_sharers(win, members);
    bool any_shares = pc_win_is_allocated(win), shares = any_shares;
    for (int rank = 0; rank < win->ranks; rank++) {
        describe_target(win, rank, &members[rank]);
        any_shares |= members[rank].claim != 0;
        shares |= members[rank].claim && members[rank].set == members[win->comm->rank].set;
    }
    if (any_shares && (error = map_piece(win, members, shares)))
        return error;
    if (!win->mapping.start)
        return stand_alone(win);
    reach_sharers(win, members);
    return 0;
}

int pc_win_connect(struct pc_win *win, int error, int64_t unit, const struct pc_info *info)
{
    struct member *members = pc_alloc_array((size_t)win->ranks, sizeof *members);
    struct member *mine = &members[win->comm->rank];
    if (!error)
        *mine = (struct member){.size = win->size,
                                .unit = unit,
                                .alignment = pc_wanted_alignment(info),
                                .wants_gaps = pc_wants_gaps(info)};
    mine->set = own_set(win);
    if (mine->size && win->flavor == PC_WIN_FLAVOR_CREATE)
        pc_memory_is_shared(win->base, win->size, &mine->claim, &mine->offset);
    int trouble = exchange(win, members, sizeof *members);
    if (!trouble && !(trouble = set_up_targets(win, members)))
        pc_service_start(win);
    free(members);
    error = agree(win, error ? error : trouble);
    if (error && win->claim)
        pc_segment_give_back(home_of(win), win->claim, win->mapping.bytes);
    if (error)
        win->claim = 0;
    return error;
}

void pc_win_disconnect(struct pc_win *win)
{
    for (int rank = 0; rank < win->ranks; rank++)
        pc_pages_unmap(&win->targets[rank].mapping);
    atomic_int *left = (atomic_int *)win->mapping.start;
    if (!left)
        free(pc_win_self(win)->control);
    else if (win->claim && atomic_fetch_add(left, 1) == win->sharer_count - 1)
        pc_segment_give_back(home_of(win), win->claim, win->mapping.bytes);
    pc_pages_unmap(&win->mapping);
}
