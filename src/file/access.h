/* An access: one read or write of a range of a view's stream, from start to end.
 *
 * Performing one blocks, and does not hold the lane. That is how the same code serves a blocking
 * call in the caller's thread and a nonblocking one in the background.
 */
#pragma once

#include "base/lane.h"
#include "file/commons.h"
#include "file/view.h"

struct pc_access {
    struct pc_file *file;
    int (*perform)(struct pc_access *access); /* returns an MPI error class */
    enum pc_direction direction;
    struct pc_data memory;
    int64_t position, bytes; /* a read cuts `bytes` down to what the file holds */
    int64_t done;            /* of those, and of the memory's stream */
    bool is_collective;      /* it may wait for other ranks */
    bool in_background;
    struct pc_user_call call; /* otherwise: put back whenever it takes the lane */
};

/* The ways to perform one. */
int pc_access_alone(struct pc_access *access);
int pc_access_together(struct pc_access *access);

/* Cuts a read off at the end of the file. */
int pc_access_clip(struct pc_access *access);

/* The offset of the byte that follows the first `done`, or INT64_MAX if there is none. */
int64_t pc_access_next_offset(const struct pc_access *access, int64_t done);

/* The bytes that follow the first `done`, as far as they lie in one window. */
struct pc_portion {
    int64_t bytes;
    int64_t end; /* of the file's range that holds them */
};

/* Whether its bytes get marked in a window: to be written, or to be fetched from another site. */
bool pc_access_marks(const struct pc_access *access);

/* It also ends before a gap longer than `longest_gap`. */
struct pc_portion pc_access_portion(const struct pc_access *access, int64_t done,
                                    const struct pc_window *window, int64_t longest_gap);

/* Copies the next `bytes` into or out of the window that holds them, and counts them as done. */
void pc_access_copy(struct pc_access *access, const struct pc_window *window, int64_t bytes);
