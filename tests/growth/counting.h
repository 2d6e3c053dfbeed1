/* Has callgrind count the instructions of a stretch of a program, in all its threads. */
#pragma once

#include <valgrind/callgrind.h>

static inline void start_counting(void)
{
    CALLGRIND_ZERO_STATS;
}

static inline void stop_counting(const char *name)
{
    CALLGRIND_DUMP_STATS_AT(name);
}
