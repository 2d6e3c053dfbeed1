#include "base/thread.h"

#include "base/error.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>

static atomic_int own_threads, outside_work;

bool pc_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    own_threads += !error;
    return !error || pc_fail(false, "cannot start a thread: %s.", strerror(error));
}

void pc_thread_join(pthread_t thread)
{
    own_threads--;
    pthread_join(thread, NULL);
}

int pc_user_thread_count(void)
{
    /* A folder has a link for each subfolder, and two more. */
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 ? (int)tasks.st_nlink - 2 - own_threads : -1;
}

void pc_outside_work_begin(void)
{
    outside_work++;
}

void pc_outside_work_end(void)
{
    outside_work--;
}

bool pc_outside_work_is_pending(void)
{
    return outside_work;
}
