/* The standard's hints for windows. A value that makes no sense is ignored. */
#pragma once

#include "window/window.h"

/* Gives a new window its hints: the defaults, and those of `info` that apply to its flavor. */
void pc_win_take_hints(struct pc_win *win, const struct pc_info *info);

/* The value of mpi_minimum_memory_alignment, or a cache line if that is more. */
int64_t pc_wanted_alignment(const struct pc_info *info);

bool pc_wants_gaps(const struct pc_info *info);

int pc_win_set_info(struct pc_win *win, const struct pc_info *info);
int pc_win_get_info(const struct pc_win *win, struct pc_info **info);
