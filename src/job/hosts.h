/* Lists of hosts, as mpiexec and the info of a spawn take them. Every host must be this one.
 *
 * An entry is HOST, HOST:SLOTS or HOST slots=SLOTS. No name is ever looked up, so these need no
 * network. They add the slots to `slots`, or return false with pc_failure() set.
 */
#pragma once

#include "base/compiler.h"

/* Commas separate the entries. */
bool pc_hosts_in_list(const char *list, int *slots);

/* One entry to a line; # starts a comment. */
bool pc_hosts_in_file(const char *path, int *slots);

const char *pc_this_host(void);
bool pc_is_this_host(const char *name);
