/* Setting up the targets of a new window, and mapping what can be shared. */
#pragma once

#include "window/window.h"

/* Collective. `error` is this rank's verdict on its own arguments, and `info` its hints. It fails
 * on every rank or on none. On return, other ranks may already have used the window. */
int pc_win_connect(struct pc_win *win, int error, int64_t unit, const struct pc_info *info);

/* Local, once nobody uses the window. The last sharer to leave gives the memory back. */
void pc_win_disconnect(struct pc_win *win);
