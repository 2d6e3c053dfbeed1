/* The roster of a job that a process manager started: which ranks share which host.
 *
 * Each rank says where it is, and rank 0 draws the roster up for all. A host is what one user can
 * reach by abstract sockets: one network namespace of one kernel, under one name. The manager's
 * own map is not used, since it knows nothing of containers.
 */
#pragma once

#include "job/spread.h"

enum { PC_WHEREABOUTS_CPUS = 1024, PC_SHARED_SETTINGS = 4 };

struct pc_whereabouts {
    uint64_t kernel, host; /* hashes of what identifies them */
    uint64_t key;          /* at which it listens, in case it is the host's lowest rank */
    uint64_t cpus[PC_WHEREABOUTS_CPUS / 64]; /* its affinity */
    int32_t quota;                           /* its cgroup's, in cores */
    struct pc_host_name name;
};

struct pc_roster_host {
    uint64_t key;
    int32_t cores;
    int32_t crowded; /* by its own ranks, or by those of other hosts on its kernel */
    struct pc_host_name name;
};

/* Consecutive ranks on one host. */
struct pc_roster_run {
    int32_t host, ranks;
};

struct pc_roster {
    struct pc_roster_head {
        uint64_t job_id, secret;
        int64_t settings[PC_SHARED_SETTINGS]; /* rank 0's */
        int32_t hosts, runs;
    } head;
    struct pc_roster_host *hosts; /* in the order of their lowest ranks */
    struct pc_roster_run *runs;
};

/* Every rank calls this, with a key at which it listens. It waits for all of them. Returns false
 * with pc_failure() set. Free the roster in any case. */
bool pc_roster_agree(struct pc_roster *roster, int rank, int size, uint64_t key);

/* Rank 0's part: fills in the hosts and runs. */
void pc_roster_draw_up(struct pc_roster *roster, const struct pc_whereabouts *ranks, int size);

/* The host of each rank, to free; or NULL with pc_failure() set, if the runs do not give that. */
int *pc_roster_hosts_of_ranks(const struct pc_roster *roster, int size);

void pc_roster_free(struct pc_roster *roster);
