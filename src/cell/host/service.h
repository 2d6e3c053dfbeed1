/* What a host does for its cells from their start to their end. */
#pragma once

#include "cell/host/layout.h"
#include "cell/protocol/rank.h"
#include "context/comm.h"

/* The host's rank is started already. `cells` has each host's number of them. */
void pc_moc_service_start(struct pc_moc_rank *rank, const struct pc_moc_layout *layout,
                          const void *program, struct pc_comm *comm, const int *cells);

/* For a host whose rank has finished: waits until all ranks have, and ends the cells. */
void pc_moc_service_stop(void);
