/* Memory for frames, in two sizes. It is kept for reuse, because registering it may be slow.
 *
 * Not thread-safe: the caller holds the network's lock.
 */
#pragma once

#include "transport/net/fabric.h"
#include "transport/net/frame.h"

/* The operation's bytes are a frame with room for that payload, and its length is theirs. */
struct pc_operation *pc_buffer_take(enum pc_operation_kind kind, size_t payload);
void pc_buffer_give_back(struct pc_operation *operation);

static inline struct pc_frame *pc_frame_of(const struct pc_operation *operation)
{
    return operation->bytes;
}

static inline char *pc_payload_of(const struct pc_operation *operation)
{
    return (char *)(pc_frame_of(operation) + 1);
}

static inline size_t pc_payload_length(const struct pc_operation *operation)
{
    return operation->length - sizeof(struct pc_frame);
}
