/* Packing into a user's buffer, natively or as external32. A call that fails leaves `position`. */
#pragma once

#include "type/data.h"

int pc_pack(const struct pc_data *data, void *packed, int64_t size, int64_t *position);
int pc_unpack(const void *packed, int64_t size, int64_t *position, const struct pc_data *data);
int pc_pack_size(int64_t count, const struct pc_type *type, int64_t *size);

int pc_pack_external(const char *representation, const struct pc_data *data, void *packed,
                     int64_t size, int64_t *position);
int pc_unpack_external(const char *representation, const void *packed, int64_t size,
                       int64_t *position, const struct pc_data *data);
int pc_pack_external_size(const char *representation, int64_t count, const struct pc_type *type,
                          int64_t *size);
