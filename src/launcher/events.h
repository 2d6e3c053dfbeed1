/* The one loop in which the supervisor waits, and the descriptors that it may spend. */
#pragma once

#include "base/compiler.h"

#include <sys/epoll.h>

#define NEVER INT64_MAX
#define MILLISECONDS INT64_C(1000000)

struct watch {
    int fd;
    void (*ready)(struct watch *watch);
    bool active;
};

void events_start(void);

void watch_start(struct watch *watch, uint32_t events);

/* Both are harmless when repeated. */
void watch_stop(struct watch *watch);
void watch_close(struct watch *watch);

/* Serves at most one watch, so a callback may free any other. The deadline is in nanoseconds. */
void events_wait(int64_t deadline);

/* Whether a new descriptor may stay open and still leave enough for serving requests. This
 * raises the soft limit when that helps. */
bool descriptor_is_spare(int fd);

/* Undoes that, in a child about to become a rank. */
void descriptors_restore_limit(void);
