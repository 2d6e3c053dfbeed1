/* Dealing a job's ranks out to the hosts that the command line names. */
#pragma once

#include "job/hosts.h"

/* The ranks that these hosts have room for, with `per_host` on each unless that is 0. */
int layout_room(const struct pc_hosts *hosts, int per_host);

/* Appends to `layout`, whose entries are blocks of consecutive ranks. The hosts' slots are filled
 * in turn, again and again if need be; then each host gets its share as one block. */
void layout_deal(struct pc_hosts *layout, const struct pc_hosts *hosts, int per_host, int ranks);

/* A rank's place among those of its host. */
void layout_find(const struct pc_hosts *layout, int rank, int *local_rank, int *local_size);
