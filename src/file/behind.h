/* Write-behind: takes a plain file's new data to storage while the program computes, so that little
 * is left for the flush in MPI_File_close. Nothing here needs the lane.
 *
 * A large range starts for the disk as soon as it is written. The disk may have a cache of its own,
 * so once the writing pauses, a thread flushes the file. The concentrator keeps any failure of that
 * for the next flush.
 */
#pragma once

#include "file/concentrator.h"
#include "type/type.h"

struct pc_behind {
    struct pc_concentrator *concentrator;
    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t changed;
    int64_t written; /* the end of the last range that has started for the disk */
    int64_t flushed; /* what that was when the thread last began to flush */
    bool has_thread, stopping;
    pthread_t thread;
};

void pc_behind_init(struct pc_behind *behind, struct pc_concentrator *concentrator);
void pc_behind_stop(struct pc_behind *behind);

/* After writing to a range, which counts only if it lies beyond those before. One rank of each host
 * `flushes`, and so covers the others' writes. */
void pc_behind_add(struct pc_behind *behind, struct pc_run range, bool flushes);
