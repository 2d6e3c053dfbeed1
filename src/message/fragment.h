/* Writing part of a stream into shared memory for another core to read.
 *
 * Between cores that share a cache, ordinary stores are fastest. Between cores that do not, it is
 * faster to go by way of main memory, with stores that pass the caches by. The writer feels the
 * difference too, so it chooses by timing itself.
 */
#pragma once

#include "message/pace.h"
#include "type/data.h"

enum pc_stores { PC_THROUGH_CACHES, PC_PAST_CACHES };

/* For one reader. All zeros at first. */
struct pc_fragment_writer {
    struct pc_pace runs, packed;
};

/* The bytes are visible once a later release store is. */
void pc_fragment_write(struct pc_fragment_writer *writer, const struct pc_data *data,
                       int64_t offset, void *to, int64_t bytes);
