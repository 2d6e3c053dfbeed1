/* The user's memory that lies in the job's segment, where the host's other ranks can map it.
 *
 * Its owner names bytes by their offset in the segment. Another rank reaches them through a view:
 * a mapping of a fixed, large part of the segment. Offsets are never used twice, so a view never
 * goes stale, and nobody need be told when memory is freed.
 */
#pragma once

#include "job/segment.h"

/* Notes a mapping of a claim. Those of other jobs' segments are ignored. */
void pc_shared_memory_add(const struct pc_segment *segment, uint64_t claim, void *start,
                          size_t bytes);
void pc_shared_memory_remove(void *start);

/* The offset of the first byte, or 0 unless they are all in one such mapping. */
uint64_t pc_shared_memory_offset(const void *start, int64_t bytes);

/* Copies to or from the bytes at an offset. Returns false if they cannot all be mapped. */
bool pc_shared_memory_copy(bool write, void *here, uint64_t offset, int64_t bytes);
