/* Where a subfiled file's bytes lie: stripes, dealt to the subfiles in turn.
 *
 * An offset is in the whole file, and a place is in one subfile. A striping holds no pointer.
 */
#pragma once

#include "file/system.h"

struct pc_striping {
    int64_t stripe_size;
    int count;               /* of subfiles; 0 for a plain file */
    char folder[PATH_MAX];   /* of the subfiles; absolute */
    char stem[NAME_MAX + 1]; /* what their names share */
};

/* Subfiles count from 0 here, and from 1 in their names. */
void pc_striping_name(const struct pc_striping *striping, int subfile, char name[PATH_MAX]);
void pc_striping_path(const struct pc_striping *striping, int subfile, char path[PATH_MAX]);

/* How many of the file's first `offset` bytes lie in this subfile. */
int64_t pc_striping_place(const struct pc_striping *striping, int subfile, int64_t offset);

/* The offset of a subfile's byte, or INT64_MAX if no file is that long. */
int64_t pc_striping_offset(const struct pc_striping *striping, int subfile, int64_t place);

/* How many of a subfile's bytes from `place` to `end` lie in the first stripe among them. */
static inline int64_t pc_striping_piece(const struct pc_striping *striping, int64_t place,
                                        int64_t end)
{
    return pc_min(end - place, striping->stripe_size - place % striping->stripe_size);
}

/* How many subfiles hold part of a range that is not empty, and which is the `index`th. */
int pc_striping_touched(const struct pc_striping *striping, int64_t offset, int64_t bytes);
int pc_striping_subfile(const struct pc_striping *striping, int64_t offset, int index);
