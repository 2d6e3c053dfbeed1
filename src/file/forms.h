/* The standard's many forms of reading and writing. Each names its flags for file/call.h. */
#pragma once

#include "file/file.h"

int pc_file_read_at(struct pc_file *file, int64_t offset, const struct pc_data *data,
                    struct pc_status *status);
int pc_file_iread_at(struct pc_file *file, int64_t offset, const struct pc_data *data,
                     struct pc_request **request);
int pc_file_write_at(struct pc_file *file, int64_t offset, const struct pc_data *data,
                     struct pc_status *status);
int pc_file_iwrite_at(struct pc_file *file, int64_t offset, const struct pc_data *data,
                      struct pc_request **request);

int pc_file_read_at_all(struct pc_file *file, int64_t offset, const struct pc_data *data,
                        struct pc_status *status);
int pc_file_iread_at_all(struct pc_file *file, int64_t offset, const struct pc_data *data,
                         struct pc_request **request);
int pc_file_read_at_all_begin(struct pc_file *file, int64_t offset, const struct pc_data *data);
int pc_file_write_at_all(struct pc_file *file, int64_t offset, const struct pc_data *data,
                         struct pc_status *status);
int pc_file_iwrite_at_all(struct pc_file *file, int64_t offset, const struct pc_data *data,
                          struct pc_request **request);
int pc_file_write_at_all_begin(struct pc_file *file, int64_t offset, const struct pc_data *data);

int pc_file_read(struct pc_file *file, const struct pc_data *data, struct pc_status *status);
int pc_file_iread(struct pc_file *file, const struct pc_data *data, struct pc_request **request);
int pc_file_write(struct pc_file *file, const struct pc_data *data, struct pc_status *status);
int pc_file_iwrite(struct pc_file *file, const struct pc_data *data, struct pc_request **request);

int pc_file_read_all(struct pc_file *file, const struct pc_data *data, struct pc_status *status);
int pc_file_iread_all(struct pc_file *file, const struct pc_data *data,
                      struct pc_request **request);
int pc_file_read_all_begin(struct pc_file *file, const struct pc_data *data);
int pc_file_write_all(struct pc_file *file, const struct pc_data *data, struct pc_status *status);
int pc_file_iwrite_all(struct pc_file *file, const struct pc_data *data,
                       struct pc_request **request);
int pc_file_write_all_begin(struct pc_file *file, const struct pc_data *data);

int pc_file_read_shared(struct pc_file *file, const struct pc_data *data, struct pc_status *status);
int pc_file_iread_shared(struct pc_file *file, const struct pc_data *data,
                         struct pc_request **request);
int pc_file_write_shared(struct pc_file *file, const struct pc_data *data,
                         struct pc_status *status);
int pc_file_iwrite_shared(struct pc_file *file, const struct pc_data *data,
                          struct pc_request **request);

int pc_file_read_ordered(struct pc_file *file, const struct pc_data *data,
                         struct pc_status *status);
int pc_file_read_ordered_begin(struct pc_file *file, const struct pc_data *data);
int pc_file_write_ordered(struct pc_file *file, const struct pc_data *data,
                          struct pc_status *status);
int pc_file_write_ordered_begin(struct pc_file *file, const struct pc_data *data);

int pc_file_read_end(struct pc_file *file, struct pc_status *status);
int pc_file_write_end(struct pc_file *file, struct pc_status *status);
