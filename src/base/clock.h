/* Clocks, in nanoseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline int64_t pc_read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* The host's monotonic clock, which all its processes share. */
static inline int64_t pc_nanoseconds(void)
{
    return pc_read_clock(CLOCK_MONOTONIC);
}

/* How long this thread has had a core. It costs a system call. */
static inline int64_t pc_nanoseconds_worked(void)
{
    return pc_read_clock(CLOCK_THREAD_CPUTIME_ID);
}
