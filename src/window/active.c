#include "window/active.h"

#include "base/error.h"
#include "collective/collective.h"
#include "message/progress.h"
#include "window/bundle.h"
#include "window/origin.h"

/* With more than this on its way, the end of an epoch might stay queued here while this rank
 * computes, and keep the target waiting. */
enum { MOST_LEFT_BEHIND = 2048 };

/* Packets arrive in order, so a target that is told of the end needs no confirmation. */
static bool needs_confirming(const struct pc_win *win, const struct pc_target *target)
{
    return win->epoch == PC_EPOCH_FENCE || pc_win_is_dynamic(win) ||
           target->traffic.sent - target->traffic.confirmed > MOST_LEFT_BEHIND;
}

static int close_opened(struct pc_win *win)
{
    for (int i = 0; i < win->opened; i++)
        if (needs_confirming(win, &win->targets[win->opened_ranks[i]]))
            pc_origin_ask(win, &win->targets[win->opened_ranks[i]]);
    int error = 0;
    for (int i = 0; i < win->opened; i++) {
        struct pc_target *target = &win->targets[win->opened_ranks[i]];
        int trouble = pc_origin_flush(win, target, 1, needs_confirming(win, target));
        error = trouble ? trouble : error;
        pc_target_close(target);
    }
    win->opened = 0;
    return error;
}

int pc_win_fence(int mode, struct pc_win *win)
{
    if (!pc_win_is_idle(win) && win->epoch != PC_EPOCH_FENCE)
        return pc_win_wrong_epoch(win, "End it first.");
    int error = pc_win_require_unexposed(win);
    if (error)
        return error;
    error = close_opened(win);
    int trouble = pc_barrier(win->comm, PC_BLOCKING);
    win->epoch = mode & PC_MODE_NOSUCCEED ? PC_EPOCH_NONE : PC_EPOCH_MAYBE_FENCE;
    return trouble ? trouble : error;
}

static int check_members(const struct pc_group *group, const struct pc_win *win)
{
    int outsider = pc_group_first_outsider(group, win->comm->local);
    if (outsider == PC_UNDEFINED)
        return 0;
    return pc_fail(PC_ERR_GROUP, "rank %d of group is not a member of the window.", outsider);
}

static int rank_in_window(const struct pc_group *group, int rank, const struct pc_win *win)
{
    return pc_group_rank_of(win->comm->local, pc_group_process(group, rank));
}

int pc_win_post(struct pc_group *group, int mode, struct pc_win *win)
{
    int error = pc_win_require_unexposed(win);
    if (error || (error = check_members(group, win)))
        return error;
    win->exposed = pc_hold(group);
    win->completed = 0;
    for (int i = 0; i < group->size && !(mode & PC_MODE_NOCHECK); i++)
        pc_win_tell(win, rank_in_window(group, i, win), PC_ACTION_POST);
    pc_win_dispatch();
    return 0;
}

static bool has_posted(void *argument)
{
    return ((const struct pc_target *)argument)->posts > 0;
}

int pc_win_start(const struct pc_group *group, int mode, struct pc_win *win)
{
    if (!pc_win_is_idle(win))
        return pc_win_wrong_epoch(win, "End it first.");
    int error = check_members(group, win);
    if (error)
        return error;
    win->epoch = PC_EPOCH_START;
    for (int i = 0; i < group->size; i++)
        pc_target_open(win, &win->targets[rank_in_window(group, i, win)]);
    for (int i = 0; i < win->opened && !(mode & PC_MODE_NOCHECK); i++) {
        struct pc_target *target = &win->targets[win->opened_ranks[i]];
        int partner = pc_win_process(win, target->rank);
        pc_wait_for(has_posted, target, &(struct pc_awaited){.partner = &partner});
        target->posts--;
    }
    return 0;
}

int pc_win_complete(struct pc_win *win)
{
    if (win->epoch != PC_EPOCH_START)
        return pc_win_wrong_epoch(win, "This call ends one of MPI_Win_start.");
    for (int i = 0; i < win->opened; i++) {
        struct pc_target *target = &win->targets[win->opened_ranks[i]];
        pc_origin_await_messages(target);
        /* Asked first, because the target may stop answering once it has heard of the end. */
        if (needs_confirming(win, target))
            pc_origin_ask(win, target);
        pc_win_tell(win, target->rank, PC_ACTION_COMPLETE);
    }
    int error = close_opened(win);
    win->epoch = PC_EPOCH_NONE;
    return error;
}

struct exposure {
    struct pc_win *win;
    int laggard; /* the first process that has not completed */
};

/* Ends the exposure epoch if all its origins have completed. */
static bool exposure_ends(void *argument)
{
    struct exposure *exposure = argument;
    struct pc_win *win = exposure->win;
    for (; win->exposed && win->completed < win->exposed->size; win->completed++) {
        struct pc_target *origin = &win->targets[rank_in_window(win->exposed, win->completed, win)];
        exposure->laggard = pc_win_process(win, origin->rank);
        if (origin->completes == 0)
            return false;
        origin->completes--;
    }
    pc_release(win->exposed);
    win->exposed = NULL;
    return true;
}

static int require_exposed(const struct pc_win *win)
{
    if (win->exposed)
        return 0;
    return pc_fail(PC_ERR_RMA_SYNC, "the window is not exposed. Call MPI_Win_post first.");
}

int pc_win_wait(struct pc_win *win)
{
    int error = require_exposed(win);
    if (error)
        return error;
    struct exposure exposure = {win, -1};
    pc_wait_for(exposure_ends, &exposure, &(struct pc_awaited){.partner = &exposure.laggard});
    return 0;
}

int pc_win_test(struct pc_win *win, bool *over)
{
    int error = require_exposed(win);
    if (error)
        return error;
    struct exposure exposure = {win, -1};
    if (!exposure_ends(&exposure))
        pc_poll();
    *over = exposure_ends(&exposure);
    return 0;
}
