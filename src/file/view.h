/* A view: the stream of a file's bytes that one rank sees.
 *
 * A position counts bytes of that stream, and an offset bytes of the file. Offsets need not rise
 * with positions: a filetype for reading may overlap itself. Any thread may walk a view.
 */
#pragma once

#include "file/representation.h"

struct pc_view {
    int64_t displacement;
    struct pc_type *etype, *filetype; /* as given; held */
    const struct pc_representation *representation;
    int64_t etype_size;   /* in the file */
    struct pc_type *tile; /* the filetype as it lies in the file; held */
};

/* Checks the types. Must be cleared, whether it fails or not. */
int pc_view_init(struct pc_view *view, struct pc_type *etype, struct pc_type *filetype,
                 const char *representation, bool writable);
void pc_view_clear(struct pc_view *view);

static inline bool pc_view_is_empty(const struct pc_view *view)
{
    return view->tile->size == 0;
}

/* The position of an etype. Fails unless it and `bytes` from there lie within a file's offsets,
 * which all the functions below rely on. */
int pc_view_locate(const struct pc_view *view, int64_t etypes, int64_t bytes, int64_t *position);

int64_t pc_view_offset(const struct pc_view *view, int64_t position);

/* The number of the first etype that does not begin within a file of this size. */
int64_t pc_view_end(const struct pc_view *view, int64_t size);

/* The stream as a buffer, for a copy of the file that has its byte `offset` at `memory`. */
struct pc_data pc_view_in_memory(const struct pc_view *view, void *memory, int64_t offset);

/* A walk over the runs of the file that part of the stream occupies. */
struct pc_view_walk {
    const struct pc_view *view;
    int64_t position, bytes; /* not yet listed */
    int next, count;
    struct pc_run runs[64];
};

void pc_view_walk_start(struct pc_view_walk *walk, const struct pc_view *view, int64_t position,
                        int64_t bytes);
bool pc_view_walk_refill(struct pc_view_walk *walk);

static inline bool pc_view_walk_next(struct pc_view_walk *walk, struct pc_run *run)
{
    if (walk->next == walk->count && !pc_view_walk_refill(walk))
        return false;
    *run = walk->runs[walk->next++];
    run->offset += walk->view->displacement;
    return true;
}

/* True if offsets rise throughout these bytes, of which there are some. */
bool pc_view_rises(const struct pc_view *view, int64_t position, int64_t bytes);

/* How many of these bytes come before the first that lies at offset `size` or beyond. */
int64_t pc_view_bytes_below(const struct pc_view *view, int64_t position, int64_t bytes,
                            int64_t size);

/* The mean length of the first few runs. `bytes` is not 0. */
int64_t pc_view_typical_run(const struct pc_view *view, int64_t position, int64_t bytes);
