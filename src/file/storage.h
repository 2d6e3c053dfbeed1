/* One process's access to a file's bytes, plain or subfiled.
 *
 * Of a subfiled file a process owns some subfiles, or none, and reads, writes, resizes
 * and flushes only those: the other bytes of a range are skipped. Any thread may use it.
 */
#pragma once

#include "file/striping.h"

struct pc_storage {
    const char *path; /* for descriptions; not owned */
    struct pc_striping striping;
    int fd;        /* of the plain file, or of the subfiles' folder */
    int flags;     /* to open subfiles with */
    int *subfiles; /* a descriptor for the first few that it owns; the rest open for each use */
    int owned;     /* how many */

    bool admits_one_writer; /* of a plain file: a write locks all of it */
};

/* How I/O ended. It can be passed to another process, and described there. */
struct pc_outcome {
    int32_t number; /* an errno, or 0 */
    int32_t subfile;
};

/* Takes over the descriptor. */
void pc_storage_open_plain(struct pc_storage *storage, const char *path, int fd);

/* Returns an MPI error class, and must be closed either way. It owns the subfiles for which
 * `owners` has `self`, or all if that is NULL. */
int pc_storage_open_subfiles(struct pc_storage *storage, const char *path,
                             const struct pc_striping *striping, int flags, const int *owners,
                             int self);
void pc_storage_close(struct pc_storage *storage);

static inline bool pc_storage_is_plain(const struct pc_storage *storage)
{
    return storage->striping.count == 0;
}

/* What was never written reads as zeros. */
struct pc_outcome pc_storage_move(const struct pc_storage *storage, enum pc_direction direction,
                                  void *memory, int64_t bytes, int64_t offset);

/* Of the whole file, whoever owns its parts. */
struct pc_outcome pc_storage_size(const struct pc_storage *storage, int64_t *size);

/* What it would be if the subfiles that this process does not own were empty. */
struct pc_outcome pc_storage_own_size(const struct pc_storage *storage, int64_t *size);

struct pc_outcome pc_storage_resize(const struct pc_storage *storage, int64_t size);
struct pc_outcome pc_storage_reserve(const struct pc_storage *storage, int64_t size);
struct pc_outcome pc_storage_flush(const struct pc_storage *storage);

/* Returns an outcome's MPI error class, after describing it if that is not 0. */
int pc_storage_error(const struct pc_storage *storage, struct pc_outcome outcome, const char *verb);
