/* Ports, at which separately started jobs of one user on one host find each other.
 *
 * A port is a listening link, and its name spells its key.
 */
#pragma once

#include "context/comm.h"
#include "object/info.h"

int pc_open_port(char *name);
int pc_close_port(const char *name);

/* `name` and `info` are read only on the root. */
int pc_comm_accept(const char *name, const struct pc_info *info, int root, struct pc_comm *comm,
                   struct pc_comm **result);
int pc_comm_connect(const char *name, const struct pc_info *info, int root, struct pc_comm *comm,
                    struct pc_comm **result);
