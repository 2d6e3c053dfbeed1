/* Lists of hosts, as mpiexec and the info of a spawn take them.
 *
 * An entry is HOST, HOST:SLOTS or HOST slots=SLOTS. No name is ever looked up, so these need no
 * network. The name of another host is safe to give to a launcher, which may give it to a shell.
 */
#pragma once

#include "base/compiler.h"

struct pc_host {
    char *name;
    int slots;
    bool is_here;
};

/* All zeros is an empty list. */
struct pc_hosts {
    struct pc_host *entries;
    int count;
};

/* These add to the list, or return false with pc_failure() set. Commas separate the entries. */
bool pc_hosts_in_list(struct pc_hosts *hosts, const char *list);

/* One entry to a line; # starts a comment. */
bool pc_hosts_in_file(struct pc_hosts *hosts, const char *path);

void pc_hosts_add(struct pc_hosts *hosts, struct pc_host host);

/* The name of the first that is not this host, or NULL. */
const char *pc_hosts_other(const struct pc_hosts *hosts);

void pc_hosts_free(struct pc_hosts *hosts);

const char *pc_this_host(void);
bool pc_is_this_host(const char *name);
