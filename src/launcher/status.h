/* mpiexec's exit statuses, beside 1 and those that ranks give. docs/running.md lists them all. */
#pragma once

#include <sys/wait.h>

enum {
    STATUS_USAGE = 2,
    STATUS_TIMED_OUT = 124,
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_BY_SIGNAL = 128, /* plus the signal */
};

/* What a shell would make of a status from waitpid. */
static inline int status_of(int wait_status)
{
    return WIFSIGNALED(wait_status) ? STATUS_BY_SIGNAL + WTERMSIG(wait_status)
                                    : WEXITSTATUS(wait_status);
}
