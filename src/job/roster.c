#include "job/roster.h"

#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/settings.h"
#include "job/cores.h"
#include "job/link.h"
#include "job/manager.h"
#include "job/words.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

enum { CPU_WORDS = PC_WHEREABOUTS_CPUS / 64, MOST_CPUS = 8192 };

/* Ranks that differ in these would hang. Some launchers pass no variables to other hosts. */
static const enum pc_setting_id shared_settings[PC_SHARED_SETTINGS] = {
    PC_SETTING_TRANSPORT, PC_SETTING_CHECK, PC_SETTING_COLLECTIVE_ALGORITHM,
    PC_SETTING_PRETEND_HOSTS};

/* The ranks of one host, or of one kernel. */
struct tally {
    int number, ranks, quota;
    uint64_t cpus[CPU_WORDS];
    struct tally *kernel; /* a host's */
};

static void locate(struct pc_whereabouts *own, uint64_t key)
{
    char boot[64] = "", network[64] = "";
    uint64_t cpus[MOST_CPUS / 64] = {0};
    memset(own, 0, sizeof *own);
    own->key = key;
    own->quota = pc_quota_cores();
    gethostname(own->name.text, sizeof own->name.text - 1);
    bool has_proc = pc_read_kernel_file("/proc/sys/kernel/random/boot_id", boot, sizeof boot) &&
                    readlink("/proc/self/ns/net", network, sizeof network - 1) > 0;
    own->kernel = pc_hash_text(0, has_proc ? boot : own->name.text);
    own->host = pc_hash_text(pc_hash_text(own->kernel + geteuid(), network), own->name.text);
    sched_getaffinity(0, sizeof cpus, (cpu_set_t *)cpus);
    for (size_t i = 0; i < PC_COUNT_OF(cpus); i++)
        own->cpus[i % CPU_WORDS] |= cpus[i];
}

/* `tallies` has room for one more than the map holds. */
static struct tally *count(struct pc_map *map, uint64_t identity, struct tally *tallies, int *used,
                           const struct pc_whereabouts *rank)
{
    struct tally *tally = pc_map_get(map, identity);
    if (!tally) {
        tally = &tallies[*used];
        tally->number = (*used)++;
        pc_map_put(map, identity, tally);
    }
    tally->ranks++;
    tally->quota = (int)pc_max(tally->quota, rank->quota);
    for (int i = 0; i < CPU_WORDS; i++)
        tally->cpus[i] |= rank->cpus[i];
    return tally;
}

/* Of all the ranks together: a launcher may have bound each to a core of its own. */
static int cpus_in(const struct tally *tally)
{
    int cpus = 0;
    for (int i = 0; i < CPU_WORDS; i++)
        cpus += __builtin_popcountll(tally->cpus[i]);
    return cpus;
}

static void enter(struct pc_roster *roster, const struct tally *host,
                  const struct pc_whereabouts *rank)
{
    if (host->ranks == 1)
        roster->hosts[host->number] = (struct pc_roster_host){rank->key, .name = rank->name};
    if (!roster->head.runs || roster->runs[roster->head.runs - 1].host != host->number)
        roster->runs[roster->head.runs++].host = host->number;
    roster->runs[roster->head.runs - 1].ranks++;
}

void pc_roster_draw_up(struct pc_roster *roster, const struct pc_whereabouts *ranks, int size)
{
    struct pc_map host_map = {0}, kernel_map = {0};
    struct tally *hosts = pc_alloc_array((size_t)size, sizeof *hosts);
    struct tally *kernels = pc_alloc_array((size_t)size, sizeof *kernels);
    int kernel_count = 0;
    roster->hosts = pc_alloc_array((size_t)size, sizeof *roster->hosts);
    roster->runs = pc_alloc_array((size_t)size, sizeof *roster->runs);
    for (const struct pc_whereabouts *rank = ranks; rank < ranks + size; rank++) {
        struct tally *host = count(&host_map, rank->host, hosts, &roster->head.hosts, rank);
        host->kernel = count(&kernel_map, rank->kernel, kernels, &kernel_count, rank);
        enter(roster, host, rank);
    }
    for (const struct tally *host = hosts; host < hosts + roster->head.hosts; host++) {
        struct pc_roster_host *entry = &roster->hosts[host->number];
        entry->cores = (int)pc_max(pc_min(cpus_in(host), host->quota), 1);
        entry->crowded = host->ranks > entry->cores || host->kernel->ranks > cpus_in(host->kernel);
    }
    pc_map_clear(&host_map);
    pc_map_clear(&kernel_map);
    free(hosts);
    free(kernels);
}

static bool publish(const struct pc_roster *roster)
{
    const struct pc_roster_head *head = &roster->head;
    return pc_manager_put("roster", head, sizeof *head) &&
           pc_manager_put("hosts", roster->hosts, (size_t)head->hosts * sizeof *roster->hosts) &&
           pc_manager_put("runs", roster->runs, (size_t)head->runs * sizeof *roster->runs);
}

static bool draw_up_and_publish(struct pc_roster *roster, int size)
{
    struct pc_whereabouts *ranks = pc_alloc_array((size_t)size, sizeof *ranks);
    bool good = true;
    for (int rank = 0; good && rank < size; rank++)
        good = pc_manager_get(rank, "whereabouts", &ranks[rank], sizeof *ranks);
    if (good)
        pc_roster_draw_up(roster, ranks, size);
    free(ranks);
    roster->head.job_id = pc_link_new_key();
    roster->head.secret = pc_link_new_key();
    for (int i = 0; i < PC_SHARED_SETTINGS; i++)
        roster->head.settings[i] = pc_setting(shared_settings[i]);
    return good && publish(roster);
}

static bool fetch(struct pc_roster *roster, int size)
{
    struct pc_roster_head *head = &roster->head;
    if (!pc_manager_get(0, "roster", head, sizeof *head))
        return false;
    if (head->hosts < 1 || head->hosts > head->runs || head->runs > size)
        return pc_fail(false, "rank 0 counts %d hosts for %d ranks.", head->hosts, size);
    roster->hosts = pc_alloc_array((size_t)head->hosts, sizeof *roster->hosts);
    roster->runs = pc_alloc_array((size_t)head->runs, sizeof *roster->runs);
    return pc_manager_get(0, "hosts", roster->hosts, (size_t)head->hosts * sizeof *roster->hosts) &&
           pc_manager_get(0, "runs", roster->runs, (size_t)head->runs * sizeof *roster->runs);
}

static bool settings_agree(const struct pc_roster *roster)
{
    for (int i = 0; i < PC_SHARED_SETTINGS; i++) {
        char variable[PC_SETTING_VARIABLE];
        pc_setting_variable(shared_settings[i], variable);
        if (roster->head.settings[i] != pc_setting(shared_settings[i]))
            return pc_fail(false,
                           "%s is not the same here as on rank 0, and must be. prterun passes it "
                           "to other hosts only with `-x %s`.",
                           variable, variable);
    }
    return true;
}

bool pc_roster_agree(struct pc_roster *roster, int rank, int size, uint64_t key)
{
    struct pc_whereabouts own;
    locate(&own, key);
    *roster = (struct pc_roster){0};
    if (!pc_manager_put("whereabouts", &own, sizeof own) || !pc_manager->fence() ||
        (rank == 0 && !draw_up_and_publish(roster, size)) || !pc_manager->fence() ||
        (rank != 0 && !fetch(roster, size)))
        return pc_fail(false, "cannot meet the other ranks through the launcher: %s", pc_failure());
    return settings_agree(roster);
}

int *pc_roster_hosts_of_ranks(const struct pc_roster *roster, int size)
{
    int *hosts = pc_alloc_array((size_t)size, sizeof *hosts), rank = 0, seen = 0, runs = 0;
    for (const struct pc_roster_run *run = roster->runs; runs < roster->head.runs; run++, runs++) {
        if (run->host < 0 || run->host > seen || run->ranks < 1 || run->ranks > size - rank)
            break;
        seen += run->host == seen;
        for (int i = 0; i < run->ranks; i++)
            hosts[rank++] = run->host;
    }
    if (runs == roster->head.runs && rank == size && seen == roster->head.hosts)
        return hosts;
    free(hosts);
    return pc_fail(NULL, "rank 0's list of hosts does not fit a job of %d ranks.", size);
}

void pc_roster_free(struct pc_roster *roster)
{
    free(roster->hosts);
    free(roster->runs);
}
