/* How much of the machine this process may use. */
#pragma once

#include "base/compiler.h"

/* The CPUs in its affinity mask, or its cgroup's quota rounded up, whichever is less. */
int pc_usable_cores(void);

/* The quota alone, or INT_MAX if there is none. */
int pc_quota_cores(void);

/* The same, where `membership` is the text of /proc/self/cgroup, and `mount` the folder where the
 * hierarchies are. */
int pc_cgroup_cores(const char *membership, const char *mount);

/* Reads one limit in one group's folder; INT64_MAX if there is none. `unified` means version 2. */
typedef int64_t pc_cgroup_measure(const char *folder, bool unified);

/* The least that it measures in this process's groups and their ancestors, all of which bind. */
int64_t pc_cgroup_least(const char *membership, const char *mount, const char *controller,
                        pc_cgroup_measure *measure);

/* Reads the start of one of the kernel's small files as a string. False if it is absent. */
bool pc_read_kernel_file(const char *path, char *text, size_t room);
