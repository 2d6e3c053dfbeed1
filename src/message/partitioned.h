/* Partitioned communication.
 *
 * The two requests meet once, through a message that the sender's initialization sends. In each
 * round the receiver then says that its buffer is ready, and from then on each partition is
 * streamed as soon as the user marks it. The two ends may cut the buffer differently.
 */
#pragma once

#include "message/route.h"

/* `partition` describes the first of them. */
int pc_route_psend_init(const struct pc_route *route, const struct pc_data *partition,
                        int partitions, struct pc_request **request);
int pc_psend_init(const struct pc_data *partition, int partitions, int dest, int tag,
                  struct pc_comm *comm, struct pc_request **request);
int pc_precv_init(const struct pc_data *partition, int partitions, int source, int tag,
                  struct pc_comm *comm, struct pc_request **request);

int pc_pready(int partition, struct pc_request *request);
int pc_pready_range(int low, int high, struct pc_request *request);
int pc_pready_list(int length, const int *partitions, struct pc_request *request);
int pc_parrived(struct pc_request *request, int partition, bool *flag);

void pc_partitions_start(void);
