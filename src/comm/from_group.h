/* Making communicators from groups, where no communicator spans just the right processes. */
#pragma once

#include "context/comm.h"
#include "object/info.h"

int pc_comm_create_group(struct pc_comm *comm, struct pc_group *group, int tag,
                         struct pc_comm **result);
int pc_comm_create_from_group(struct pc_group *group, const char *tag, const struct pc_info *info,
                              struct pc_errhandler *errhandler, struct pc_comm **result);
int pc_intercomm_create_from_groups(struct pc_group *local, int local_leader,
                                    struct pc_group *remote, int remote_leader, const char *tag,
                                    const struct pc_info *info, struct pc_errhandler *errhandler,
                                    struct pc_comm **result);
