/* Setting a file's view, and its two pointers. Offsets count etypes of the view. */
#pragma once

#include "file/file.h"

int pc_file_set_view(struct pc_file *file, int64_t displacement, struct pc_type *etype,
                     struct pc_type *filetype, const char *representation);
int pc_file_get_view(const struct pc_file *file, int64_t *displacement, struct pc_type **etype,
                     struct pc_type **filetype, char *representation);
int pc_file_get_byte_offset(const struct pc_file *file, int64_t offset, int64_t *displacement);
int pc_file_get_type_extent(const struct pc_file *file, struct pc_type *type, int64_t *extent);

int pc_file_seek(struct pc_file *file, int64_t offset, int whence);
int pc_file_get_position(const struct pc_file *file, int64_t *offset);
int pc_file_seek_shared(struct pc_file *file, int64_t offset, int whence);
int pc_file_get_position_shared(struct pc_file *file, int64_t *offset);
