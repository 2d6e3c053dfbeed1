#include "file/layout.h"

#include <stdio.h>

void pc_layout_name(const struct pc_layout *layout, int subfile, char name[PATH_MAX])
{
    int digits = snprintf(NULL, 0, "%d", layout->count);
    pc_path_print(name, "%s_%0*d_of_%d", layout->stem, digits, subfile + 1, layout->count);
}

void pc_layout_path(const struct pc_layout *layout, int subfile, char path[PATH_MAX])
{
    char name[PATH_MAX];
    pc_layout_name(layout, subfile, name);
    pc_path_print(path, "%s/%s", layout->folder, name);
}

int64_t pc_layout_place(const struct pc_layout *layout, int subfile, int64_t offset)
{
    int64_t size = layout->stripe_size, row = size * layout->count;
    return offset / row * size + pc_min(pc_max(offset % row - subfile * size, 0), size);
}

int64_t pc_layout_offset(const struct pc_layout *layout, int subfile, int64_t place)
{
    int64_t size = layout->stripe_size, offset;
    if (__builtin_mul_overflow(place / size, size * layout->count, &offset) ||
        __builtin_add_overflow(offset, subfile * size + place % size, &offset))
        return INT64_MAX;
    return offset;
}

int pc_layout_touched(const struct pc_layout *layout, int64_t offset, int64_t bytes)
{
    int64_t size = layout->stripe_size;
    return (int)pc_min((offset + bytes - 1) / size - offset / size + 1, layout->count);
}

int pc_layout_subfile(const struct pc_layout *layout, int64_t offset, int index)
{
    return (int)((offset / layout->stripe_size % layout->count + index) % layout->count);
}
