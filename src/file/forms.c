#include "file/forms.h"

#include "file/call.h"

int pc_file_read_at(struct pc_file *file, int64_t offset, const struct pc_data *data,
                    struct pc_status *status)
{
    return pc_file_call(file, PC_READING | PC_AT_OFFSET, offset, data, status);
}

int pc_file_iread_at(struct pc_file *file, int64_t offset, const struct pc_data *data,
                     struct pc_request **request)
{
    return pc_file_call_nonblocking(file, PC_READING | PC_AT_OFFSET, offset, data, request);
}

int pc_file_write_at(struct pc_file *file, int64_t offset, const struct pc_data *data,
                     struct pc_status *status)
{
    return pc_file_call(file, PC_WRITING | PC_AT_OFFSET, offset, data, status);
}

int pc_file_iwrite_at(struct pc_file *file, int64_t offset, const struct pc_data *data,
                      struct pc_request **request)
{
    return pc_file_call_nonblocking(file, PC_WRITING | PC_AT_OFFSET, offset, data, request);
}

int pc_file_read_at_all(struct pc_file *file, int64_t offset, const struct pc_data *data,
                        struct pc_status *status)
{
    return pc_file_call(file, PC_READING | PC_AT_OFFSET | PC_COLLECTIVE, offset, data, status);
}

int pc_file_iread_at_all(struct pc_file *file, int64_t offset, const struct pc_data *data,
                         struct pc_request **request)
{
    return pc_file_call_nonblocking(file, PC_READING | PC_AT_OFFSET | PC_COLLECTIVE, offset, data,
                                    request);
}

int pc_file_read_at_all_begin(struct pc_file *file, int64_t offset, const struct pc_data *data)
{
    return pc_file_call_begin(file, PC_READING | PC_AT_OFFSET | PC_COLLECTIVE, offset, data);
}

int pc_file_write_at_all(struct pc_file *file, int64_t offset, const struct pc_data *data,
                         struct pc_status *status)
{
    return pc_file_call(file, PC_WRITING | PC_AT_OFFSET | PC_COLLECTIVE, offset, data, status);
}

int pc_file_iwrite_at_all(struct pc_file *file, int64_t offset, const struct pc_data *data,
                          struct pc_request **request)
{
    return pc_file_call_nonblocking(file, PC_WRITING | PC_AT_OFFSET | PC_COLLECTIVE, offset, data,
                                    request);
}

int pc_file_write_at_all_begin(struct pc_file *file, int64_t offset, const struct pc_data *data)
{
    return pc_file_call_begin(file, PC_WRITING | PC_AT_OFFSET | PC_COLLECTIVE, offset, data);
}

int pc_file_read(struct pc_file *file, const struct pc_data *data, struct pc_status *status)
{
    return pc_file_call(file, PC_READING, 0, data, status);
}

int pc_file_iread(struct pc_file *file, const struct pc_data *data, struct pc_request **request)
{
    return pc_file_call_nonblocking(file, PC_READING, 0, data, request);
}

int pc_file_write(struct pc_file *file, const struct pc_data *data, struct pc_status *status)
{
    return pc_file_call(file, PC_WRITING, 0, data, status);
}

int pc_file_iwrite(struct pc_file *file, const struct pc_data *data, struct pc_request **request)
{
    return pc_file_call_nonblocking(file, PC_WRITING, 0, data, request);
}

int pc_file_read_all(struct pc_file *file, const struct pc_data *data, struct pc_status *status)
{
    return pc_file_call(file, PC_READING | PC_COLLECTIVE, 0, data, status);
}

int pc_file_iread_all(struct pc_file *file, const struct pc_data *data, struct pc_request **request)
{
    return pc_file_call_nonblocking(file, PC_READING | PC_COLLECTIVE, 0, data, request);
}

int pc_file_read_all_begin(struct pc_file *file, const struct pc_data *data)
{
    return pc_file_call_begin(file, PC_READING | PC_COLLECTIVE, 0, data);
}

int pc_file_write_all(struct pc_file *file, const struct pc_data *data, struct pc_status *status)
{
    return pc_file_call(file, PC_WRITING | PC_COLLECTIVE, 0, data, status);
}

int pc_file_iwrite_all(struct pc_file *file, const struct pc_data *data,
                       struct pc_request **request)
{
    return pc_file_call_nonblocking(file, PC_WRITING | PC_COLLECTIVE, 0, data, request);
}

int pc_file_write_all_begin(struct pc_file *file, const struct pc_data *data)
{
    return pc_file_call_begin(file, PC_WRITING | PC_COLLECTIVE, 0, data);
}

int pc_file_read_shared(struct pc_file *file, const struct pc_data *data, struct pc_status *status)
{
    return pc_file_call(file, PC_READING | PC_AT_SHARED, 0, data, status);
}

int pc_file_iread_shared(struct pc_file *file, const struct pc_data *data,
                         struct pc_request **request)
{
    return pc_file_call_nonblocking(file, PC_READING | PC_AT_SHARED, 0, data, request);
}

int pc_file_write_shared(struct pc_file *file, const struct pc_data *data, struct pc_status *status)
{
    return pc_file_call(file, PC_WRITING | PC_AT_SHARED, 0, data, status);
}

int pc_file_iwrite_shared(struct pc_file *file, const struct pc_data *data,
                          struct pc_request **request)
{
    return pc_file_call_nonblocking(file, PC_WRITING | PC_AT_SHARED, 0, data, request);
}

int pc_file_read_ordered(struct pc_file *file, const struct pc_data *data, struct pc_status *status)
{
    return pc_file_call(file, PC_READING | PC_AT_SHARED | PC_COLLECTIVE, 0, data, status);
}

int pc_file_read_ordered_begin(struct pc_file *file, const struct pc_data *data)
{
    return pc_file_call_begin(file, PC_READING | PC_AT_SHARED | PC_COLLECTIVE, 0, data);
}

int pc_file_write_ordered(struct pc_file *file, const struct pc_data *data,
                          struct pc_status *status)
{
    return pc_file_call(file, PC_WRITING | PC_AT_SHARED | PC_COLLECTIVE, 0, data, status);
}

int pc_file_write_ordered_begin(struct pc_file *file, const struct pc_data *data)
{
    return pc_file_call_begin(file, PC_WRITING | PC_AT_SHARED | PC_COLLECTIVE, 0, data);
}

int pc_file_read_end(struct pc_file *file, struct pc_status *status)
{
    return pc_file_call_end(file, PC_READING, status);
}

int pc_file_write_end(struct pc_file *file, struct pc_status *status)
{
    return pc_file_call_end(file, PC_WRITING, status);
}
