#include "type/pack.h"

#include "base/error.h"
#include "type/external.h"

#include <string.h>

/* `side` begins the names of the buffer and its size: "in" or "out". */
static int check_space(const char *side, const void *packed, int64_t size, int64_t position,
                       int64_t bytes)
{
    if (position < 0 || position > size)
        return pc_fail(PC_ERR_ARG, "position is %lld, and must be from 0 to %ssize, which is %lld.",
                       (long long)position, side, (long long)size);
    if (bytes > size - position)
        return pc_fail(PC_ERR_TRUNCATE,
                       "the data takes %lld bytes from position %lld, and %ssize is only %lld.",
                       (long long)bytes, (long long)position, side, (long long)size);
    if (bytes > 0 && !packed)
        return pc_fail(PC_ERR_BUFFER, "%sbuf is NULL.", side);
    return 0;
}

int pc_pack(const struct pc_data *data, void *packed, int64_t size, int64_t *position)
{
    int error = check_space("out", packed, size, *position, pc_data_size(data));
    if (error)
        return error;
    pc_data_pack(data, 0, pc_offset(packed, *position), pc_data_size(data));
    *position += pc_data_size(data);
    return 0;
}

int pc_unpack(const void *packed, int64_t size, int64_t *position, const struct pc_data *data)
{
    int error = check_space("in", packed, size, *position, pc_data_size(data));
    if (error)
        return error;
    pc_data_unpack(data, 0, pc_offset(packed, *position), pc_data_size(data));
    *position += pc_data_size(data);
    return 0;
}

static int size_of(int64_t count, int64_t each, int64_t *size)
{
    if (!__builtin_mul_overflow(count, each, size))
        return 0;
    return pc_fail(PC_ERR_COUNT, "incount is %lld, and so many items overflow a 64-bit size.",
                   (long long)count);
}

int pc_pack_size(int64_t count, const struct pc_type *type, int64_t *size)
{
    return size_of(count, type->size, size);
}

static int check_representation(const char *name)
{
    if (strcmp(name, "external32") == 0)
        return 0;
    return pc_fail(PC_ERR_UNSUPPORTED_DATAREP, "datarep is \"%.40s\", and must be \"external32\".",
                   name);
}

int pc_pack_external(const char *representation, const struct pc_data *data, void *packed,
                     int64_t size, int64_t *position)
{
    int error = check_representation(representation);
    error = error ? error : check_space("out", packed, size, *position, pc_external_size(data));
    if (error)
        return error;
    error =
        pc_external_pack(data, 0, data->count * data->type->elements, pc_offset(packed, *position));
    *position += error ? 0 : pc_external_size(data);
    return error;
}

int pc_unpack_external(const char *representation, const void *packed, int64_t size,
                       int64_t *position, const struct pc_data *data)
{
    int error = check_representation(representation);
    error = error ? error : check_space("in", packed, size, *position, pc_external_size(data));
    if (error)
        return error;
    pc_external_unpack(data, 0, data->count * data->type->elements, pc_offset(packed, *position));
    *position += pc_external_size(data);
    return 0;
}

int pc_pack_external_size(const char *representation, int64_t count, const struct pc_type *type,
                          int64_t *size)
{
    int error = check_representation(representation);
    return error ? error : size_of(count, type->external_size, size);
}
