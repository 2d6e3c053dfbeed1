/* What all the calls that read or write a file have in common. */
#pragma once

#include "file/file.h"

/* A call is its direction, plus any of these. With neither of the first two, it uses the
 * individual file pointer. */
enum { PC_AT_OFFSET = 2, PC_AT_SHARED = 4, PC_COLLECTIVE = 8 };

/* `offset` is read only for PC_AT_OFFSET. */
int pc_file_call(struct pc_file *file, int call, int64_t offset, const struct pc_data *data,
                 struct pc_status *status);
int pc_file_call_nonblocking(struct pc_file *file, int call, int64_t offset,
                             const struct pc_data *data, struct pc_request **request);
int pc_file_call_begin(struct pc_file *file, int call, int64_t offset, const struct pc_data *data);
int pc_file_call_end(struct pc_file *file, enum pc_direction direction, struct pc_status *status);
