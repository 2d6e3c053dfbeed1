#include "window/headroom.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The names that one version of cgroups uses. */
struct hierarchy {
    const char *marker; /* comes before the path, in /proc/self/cgroup */
    const char *mount, *limit, *usage, *active_cache, *inactive_cache;
};

static const struct hierarchy hierarchies[] = {
    {"::", "", "memory.max", "memory.current", "active_file ", "inactive_file "},
    {":memory:", "/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_active_file ",
     "total_inactive_file "},
};

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    return length < (int)sizeof path ? fopen(path, "re") : NULL;
}

/* The number after `key`, on the first line that starts with it; -1 if there is none. */
static int64_t read_number(const char *folder, const char *name, const char *key)
{
    FILE *file = open_in(folder, name);
    if (!file)
        return -1;
    char line[256], *end;
    int64_t number = -1;
    while (number < 0 && fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0) {
            int64_t value = strtoll(line + strlen(key), &end, 10);
            number = end == line + strlen(key) ? -1 : value;
        }
    fclose(file);
    return number;
}

static int64_t spare_in_cgroup(const struct hierarchy *names, const char *folder)
{
    int64_t limit = read_number(folder, names->limit, "");
    if (limit < 0 || limit > INT64_MAX / 2)
        return INT64_MAX;
    int64_t used = read_number(folder, names->usage, "") -
                   pc_max(0, read_number(folder, "memory.stat", names->active_cache)) -
                   pc_max(0, read_number(folder, "memory.stat", names->inactive_cache));
    return pc_max(0, limit - pc_max(0, used));
}

/* In a container the path may name folders that are not mounted, and the limit is at the top. */
static int64_t spare_along(const struct hierarchy *names, const char *root, char *path)
{
    int64_t spare = INT64_MAX;
    for (;;) {
        char folder[2 * PATH_MAX];
        snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s%s", root, names->mount, path);
        spare = pc_min(spare, spare_in_cgroup(names, folder));
        char *slash = strrchr(path, '/');
        if (!slash)
            return spare;
        *slash = '\0';
    }
}

static int64_t spare_in_cgroups(const char *root)
{
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file)
        return INT64_MAX;
    int64_t spare = INT64_MAX;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = '\0';
        char *rest = line + strcspn(line, ":");
        for (size_t i = 0; i < PC_COUNT_OF(hierarchies); i++) {
            size_t length = strlen(hierarchies[i].marker);
            if (strncmp(rest, hierarchies[i].marker, length) == 0)
                spare = pc_min(spare, spare_along(&hierarchies[i], root, rest + length));
        }
    }
    fclose(file);
    return spare;
}

int64_t pc_memory_headroom_under(const char *root)
{
    int64_t available = read_number(root, "proc/meminfo", "MemAvailable:");
    int64_t spare = pc_min(spare_in_cgroups(root), available < 0 ? INT64_MAX : available * 1024);
    if (spare == INT64_MAX)
        return spare;
    return spare + pc_max(0, read_number(root, "proc/meminfo", "SwapFree:")) * 1024;
}

int64_t pc_memory_headroom(void)
{
    return pc_memory_headroom_under("");
}
