/* The compiled form of a datatype: where its bytes are, whatever they mean.
 *
 * A piece is a loop over one run of bytes or over a list, and a list holds runs or more pieces.
 * Types share lists, which never change, so a layout grows with the arguments of the constructors
 * and not with the number of elements. Nothing in a list is empty, and runs that touch are merged.
 * A list's offsets count from its first byte, so no sum on the way to a byte can overflow.
 */
#pragma once

#include "base/compiler.h"

struct pc_run {
    int64_t offset, length;
};

struct pc_piece {
    int64_t offset; /* of the first byte */
    int64_t count, stride;
    int64_t size;            /* bytes of data in each of the `count` rounds */
    struct pc_layout *inner; /* NULL if a round is one run */
};

struct pc_layout {
    int64_t references, count;
    struct pc_run *runs; /* one of these two is NULL */
    struct pc_piece *pieces;
    int64_t *starts;     /* where each entry begins in the stream, and then the total */
    int64_t same_length; /* of all the runs, or 0 */
};

static inline struct pc_piece pc_piece_of_run(int64_t offset, int64_t length)
{
    return (struct pc_piece){offset, 1, length, length, NULL};
}

static inline bool pc_piece_is_run(const struct pc_piece *piece)
{
    return piece->count == 1 && !piece->inner;
}

/* Compiling. Each function gives its caller one reference to the result's list, and takes none. */

void pc_piece_release(struct pc_piece piece);

/* The same bytes as a loop that, when continued, goes on to a copy `stride` bytes further. */
struct pc_piece pc_piece_endless(struct pc_piece piece, int64_t stride);

/* `count` copies, from the result of pc_piece_endless. */
struct pc_piece pc_piece_times(struct pc_piece endless, int64_t count);

struct pc_piece pc_piece_repeat(struct pc_piece piece, int64_t count, int64_t stride);

/* One after another. None is empty. This one takes their references, and spoils the array. */
struct pc_piece pc_piece_join(struct pc_piece *pieces, int64_t count);

/* Walking. A stretch is `count` rounds, `stride` apart, of some runs that hold `size` bytes. */
struct pc_stretch {
    int64_t offset, count, stride, size;
    const struct pc_run *runs; /* NULL if a round is one run */
    int64_t run_count, same_length;
};

struct pc_walker {
    bool (*visit)(struct pc_walker *walker, const struct pc_stretch *stretch); /* false stops */
};

/* Visits `bytes` of the stream, which is more than 0, from byte `skip`. The loop goes on for as
 * long as that takes, whatever its count. Finding the start costs O(depth * log entries). */
void pc_piece_walk(const struct pc_piece *piece, int64_t skip, int64_t bytes,
                   struct pc_walker *walker);

/* The last of `count` ascending numbers, `stride` bytes apart, that is at most `value`. */
static inline int64_t pc_last_at_most(const int64_t *first, size_t stride, int64_t count,
                                      int64_t value)
{
    int64_t low = 0;
    while (count > 1) {
        int64_t half = count / 2;
        if (*(const int64_t *)pc_offset(first, (low + half) * (int64_t)stride) <= value)
            low += half;
        count -= half;
    }
    return low;
}
