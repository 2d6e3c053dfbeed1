/* A transfer: one asynchronous request from a rank to a concentrator.
 *
 * The record holds no pointer, so it means the same in every process of a site. Its memory is named
 * by where it lies in the commons. The requester owns the record, except from submitting it until
 * `is_done` is set. To another site it goes as an order, and a receipt completes it.
 */
#pragma once

#include "file/storage.h"

#include <stdatomic.h>

enum pc_operation {
    PC_OPERATION_READ = PC_READING,
    PC_OPERATION_WRITE = PC_WRITING,

    /* Only between sites: out of and into the concentrator's shared window, not its storage. */
    PC_OPERATION_COLLECT,
    PC_OPERATION_DEPOSIT,

    PC_OPERATION_FLUSH,
    PC_OPERATION_MEASURE, /* the size of the file, as far as its subfiles show */
    PC_OPERATIONS
};

static inline bool pc_operation_fetches(enum pc_operation operation)
{
    return operation == PC_OPERATION_READ || operation == PC_OPERATION_COLLECT;
}

static inline bool pc_operation_delivers(enum pc_operation operation)
{
    return operation == PC_OPERATION_WRITE || operation == PC_OPERATION_DEPOSIT;
}

struct pc_transfer {
    int32_t concentrator, requester; /* ranks */
    uint64_t context;                /* names the open file */
    enum pc_operation operation;
    int64_t offset, length; /* of a subfiled file, only the concentrator's stripes are served */

    /* A staging window, which starts at the file's byte `base`. A write takes from it only the
     * bytes that are marked in `coverage`. */
    int64_t base;
    uint64_t data, coverage;

    uint64_t earlier; /* in a concentrator's inbox: the record that arrived before, or 0 */

    /* The two completions. The requester's bell rings after each. */
    atomic_bool buffer_is_free, is_done;
    struct pc_outcome result;
    int64_t size; /* if it measures */
};
