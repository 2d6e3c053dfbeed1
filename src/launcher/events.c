#include "launcher/events.h"

#include "base/clock.h"
#include "base/error.h"

#include <limits.h>
#include <sys/resource.h>
#include <unistd.h>

enum { RESERVED_DESCRIPTORS = 16 };

static int poller;
static struct rlimit inherited, limit;

void events_start(void)
{
    poller = epoll_create1(EPOLL_CLOEXEC);
    if (poller < 0)
        pc_die("epoll_create1: %m.");
    getrlimit(RLIMIT_NOFILE, &inherited);
    limit = inherited;
}

void watch_start(struct watch *watch, uint32_t events)
{
    struct epoll_event event = {.events = events, .data.ptr = watch};
    if (!watch->active && epoll_ctl(poller, EPOLL_CTL_ADD, watch->fd, &event) != 0)
        pc_die("epoll_ctl: %m.");
    watch->active = true;
}

void watch_stop(struct watch *watch)
{
    if (watch->active)
        epoll_ctl(poller, EPOLL_CTL_DEL, watch->fd, NULL);
    watch->active = false;
}

void watch_close(struct watch *watch)
{
    watch_stop(watch);
    if (watch->fd >= 0)
        close(watch->fd);
    watch->fd = -1;
}

void events_wait(int64_t deadline)
{
    int64_t wait = -1;
    struct epoll_event event;
    if (deadline != NEVER)
        wait = pc_min(pc_max(deadline - pc_nanoseconds(), 0) / MILLISECONDS + 1, INT_MAX);
    if (epoll_wait(poller, &event, 1, (int)wait) == 1) {
        struct watch *watch = event.data.ptr;
        watch->ready(watch);
    }
}

/* The kernel hands out the lowest free number, so all below this one are in use. */
bool descriptor_is_spare(int fd)
{
    rlim_t needed = (rlim_t)fd + RESERVED_DESCRIPTORS;
    struct rlimit raised = {limit.rlim_max, limit.rlim_max};
    if (needed >= limit.rlim_cur && limit.rlim_cur < limit.rlim_max &&
        setrlimit(RLIMIT_NOFILE, &raised) == 0)
        limit = raised;
    return needed < limit.rlim_cur;
}

void descriptors_restore_limit(void)
{
    if (limit.rlim_cur != inherited.rlim_cur)
        setrlimit(RLIMIT_NOFILE, &inherited);
}
