/* MPI_Alloc_mem. Its blocks are in the job's segment where possible, so that the other ranks can
 * map a window that is created over one. The rest come from the heap.
 */
#pragma once

#include "object/info.h"

int pc_alloc_mem(int64_t size, const struct pc_info *info, void **base);
int pc_free_mem(void *base);

/* If all the bytes are in one shared block, gives its claim and their distance from its start. */
bool pc_memory_is_shared(const void *base, int64_t bytes, uint64_t *claim, int64_t *offset);
