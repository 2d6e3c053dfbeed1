/* Splitting a communicator by what its processes share. */
#pragma once

#include "context/comm.h"
#include "object/info.h"

/* `type` may be PC_UNDEFINED. An unguided split writes the kind that it chose into `info`. */
int pc_comm_split_type(struct pc_comm *comm, int type, int key, struct pc_info *info,
                       struct pc_comm **result);

int pc_get_hw_resource_info(struct pc_info **info);
