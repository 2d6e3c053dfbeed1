/* What a file's ranks take turns at: the shared file pointer, and the lock of atomic mode.
 *
 * Both lie in the commons of site 0. Its ranks use them there, and the others by memos to rank 0,
 * which need not be in an MPI call. Waiting sleeps without advancing messages.
 */
#pragma once

#include "file/memo.h"

/* Adds to the pointer, and returns what it was. The caller holds the lane throughout. */
int64_t pc_referee_advance(struct pc_file *file, int64_t etypes);

/* On rank 0, while no other rank uses the pointer. */
void pc_referee_set_pointer(struct pc_file *file, int64_t etypes);

/* For the access whose turn it is; they do nothing unless the file is in atomic mode.
 * Ranks get the lock in the order in which they asked. */
void pc_referee_lock(struct pc_file *file);
void pc_referee_unlock(struct pc_file *file);

pc_memo_receiver pc_referee_receive;
