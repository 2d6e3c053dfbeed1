/* How much more memory this process could use before the kernel kills something. */
#pragma once

#include "base/compiler.h"

/* The least of what the host and each enclosing cgroup can spare, counting swap and the file cache
 * as free. INT64_MAX if nothing can be read. */
int64_t pc_memory_headroom(void);

/* The same, from the text of /proc/meminfo and /proc/self/cgroup, and the cgroups' folder. */
int64_t pc_memory_headroom_from(const char *meminfo, const char *membership, const char *mount);
