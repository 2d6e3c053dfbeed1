#include "file/striping.h"

#include <stdio.h>

void pc_striping_name(const struct pc_striping *striping, int subfile, char name[PATH_MAX])
{
    int digits = snprintf(NULL, 0, "%d", striping->count);
    pc_path_print(name, "%s_%0*d_of_%d", striping->stem, digits, subfile + 1, striping->count);
}

void pc_striping_path(const struct pc_striping *striping, int subfile, char path[PATH_MAX])
{
    char name[PATH_MAX];
    pc_striping_name(striping, subfile, name);
    pc_path_print(path, "%s/%s", striping->folder, name);
}

int64_t pc_striping_place(const struct pc_striping *striping, int subfile, int64_t offset)
{
    int64_t size = striping->stripe_size, row = size * striping->count;
    return offset / row * size + pc_min(pc_max(offset % row - subfile * size, 0), size);
}

int64_t pc_striping_offset(const struct pc_striping *striping, int subfile, int64_t place)
{
    int64_t size = striping->stripe_size, offset;
    if (__builtin_mul_overflow(place / size, size * striping->count, &offset) ||
        __builtin_add_overflow(offset, subfile * size + place % size, &offset))
        return INT64_MAX;
    return offset;
}

int pc_striping_touched(const struct pc_striping *striping, int64_t offset, int64_t bytes)
{
    int64_t size = striping->stripe_size;
    return (int)pc_min((offset + bytes - 1) / size - offset / size + 1, striping->count);
}

int pc_striping_subfile(const struct pc_striping *striping, int64_t offset, int index)
{
    return (int)((offset / striping->stripe_size % striping->count + index) % striping->count);
}
