#include "window/passive.h"

#include "base/error.h"
#include "base/lane.h"
#include "message/progress.h"
#include "window/bundle.h"
#include "window/control.h"
#include "window/origin.h"
#include "window/service.h"

struct turn {
    const struct pc_win *win;
    struct pc_control *control;
    struct pc_ticket ticket;
};

static bool has_come(void *argument)
{
    const struct turn *turn = argument;
    return pc_ticket_is_served(turn->win, turn->control, turn->ticket);
}

static bool no_lock_is_asked(void *unused)
{
    (void)unused;
    return pc_origin_locks_asked == 0;
}

/* A remote lock is not waited for: its target holds back what follows, which saves a round trip.
 * Locks must still be taken in the program's order, so the next request does wait. With threads,
 * that would make one thread wait for another's lock. */
static bool may_lock_ahead(const struct pc_target *target)
{
    return target->remote && !pc_lane_is_locking();
}

static void await_earlier_lock(void)
{
    if (pc_unlikely(pc_origin_locks_asked) && !pc_lane_is_locking())
        pc_wait_until(no_lock_is_asked, NULL);
}

static void acquire(struct pc_win *win, struct pc_target *target, enum pc_hold hold)
{
    await_earlier_lock();
    if (!target->direct) {
        bool ahead = may_lock_ahead(target);
        pc_origin_request_lock(win, target, ahead ? PC_ASKING_AHEAD : PC_ASKING_TO_WAIT, hold);
        if (!ahead)
            pc_origin_await_lock(target);
        return;
    }
    struct turn turn = {win, target->control, pc_ticket_take(target->control, hold)};
    if (!has_come(&turn)) {
        target->in_line = true;
        pc_wait_until(has_come, &turn);
        target->in_line = false;
    }
    target->hold = hold;
}

static void release(struct pc_win *win, struct pc_target *target)
{
    enum pc_hold hold = target->hold;
    target->hold = PC_HOLD_NONE;
    if (hold == PC_HOLD_NONE)
        return;
    if (!target->direct) {
        pc_origin_await_messages(target);
        pc_win_send(win, target->rank,
                    (struct pc_order){.action = PC_ACTION_UNLOCK, .detail = hold}, NULL, 0);
        return;
    }
    pc_control_release(win, target->control, hold);
    if (target == pc_win_self(win))
        pc_service_grant(win);
}

/* Completes the operations on some targets, and gives back their locks. */
static int close_targets(struct pc_win *win, struct pc_target *first, int count)
{
    /* Releasing a direct lock is a fence by itself. */
    if (first->hold == PC_HOLD_NONE || !first->direct)
        pc_fence();
    for (int i = 0; i < count; i++)
        release(win, &first[i]);
    int error = pc_win_uses_packets(win) ? pc_origin_flush(win, first, count, true) : 0;
    for (int i = 0; i < count; i++)
        pc_target_close(&first[i]);
    return error;
}

int pc_win_lock(int lock_type, int rank, int mode, struct pc_win *win)
{
    if (rank == PC_PROC_NULL)
        return 0;
    struct pc_target *target = &win->targets[rank];
    if (!pc_win_is_idle(win) && win->epoch != PC_EPOCH_LOCK)
        return pc_win_wrong_epoch(win, "End it first.");
    if (target->open)
        return pc_fail(PC_ERR_RMA_SYNC, "this process has locked rank %d already.", rank);
    win->epoch = PC_EPOCH_LOCK;
    win->locked++;
    pc_target_open(win, target);
    if (mode & PC_MODE_NOCHECK)
        pc_fence();
    else
        acquire(win, target, lock_type == PC_LOCK_EXCLUSIVE ? PC_HOLD_EXCLUSIVE : PC_HOLD_SHARED);
    return 0;
}

static int not_locked(int rank)
{
    return pc_fail(PC_ERR_RMA_SYNC, "this process has not locked rank %d.", rank);
}

int pc_win_unlock(int rank, struct pc_win *win)
{
    if (rank == PC_PROC_NULL)
        return 0;
    if (win->epoch != PC_EPOCH_LOCK)
        return pc_win_wrong_epoch(win, "This call ends one of MPI_Win_lock.");
    if (!win->targets[rank].open)
        return not_locked(rank);
    int error = close_targets(win, &win->targets[rank], 1);
    if (--win->locked == 0)
        win->epoch = PC_EPOCH_NONE;
    if (!error)
        pc_win_tick(win);
    return error;
}

/* Tries all the locks at once, and returns the first rank that refused, or else their number. */
static int try_all(struct pc_win *win)
{
    for (struct pc_target *target = win->targets; target < win->targets + win->ranks; target++)
        if (!target->direct)
            pc_origin_request_lock(win, target, PC_ASKING_TO_TRY, PC_HOLD_SHARED);
        else if (pc_control_try_shared(target->control))
            target->hold = PC_HOLD_SHARED;
    int first = win->ranks;
    for (int rank = win->ranks - 1; rank >= 0; rank--) {
        pc_origin_await_lock(&win->targets[rank]);
        if (win->targets[rank].hold == PC_HOLD_NONE)
            first = rank;
    }
    return first;
}

/* A shared request waits behind an exclusive one. So two ranks that each waited here while they
 * held a higher rank's lock could be in a cycle with two exclusive requests. */
static void acquire_all(struct pc_win *win)
{
    await_earlier_lock();
    int first = try_all(win);
    for (int rank = first; rank < win->ranks; rank++)
        release(win, &win->targets[rank]);
    for (int rank = first; rank < win->ranks; rank++)
        acquire(win, &win->targets[rank], PC_HOLD_SHARED);
    await_earlier_lock();
}

int pc_win_lock_all(int mode, struct pc_win *win)
{
    if (!pc_win_is_idle(win))
        return pc_win_wrong_epoch(win, "End it first.");
    win->epoch = PC_EPOCH_LOCK_ALL;
    if (mode & PC_MODE_NOCHECK)
        pc_fence();
    else
        acquire_all(win);
    for (int rank = 0; rank < win->ranks; rank++)
        pc_target_open(win, &win->targets[rank]);
    return 0;
}

int pc_win_unlock_all(struct pc_win *win)
{
    if (win->epoch != PC_EPOCH_LOCK_ALL)
        return pc_win_wrong_epoch(win, "This call ends one of MPI_Win_lock_all.");
    int error = close_targets(win, win->targets, win->ranks);
    win->epoch = PC_EPOCH_NONE;
    if (!error)
        pc_win_tick(win);
    return error;
}

static int flush(struct pc_win *win, struct pc_target *first, int count, bool remotely)
{
    if (!pc_win_is_passive(win))
        return pc_win_wrong_epoch(win, "A flush needs MPI_Win_lock or MPI_Win_lock_all.");
    int error = pc_origin_flush(win, first, count, remotely);
    return error ? error : pc_win_sync(win);
}

int pc_win_flush_slowly(int rank, bool remotely, struct pc_win *win)
{
    if (rank == PC_PROC_NULL)
        return 0;
    if (pc_win_is_passive(win) && !win->targets[rank].open)
        return not_locked(rank);
    return flush(win, &win->targets[rank], 1, remotely);
}

int pc_win_flush_all(struct pc_win *win)
{
    return flush(win, win->targets, pc_win_uses_packets(win) ? win->ranks : 0, true);
}

int pc_win_flush_local_all(struct pc_win *win)
{
    return flush(win, win->targets, pc_win_uses_packets(win) ? win->ranks : 0, false);
}
