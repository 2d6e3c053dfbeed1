/* A buffer as MPI describes it, and copying to and from its packed stream of bytes.
 *
 * The type is committed, and count times its size fits 64 bits: entry points check both.
 * Every copy can start and end at any byte of the stream.
 */
#pragma once

#include "type/type.h"

struct pc_data {
    void *base;
    int64_t count;
    struct pc_type *type;
};

/* Plain bytes. */
static inline struct pc_data pc_bytes(const void *base, int64_t bytes)
{
    return (struct pc_data){(void *)base, bytes, pc_builtin_type(PC_BYTE)};
}

static inline int64_t pc_data_size(const struct pc_data *data)
{
    return data->count * data->type->size;
}

/* True if the stream is the memory that begins at pc_data_start. */
static inline bool pc_data_is_run(const struct pc_data *data)
{
    return data->type->contiguous || (data->count <= 1 && data->type->dense);
}

static inline void *pc_data_start(const struct pc_data *data)
{
    return pc_offset(data->base, data->type->true_lb);
}

static inline const struct pc_piece *pc_data_layout(const struct pc_data *data)
{
    return data->count == 1 ? &data->type->item : &data->type->items;
}

void pc_data_pack(const struct pc_data *data, int64_t offset, void *packed, int64_t bytes);
void pc_data_unpack(const struct pc_data *data, int64_t offset, const void *packed, int64_t bytes);

/* Copies the first `bytes` of one stream into another. */
void pc_data_copy(const struct pc_data *to, const struct pc_data *from, int64_t bytes);

/* The same from any byte of each. */
void pc_data_copy_part(const struct pc_data *to, int64_t to_offset, const struct pc_data *from,
                       int64_t from_offset, int64_t bytes);

/* Lists where the stream's bytes [offset, offset + bytes) are, in stream order, as offsets from
 * the base, which is not used. Runs that touch are merged. Stops when `room` runs are full, and
 * returns how many it wrote; `covered` gets their total length, so the next batch begins there. */
int pc_data_runs(const struct pc_data *data, int64_t offset, int64_t bytes, struct pc_run *runs,
                 int room, int64_t *covered);

/* The smallest range, from the base, that holds all the data. False if it overflows 64 bits. */
bool pc_data_span(const struct pc_data *data, struct pc_run *span);

/* Room for `count` items of a type, laid out as in the user's buffers. Given `bytes` of memory
 * aligned as malloc's is, the items' base is pc_offset(memory, base). `bytes` is a multiple of 16.
 * Fails with MPI_ERR_COUNT if it overflows. */
struct pc_room {
    int64_t bytes, base;
};

int pc_type_room(const struct pc_type *type, int64_t count, struct pc_room *room);
