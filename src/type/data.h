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

void pc_data_pack(const struct pc_data *data, int64_t offset, void *packed, int64_t bytes);
void pc_data_unpack(const struct pc_data *data, int64_t offset, const void *packed, int64_t bytes);

/* Copies the first `bytes` of one stream into another. */
void pc_data_copy(const struct pc_data *to, const struct pc_data *from, int64_t bytes);
