/* Active-target synchronisation: fences, and post, start, complete and wait. */
#pragma once

#include "window/window.h"

int pc_win_fence(int mode, struct pc_win *win);

int pc_win_post(struct pc_group *group, int mode, struct pc_win *win);
int pc_win_start(const struct pc_group *group, int mode, struct pc_win *win);
int pc_win_complete(struct pc_win *win);
int pc_win_wait(struct pc_win *win);
int pc_win_test(struct pc_win *win, bool *over);
