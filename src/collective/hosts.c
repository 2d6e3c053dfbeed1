#include "collective/hosts.h"

#include "base/memory.h"
#include "job/job.h"
#include "job/spread.h"

static bool is_networked(const struct pc_group *group)
{
    bool any_remote = false;
    for (int rank = 0; pc_spread.networked && rank < group->size; rank++) {
        int process = pc_group_process(group, rank);
        if (pc_process_job(process) != pc_self.job)
            return false;
        any_remote |= pc_process_is_remote(process);
    }
    return any_remote;
}

/* Leaves each host's size where the next one's start belongs. */
static void number_hosts(struct pc_hosts *hosts, const struct pc_group *group)
{
    int *number_plus_one = pc_alloc_array((size_t)pc_spread.hosts, sizeof(int));
    for (int rank = 0; rank < group->size; rank++) {
        int *known = &number_plus_one[pc_process_host(pc_group_process(group, rank))];
        if (!*known)
            *known = ++hosts->count;
        hosts->host_of[rank] = *known - 1;
        hosts->lane_of[rank] = hosts->starts[*known]++;
    }
    free(number_plus_one);
}

static void line_up(struct pc_hosts *hosts, int size)
{
    hosts->fewest = size;
    for (int host = 0; host < hosts->count; host++) {
        hosts->fewest = (int)pc_min(hosts->fewest, hosts->starts[host + 1]);
        hosts->starts[host + 1] += hosts->starts[host];
    }
    hosts->in_order = true;
    for (int rank = 0; rank < size; rank++) {
        int place = hosts->starts[hosts->host_of[rank]] + hosts->lane_of[rank];
        hosts->ranks[place] = rank;
        hosts->in_order &= place == rank;
    }
}

struct pc_hosts *pc_hosts_new(const struct pc_group *group)
{
    if (!is_networked(group))
        return NULL;
    size_t size = (size_t)group->size;
    struct pc_hosts *hosts = pc_alloc(sizeof *hosts + (4 * size + 1) * sizeof(int));
    hosts->ranks = (int *)(hosts + 1);
    hosts->host_of = hosts->ranks + size;
    hosts->lane_of = hosts->host_of + size;
    hosts->starts = hosts->lane_of + size;
    number_hosts(hosts, group);
    line_up(hosts, group->size);
    hosts->own = hosts->host_of[group->rank];
    hosts->own_lane = hosts->lane_of[group->rank];
    return hosts;
}
