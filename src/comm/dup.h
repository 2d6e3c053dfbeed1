/* Duplicating and freeing communicators. */
#pragma once

#include "context/comm.h"
#include "message/request.h"
#include "object/info.h"

/* A duplicate for a window or a file: it has no attributes, topology, hints or error handler.
 * Collective and blocking; it fails on every rank or on none. Drop it with pc_release. */
int pc_comm_dup_private(struct pc_comm *comm, struct pc_comm **copy);

int pc_comm_dup(struct pc_comm *comm, struct pc_comm **copy);
int pc_comm_dup_with_info(struct pc_comm *comm, const struct pc_info *info, struct pc_comm **copy);
int pc_comm_idup(struct pc_comm *comm, struct pc_comm **copy, struct pc_request **request);
int pc_comm_idup_with_info(struct pc_comm *comm, const struct pc_info *info, struct pc_comm **copy,
                           struct pc_request **request);

/* Deletes the attributes and drops the buffer. The communicator itself goes with its last
 * reference, so pending operations finish. */
int pc_comm_free(struct pc_comm *comm);
