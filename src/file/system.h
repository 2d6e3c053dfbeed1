/* The system's file calls, as the rest of this folder wants them. Safe from any thread. */
#pragma once

#include "base/error.h"

#include <limits.h>
#include <sys/types.h>
#include <sys/uio.h>

/* Leaves room to add a buffer's length to any offset. */
#define PC_LARGEST_OFFSET (INT64_MAX - ((int64_t)1 << 32))

enum pc_direction { PC_READING, PC_WRITING };

static inline const char *pc_direction_verb(enum pc_direction direction)
{
    return direction == PC_READING ? "read" : "write";
}

/* Describes "cannot VERB PATH" for an errno, and returns its MPI error class, which is never 0. */
PC_COLD int pc_fail_on_path(int number, const char *verb, const char *path);

/* The end of a path, short enough to leave room for the rest of a description. */
const char *pc_path_shown(const char *path);

/* Like snprintf, for a path. One that is too long becomes one that every system call refuses. */
PC_PRINTF(2, 3) void pc_path_print(char path[PATH_MAX], const char *format, ...);

/* The folder part of a path: "." if it has none. */
void pc_path_folder(const char *path, char folder[PATH_MAX]);
const char *pc_path_name(const char *path);

/* What tells a file from any other, on every host that sees it. */
struct pc_identity {
    uint64_t inode; /* 0 if there is no such file */
    uint64_t birth; /* in nanoseconds; 0 if unknown */
};

struct pc_identity pc_identity_at(const char *path);
struct pc_identity pc_identity_of(int fd);

/* Makes this host forget what it has cached of the names in a path's folder. */
void pc_refresh_folder(const char *path);

/* The flag that a file at or under this path needs while other hosts may use it, or 0. */
int pc_flag_for_sharing(const char *path);

/* Whether the file system is known to lock a whole file for each write through its cache. */
bool pc_admits_one_writer(int fd);

/* Moves every byte, however few each system call takes, unless a read meets the end of the file.
 * Returns how many moved, or an errno negated. The first one uses up `pieces`. */
int64_t pc_move_pieces(int fd, enum pc_direction direction, struct iovec *pieces, int count,
                       int64_t offset);
int64_t pc_move_bytes(int fd, enum pc_direction direction, void *memory, int64_t bytes,
                      int64_t offset);

/* Returns 0 or an errno. A file that cannot be flushed, such as a terminal, counts as flushed. */
int pc_flush(int fd);

/* Flushes the names in a folder, where that is allowed. */
void pc_flush_folder(const char *folder);

/* A file that is written under a hidden name, and gets its own only once it is whole on disk. */
struct pc_draft {
    int fd;
    char path[PATH_MAX];
};

/* These return an MPI error class. A draft that was started must be finished, which removes it
 * instead if `error` is set. */
int pc_draft_start(struct pc_draft *draft, const char *target, mode_t permissions);
int pc_draft_finish(struct pc_draft *draft, const char *target, int error);
