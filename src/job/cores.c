#include "job/cores.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CPUS = 8192, LONGEST_FOLDER = 1024 };

bool pc_read_kernel_file(const char *path, char *text, size_t room)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, room - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

static bool read_in(const char *folder, const char *name, char text[64])
{
    char path[LONGEST_FOLDER + 32];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return pc_read_kernel_file(path, text, 64);
}

/* "No quota" is "max" in version 2, which reads as 0, and -1 in version 1. */
static int64_t quota_in(const char *folder, bool unified)
{
    char text[64];
    if (!read_in(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", text))
        return INT64_MAX;
    char *rest;
    int64_t quota = strtoll(text, &rest, 10);
    if (quota <= 0 || (!unified && !read_in(folder, "cpu.cfs_period_us", text)))
        return INT64_MAX;
    int64_t period = strtoll(unified ? rest : text, NULL, 10);
    return period > 0 ? (quota - 1) / period + 1 : INT64_MAX;
}

/* In a container the top is the group itself, and the folders that the path names below it do
 * not exist. */
static int64_t least_above(const char *top, const char *group, bool unified,
                           pc_cgroup_measure *measure)
{
    char folder[LONGEST_FOLDER];
    int length = (int)strcspn(group, "\n");
    if (snprintf(folder, sizeof folder, "%s%.*s", top, length > 1 ? length : 0, group) < 0)
        return INT64_MAX;
    int64_t least = measure(folder, unified);
    for (char *slash; (slash = strrchr(folder, '/')) && slash >= folder + strlen(top);) {
        *slash = '\0';
        least = pc_min(least, measure(folder, unified));
    }
    return least;
}

static bool lists(const char *list, const char *controller)
{
    for (size_t length; *list != ':'; list += length + (list[length] == ',')) {
        length = strcspn(list, ",:");
        if (length == strlen(controller) && strncmp(list, controller, length) == 0)
            return true;
    }
    return false;
}

/* Each line is "NUMBER:CONTROLLERS:PATH"; version 2 has no controllers. */
int64_t pc_cgroup_least(const char *membership, const char *mount, const char *controller,
                        pc_cgroup_measure *measure)
{
    int64_t least = INT64_MAX;
    char own_mount[LONGEST_FOLDER];
    snprintf(own_mount, sizeof own_mount, "%s/%s", mount, controller);
    for (const char *line = membership; line && *line; line = strchr(line + 1, '\n')) {
        const char *first = strchr(line, ':'), *second = first ? strchr(first + 1, ':') : NULL;
        bool unified = second && second == first + 1;
        if (unified || (second && lists(first + 1, controller)))
            least = pc_min(least,
                           least_above(unified ? mount : own_mount, second + 1, unified, measure));
    }
    return least;
}

int pc_cgroup_cores(const char *membership, const char *mount)
{
    return (int)pc_min(pc_cgroup_least(membership, mount, "cpu", quota_in), INT_MAX);
}

int pc_quota_cores(void)
{
    char membership[2048];
    if (!pc_read_kernel_file("/proc/self/cgroup", membership, sizeof membership))
        return INT_MAX;
    return pc_cgroup_cores(membership, "/sys/fs/cgroup");
}

int pc_usable_cores(void)
{
    cpu_set_t mask[MOST_CPUS / CPU_SETSIZE];
    int cores = sched_getaffinity(0, sizeof mask, mask) == 0 ? CPU_COUNT_S(sizeof mask, mask) : 1;
    return cores > 1 ? (int)pc_min(cores, pc_quota_cores()) : cores;
}
