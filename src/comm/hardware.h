/* Where in the host this process may run, as hwloc sees it.
 *
 * hwloc is loaded by the first call. Without it, the host has no kinds of resource at all.
 */
#pragma once

#include "base/compiler.h"

enum { PC_RESOURCE_KINDS = 12 }; /* the machine, packages, NUMA nodes, caches, cores and so on */

/* All processes of a host number the instances of a kind alike. */
struct pc_resource {
    int instances; /* 0 if the host has none */
    int home;      /* the one that holds all CPUs that this process is bound to, or PC_UNDEFINED */
};

struct pc_placement {
    struct pc_resource of[PC_RESOURCE_KINDS];
};

/* As the process is bound now. */
struct pc_placement pc_placement(void);

/* Such as "hwloc://NUMANode". */
const char *pc_resource_name(int kind);

/* Takes hwloc's names and abbreviations, with or without "hwloc://". Else gives PC_UNDEFINED. */
int pc_resource_kind(const char *name);
