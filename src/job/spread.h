/* How the job is spread over hosts.
 *
 * All ranks get the same answers, so an algorithm may be chosen from them. Hosts are numbered from
 * 0, in the order of their lowest ranks. The processes of other jobs are on this process's host.
 */
#pragma once

#include "base/compiler.h"

struct pc_spread {
    int hosts, host;
    int local_size, local_rank; /* this job's ranks on this host, and this one's place among them */
    bool networked;             /* some process of this job is remote */
};

struct pc_host_name {
    char text[65];
};

PC_GLOBAL struct pc_spread pc_spread;

/* Processes on one host can map each other's memory, and read the same clock. */
int pc_process_host(int process);
const char *pc_process_host_name(int process);

/* Whether packets reach it through the network: it is on another host, or PARCELL_TRANSPORT=net.
 * With such a process the library shares only the memory that the user asks to share. */
bool pc_process_is_remote(int process);

/* Once pc_self has its rank and size. It takes over `hosts`, one per rank, and `names`, one per
 * host. For one host, both may be NULL. */
void pc_spread_start(int *hosts, struct pc_host_name *names);
