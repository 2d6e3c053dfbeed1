#include "window/headroom.h"

#include "job/cores.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TEXT = 4096, KIB = 1024 };

/* The number after `key`, on the first line that starts with it; -1 if there is none. */
static int64_t number_after(const char *text, const char *key)
{
    while (strncmp(text, key, strlen(key)) != 0) {
        if (!(text = strchr(text, '\n')))
            return -1;
        text++;
    }
    char *end;
    int64_t number = strtoll(text + strlen(key), &end, 10);
    return end == text + strlen(key) ? -1 : number;
}

static int64_t read_number(const char *folder, const char *name, const char *key)
{
    char path[PATH_MAX], text[MOST_TEXT];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return pc_read_kernel_file(path, text, sizeof text) ? number_after(text, key) : -1;
}

/* "No limit" is "max" in version 2, and a huge number in version 1. */
static int64_t headroom_in(const char *folder, bool unified)
{
    int64_t limit = read_number(folder, unified ? "memory.max" : "memory.limit_in_bytes", "");
    if (limit < 0 || limit > INT64_MAX / 2)
        return INT64_MAX;
    int64_t used = read_number(folder, unified ? "memory.current" : "memory.usage_in_bytes", "");
    const char *caches[] = {unified ? "active_file " : "total_active_file ",
                            unified ? "inactive_file " : "total_inactive_file "};
    for (size_t i = 0; i < PC_COUNT_OF(caches); i++)
        used -= pc_max(0, read_number(folder, "memory.stat", caches[i]));
    return pc_max(0, limit - pc_max(0, used));
}

int64_t pc_memory_headroom_from(const char *meminfo, const char *membership, const char *mount)
{
    int64_t available = number_after(meminfo, "MemAvailable:");
    int64_t least = pc_min(pc_cgroup_least(membership, mount, "memory", headroom_in),
                           available < 0 ? INT64_MAX : available * KIB);
    return least == INT64_MAX ? least : least + pc_max(0, number_after(meminfo, "SwapFree:")) * KIB;
}

int64_t pc_memory_headroom(void)
{
    char meminfo[MOST_TEXT] = "", membership[MOST_TEXT] = "";
    pc_read_kernel_file("/proc/meminfo", meminfo, sizeof meminfo);
    pc_read_kernel_file("/proc/self/cgroup", membership, sizeof membership);
    return pc_memory_headroom_from(meminfo, membership, "/sys/fs/cgroup");
}
