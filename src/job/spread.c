#include "job/spread.h"

#include "base/memory.h"
#include "base/settings.h"
#include "job/job.h"

#include <unistd.h>

struct pc_spread pc_spread;

static int *host_of_rank;
static struct pc_host_name *host_names, own_name;
static bool all_by_net;

int pc_process_host(int process)
{
    return host_of_rank && process < pc_self.size ? host_of_rank[process] : pc_spread.host;
}

const char *pc_process_host_name(int process)
{
    return host_names ? host_names[pc_process_host(process)].text : own_name.text;
}

bool pc_process_is_remote(int process)
{
    if (all_by_net)
        return process < pc_self.size && process != pc_self.rank;
    return pc_process_host(process) != pc_spread.host;
}

static int *pretended_hosts(void)
{
    int64_t count = pc_min(pc_setting(PC_SETTING_PRETEND_HOSTS), pc_self.size);
    if (count < 2)
        return NULL;
    int *hosts = pc_alloc_array((size_t)pc_self.size, sizeof *hosts);
    for (int rank = 0; rank < pc_self.size; rank++)
        hosts[rank] = (int)(rank * count / pc_self.size);
    return hosts;
}

void pc_spread_start(int *hosts, struct pc_host_name *names)
{
    if (pc_self.job->segment.header->local_size < pc_self.size) {
        host_of_rank = hosts;
        host_names = names;
    } else {
        host_of_rank = pretended_hosts();
        gethostname(own_name.text, sizeof own_name.text - 1);
        free(hosts);
        free(names);
    }
    all_by_net = pc_setting(PC_SETTING_TRANSPORT) == PC_TRANSPORT_NET && pc_self.size > 1;
    pc_spread = (struct pc_spread){1, 0, pc_self.size, pc_self.rank, all_by_net};
    if (!host_of_rank)
        return;
    pc_spread.host = host_of_rank[pc_self.rank];
    pc_spread.local_size = pc_spread.local_rank = 0;
    for (int rank = 0; rank < pc_self.size; rank++) {
        bool is_local = host_of_rank[rank] == pc_spread.host;
        pc_spread.hosts = (int)pc_max(pc_spread.hosts, host_of_rank[rank] + 1);
        pc_spread.local_size += is_local;
        pc_spread.local_rank += is_local && rank < pc_self.rank;
    }
    pc_spread.networked |= pc_spread.hosts > 1;
}
