/* A transfer: one asynchronous request from a rank to a concentrator.
 *
 * The record holds no pointer, so it means the same in every process. Its memory is named by
 * where it lies in the file's commons. The requester owns the record, except from submitting it
 * until `is_done` is set.
 */
#pragma once

#include "file/storage.h"

#include <stdatomic.h>

enum pc_operation { PC_OPERATION_READ = PC_READING, PC_OPERATION_WRITE, PC_OPERATION_FLUSH };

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
};
