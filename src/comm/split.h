/* Making communicators of some of the members of another. All of these are one split. */
#pragma once

#include "context/comm.h"

/* The result is NULL where the user gets MPI_COMM_NULL. */
int pc_comm_split(struct pc_comm *comm, int color, int key, struct pc_comm **result);
int pc_comm_create(struct pc_comm *comm, struct pc_group *group, struct pc_comm **result);
int pc_intercomm_merge(struct pc_comm *comm, bool high, struct pc_comm **result);

/* Fails with MPI_ERR_GROUP unless all members of the group are in the local group of `comm`. */
int pc_comm_require_subgroup(const struct pc_comm *comm, const struct pc_group *group);
