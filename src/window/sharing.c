/* Rank 0 claims one piece of its job's segment for the whole window. It holds a count of the ranks
 * that have left, every rank's control block, and the memory of an allocated window. A created
 * window has such a piece if some rank's memory came from MPI_Alloc_mem, and each such memory is
 * mapped by itself. Any other window shares nothing.
 */
#include "window/sharing.h"

#include "base/error.h"
#include "base/memory.h"
#include "collective/collective.h"
#include "job/job.h"
#include "window/control.h"
#include "window/hints.h"
#include "window/memory.h"

#include <stdio.h>
#include <string.h>

/* What each rank tells the others. */
struct member {
    int64_t size, unit, alignment;
    int64_t wants_gaps;
    uint64_t claim; /* of the block from MPI_Alloc_mem that holds its memory, or 0 */
    int64_t offset; /* of its memory in that block, or else in the window's piece; or 0 */
};

static bool is_allocated(const struct pc_win *win)
{
    return win->flavor == PC_WIN_FLAVOR_ALLOCATE || win->flavor == PC_WIN_FLAVOR_SHARED;
}

static struct pc_segment *segment_of(const struct pc_win *win, int rank)
{
    return &pc_process_job(pc_win_process(win, rank))->segment;
}

static int broadcast(const struct pc_win *win, void *memory, size_t bytes, int root)
{
    struct pc_data data = pc_bytes(memory, (int64_t)bytes);
    return pc_bcast(&data, root, win->comm, PC_BLOCKING);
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
    if ((trouble = broadcast(win, &verdict, sizeof verdict, first)))
        return trouble;
    if (first == win->comm->rank)
        return pc_fail(verdict.error, "%s", verdict.text);
    return pc_fail(verdict.error, "on rank %d of the communicator, %s", first, verdict.text);
}

static int64_t control_offset(const struct pc_win *win, int rank)
{
    return PC_CACHE_LINE + rank * pc_control_bytes(win->ranks);
}

/* Places each rank's memory after the control blocks. Gives the piece's size and alignment. */
static int lay_out(const struct pc_win *win, struct member *members, int64_t *end,
                   int64_t *alignment)
{
    const int64_t most = (int64_t)PC_SEGMENT_LARGEST_CLAIM;
    bool gaps = true;
    for (int rank = 0; rank < win->ranks; rank++) {
        gaps &= members[rank].wants_gaps != 0;
        *alignment = pc_max(*alignment, members[rank].alignment);
    }
    gaps |= win->flavor == PC_WIN_FLAVOR_ALLOCATE;
    *end = pc_round_up(*end, gaps ? 1 : *alignment);
    for (struct member *member = members; member < members + win->ranks; member++) {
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

static int map_piece(struct pc_win *win, struct member *members)
{
    struct pc_segment *segment = segment_of(win, 0);
    int64_t controls = control_offset(win, win->ranks), bytes = controls, alignment = PC_PAGE;
    int error = is_allocated(win) ? lay_out(win, members, &bytes, &alignment) : 0;
    if (error)
        return error;
    win->mapping.bytes = (size_t)bytes;
    if (win->comm->rank == 0 && !(error = pc_pages_claim(segment, bytes, &win->claim)))
        error = pc_pages_reserve(segment, win->claim, controls);
    int trouble = broadcast(win, &win->claim, sizeof win->claim, 0);
    if (error || trouble || !win->claim)
        return error ? error : trouble;
    const struct member *mine = &members[win->comm->rank];
    if (is_allocated(win))
        error = pc_pages_reserve(segment, win->claim + (uint64_t)mine->offset, mine->size);
    return error ? error : pc_pages_map(segment, win->claim, bytes, alignment, &win->mapping);
}

/* Where a mapping fails, packets do the job. */
static void reach(struct pc_win *win, struct pc_target *target, const struct member *member)
{
    if (is_allocated(win)) {
        target->base = member->offset ? win->mapping.start + member->offset : NULL;
    } else if (target == pc_win_self(win)) {
        target->base = win->base;
    } else if (member->claim && !pc_pages_map(segment_of(win, target->rank), member->claim,
                                              member->offset + member->size, 1, &target->mapping)) {
        target->base = target->mapping.start + member->offset;
    } else if (member->size) {
        return;
    }
    target->control = pc_offset(win->mapping.start, control_offset(win, target->rank));
    target->direct = true;
}

static int share(struct pc_win *win, struct member *members)
{
    int error = map_piece(win, members);
    if (error || !win->mapping.start)
        return error;
    if (segment_of(win, 0) == &pc_self.job->segment)
        pc_pages_promise(&win->mapping);
    bool all_direct = true;
    for (int rank = 0; rank < win->ranks; rank++) {
        reach(win, &win->targets[rank], &members[rank]);
        all_direct &= win->targets[rank].direct;
    }
    win->base = pc_win_self(win)->base;
    win->calls_between_serving = all_direct ? PC_WIN_PATIENCE - 1 : 0;
    return 0;
}

static int stand_alone(struct pc_win *win)
{
    struct pc_target *self = pc_win_self(win);
    size_t bytes = (size_t)pc_control_bytes(win->ranks);
    if (!(self->control = aligned_alloc(PC_CACHE_LINE, bytes)))
        return pc_fail(PC_ERR_NO_MEM, "there is no memory for the window's lock.");
    memset(self->control, 0, bytes);
    self->base = win->base;
    self->direct = true;
    return 0;
}

static int set_up_targets(struct pc_win *win, struct member *members)
{
    bool shares = is_allocated(win);
    for (int rank = 0; rank < win->ranks; rank++) {
        struct pc_target *target = &win->targets[rank];
        target->rank = rank;
        target->size = members[rank].size;
        target->unit = members[rank].unit;
        target->units = target->size ? (target->size - 1) / target->unit + 1 : 0;
        pc_list_init(&target->traffic.operations);
        shares |= members[rank].claim != 0;
    }
    return shares ? share(win, members) : stand_alone(win);
}

int pc_win_connect(struct pc_win *win, int error, int64_t unit, const struct pc_info *info)
{
    struct member *members = pc_alloc_array((size_t)win->ranks, sizeof *members);
    struct member *mine = &members[win->comm->rank];
    if (!error)
        *mine =
            (struct member){win->size, unit, pc_wanted_alignment(info), pc_wants_gaps(info), 0, 0};
    if (mine->size && win->flavor == PC_WIN_FLAVOR_CREATE)
        pc_memory_is_shared(win->base, win->size, &mine->claim, &mine->offset);
    struct pc_data each = pc_bytes(members, sizeof *members);
    int trouble = pc_allgather(NULL, &each, win->comm, PC_BLOCKING);
    if (!trouble)
        trouble = set_up_targets(win, members);
    free(members);
    error = agree(win, error ? error : trouble);
    if (error && win->claim)
        pc_segment_give_back(segment_of(win, 0), win->claim, win->mapping.bytes);
    if (error)
        win->claim = 0;
    return error;
}

void pc_win_disconnect(struct pc_win *win)
{
    for (int rank = 0; rank < win->ranks; rank++)
        pc_pages_unmap(&win->targets[rank].mapping);
    if (!win->mapping.start)
        free(pc_win_self(win)->control);
    else if (win->claim && atomic_fetch_add((atomic_int *)win->mapping.start, 1) == win->ranks - 1)
        pc_segment_give_back(segment_of(win, 0), win->claim, win->mapping.bytes);
    pc_pages_unmap(&win->mapping);
}
