/* How a group's ranks are spread over hosts. All its members work out the same.
 *
 * Hosts are numbered in the order of their lowest ranks. A rank's lane is its position among the
 * ranks of its host, and its place is its position when all line up by host, and then by lane.
 */
#pragma once

#include "context/group.h"

struct pc_hosts {
    int count;
    int own, own_lane;
    int fewest;    /* ranks on any one host */
    bool in_order; /* each rank's place is its rank */
    int *starts;   /* the first place of each host, and then the end */
    int *ranks;    /* by place */
    int *host_of, *lane_of;
};

/* One allocation. NULL if no packet within the group crosses the network, and for members of
 * several jobs, which do not know each other's hosts. */
struct pc_hosts *pc_hosts_new(const struct pc_group *group);

static inline int pc_host_size(const struct pc_hosts *hosts, int host)
{
    return hosts->starts[host + 1] - hosts->starts[host];
}

static inline int pc_rank_at(const struct pc_hosts *hosts, int host, int lane)
{
    return hosts->ranks[hosts->starts[host] + lane];
}

/* The lane that leads a host: a call's root leads its own. `root` is negative if there is none. */
static inline int pc_leading_lane(const struct pc_hosts *hosts, int host, int root)
{
    return root >= 0 && hosts->host_of[root] == host ? hosts->lane_of[root] : 0;
}
