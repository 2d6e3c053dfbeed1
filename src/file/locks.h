/* Locks on a file whose own name holds no data: a stub, or an empty plain file that could be one.
 *
 * They keep the groups that have it open agreed on which of the two it is, and keep `parcell fuse`
 * away from writers. Each lasts until it is dropped or its descriptor is closed. None is taken or
 * waited for where the file system has no locks, or while a program has locked the whole file.
 */
#pragma once

#include <stdbool.h>

/* The first needs a descriptor that can write. The others are shared, and need one that reads. */
enum pc_stub_lock {
    PC_LOCK_CREATING, /* while it may make subfiles */
    PC_LOCK_FINDING,  /* while it looks for them; this and the one above exclude each other */
    PC_LOCK_WRITING,  /* while it has the file open for writing */
    PC_LOCK_READING,  /* while it has a plain one open only for reading */
};

void pc_stub_lock(int fd, enum pc_stub_lock lock);
void pc_stub_unlock(int fd, enum pc_stub_lock lock);

/* Whether another descriptor has either of the last two. */
bool pc_stub_is_in_use(int fd);

/* Makes later writers wait, if `fd` is open for writing. Returns false if there are some now. */
bool pc_stub_exclude_writers(int fd);
