/* Passive-target synchronisation: locks and flushes. A rank is a member or PC_PROC_NULL. */
#pragma once

#include "base/bell.h"
#include "window/window.h"

int pc_win_lock(int lock_type, int rank, int mode, struct pc_win *win);
int pc_win_unlock(int rank, struct pc_win *win);
int pc_win_lock_all(int mode, struct pc_win *win);
int pc_win_unlock_all(struct pc_win *win);

int pc_win_flush_slowly(int rank, bool remotely, struct pc_win *win);
int pc_win_flush_all(struct pc_win *win);
int pc_win_flush_local_all(struct pc_win *win);

/* Operations on such a target are done when they return, though stores may not be visible yet. */
static inline bool pc_win_is_locked_directly(const struct pc_win *win, int rank)
{
    return (unsigned)rank < (unsigned)win->ranks && win->targets[rank].locked_directly;
}

static inline int pc_win_sync(struct pc_win *win)
{
    pc_fence();
    pc_win_tick(win);
    return 0;
}

static inline int pc_win_flush(int rank, struct pc_win *win)
{
    if (pc_unlikely(!pc_win_is_locked_directly(win, rank)))
        return pc_win_flush_slowly(rank, true, win);
    return pc_win_sync(win);
}

static inline int pc_win_flush_local(int rank, struct pc_win *win)
{
    if (pc_unlikely(!pc_win_is_locked_directly(win, rank)))
        return pc_win_flush_slowly(rank, false, win);
    return pc_win_sync(win);
}
