/* The copy loops. None reads or writes a byte outside the type map: another thread may own it. */
#include "type/data.h"

#include "base/copy.h"
#include "type/bulk.h"

enum {
    SMALL_STRUCT = 512,
    FEW_FIELDS = 32,
    TILE = 32, /* this many structs stay in the nearest cache while each field is copied */
    BOUNCE_BYTES = 8192,
    LONGEST_BULK = 1 << 20,
};

/* Blocks of one size, at a fixed distance from each other on each side. */
struct column {
    char *to;
    const char *from;
    int64_t to_step, from_step, count;
};

PC_INLINE void copy_column_of(struct column column, int64_t size)
{
#pragma GCC unroll 4
    for (int64_t i = 0; i < column.count; i++)
        memcpy(column.to + i * column.to_step, column.from + i * column.from_step, size);
}

PC_INLINE void copy_column_ends(struct column column, int64_t size, int64_t width)
{
    for (int64_t i = 0; i < column.count; i++)
        pc_copy_both_ends(column.to + i * column.to_step, column.from + i * column.from_step, size,
                          width);
}

static void copy_column(char *to, int64_t to_step, const char *from, int64_t from_step,
                        int64_t count, int64_t size)
{
    struct column column = {to, from, to_step, from_step, count};
    if (size == 8)
        copy_column_of(column, 8);
    else if (size == 4)
        copy_column_of(column, 4);
    else if (size == 16)
        copy_column_of(column, 16);
    else if (size == 1)
        copy_column_of(column, 1);
    else if (size == 2)
        copy_column_of(column, 2);
    else if (size < 4)
        copy_column_ends(column, size, 2);
    else if (size < 8)
        copy_column_ends(column, size, 4);
    else if (size < 16)
        copy_column_ends(column, size, 8);
    else if (size <= 32)
        copy_column_ends(column, size, 16);
    else if (size <= 64)
        copy_column_ends(column, size, 32);
    else if (size <= 128)
        copy_column_ends(column, size, 64);
    else
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * to_step, from + i * from_step, size);
}

/* Which sides of a copy are laid out as the type. A side that is not is packed. */
enum spread { SOURCE = 1, TARGET = 2, BOTH = SOURCE | TARGET };

/* On each side, the base if it is spread, or else the next packed byte. */
struct ends {
    char *to;
    const char *from;
};

struct copier {
    struct pc_walker walker;
    struct ends ends;
};

PC_INLINE struct ends ends_at(struct ends ends, enum spread spread, int64_t offset, int64_t packed)
{
    return (struct ends){pc_offset(ends.to, spread & TARGET ? offset : packed),
                         pc_offset(ends.from, spread & SOURCE ? offset : packed)};
}

PC_INLINE void copy_field(struct ends ends, enum spread spread, const struct pc_stretch *stretch,
                          int64_t rounds, int64_t length)
{
    copy_column(ends.to, spread & TARGET ? stretch->stride : stretch->size, ends.from,
                spread & SOURCE ? stretch->stride : stretch->size, rounds, length);
}

/* An array of structs goes a field at a time, so that the inner loop knows the field's size. */
PC_INLINE void copy_by_fields(struct ends ends, enum spread spread,
                              const struct pc_stretch *stretch)
{
    for (int64_t round = 0; round < stretch->count; round += TILE) {
        int64_t packed = round * stretch->size;
        for (int64_t i = 0; i < stretch->run_count; i++) {
            struct pc_run run = stretch->runs[i];
            copy_field(ends_at(ends, spread, round * stretch->stride + run.offset, packed), spread,
                       stretch, pc_min(TILE, stretch->count - round), run.length);
            packed += run.length;
        }
    }
}

/* `length` is that of every run if the compiler can make use of it, or else 0. */
PC_INLINE void copy_runs(struct ends ends, enum spread spread, const struct pc_stretch *stretch,
                         int64_t length)
{
    const struct pc_run *end = stretch->runs + stretch->run_count;
    int64_t packed = 0;
    for (const struct pc_run *run = stretch->runs; run < end; run++) {
        struct ends block = ends_at(ends, spread, run->offset, packed);
        int64_t bytes = length ? length : run->length;
        pc_copy(block.to, block.from, bytes);
        packed += bytes;
    }
}

PC_INLINE void copy_by_rounds(struct ends ends, enum spread spread,
                              const struct pc_stretch *stretch)
{
    for (int64_t i = 0; i < stretch->count; i++) {
        struct ends round = ends_at(ends, spread, i * stretch->stride, i * stretch->size);
        if (stretch->same_length == 8)
            copy_runs(round, spread, stretch, 8);
        else if (stretch->same_length == 4)
            copy_runs(round, spread, stretch, 4);
        else
            copy_runs(round, spread, stretch, 0);
    }
}

PC_INLINE bool copy_stretch(struct pc_walker *walker, enum spread spread,
                            const struct pc_stretch *stretch)
{
    struct copier *copier = PC_CONTAINER(walker, struct copier, walker);
    struct ends ends = ends_at(copier->ends, spread, stretch->offset, 0);
    copier->ends = ends_at(copier->ends, spread, 0, stretch->count * stretch->size);
    if (!stretch->runs)
        copy_field(ends, spread, stretch, stretch->count, stretch->size);
    else if (stretch->count >= 4 && stretch->run_count <= FEW_FIELDS &&
             stretch->size <= SMALL_STRUCT)
        copy_by_fields(ends, spread, stretch);
    else
        copy_by_rounds(ends, spread, stretch);
    return true;
}

static bool pack_stretch(struct pc_walker *walker, const struct pc_stretch *stretch)
{
    return copy_stretch(walker, SOURCE, stretch);
}

static bool unpack_stretch(struct pc_walker *walker, const struct pc_stretch *stretch)
{
    return copy_stretch(walker, TARGET, stretch);
}

static bool mirror_stretch(struct pc_walker *walker, const struct pc_stretch *stretch)
{
    return copy_stretch(walker, BOTH, stretch);
}

/* The C library knows best when a copy is too long for the caches. */
static void copy_run(void *to, const void *from, int64_t bytes)
{
    uintptr_t ahead = (uintptr_t)to - (uintptr_t)from;
    if (bytes <= LONGEST_BULK && ahead >= (uintptr_t)bytes && -ahead >= (uintptr_t)bytes)
        pc_copy_bulk(to, from, bytes);
    else
        memmove(to, from, bytes);
}

void pc_data_pack(const struct pc_data *data, int64_t offset, void *packed, int64_t bytes)
{
    if (bytes <= 0)
        return;
    if (pc_data_is_run(data)) {
        copy_run(packed, pc_offset(pc_data_start(data), offset), bytes);
        return;
    }
    struct copier copier = {{pack_stretch}, {packed, data->base}};
    pc_piece_walk(pc_data_layout(data), offset, bytes, &copier.walker);
}

void pc_data_unpack(const struct pc_data *data, int64_t offset, const void *packed, int64_t bytes)
{
    if (bytes <= 0)
        return;
    if (pc_data_is_run(data)) {
        copy_run(pc_offset(pc_data_start(data), offset), packed, bytes);
        return;
    }
    struct copier copier = {{unpack_stretch}, {data->base, packed}};
    pc_piece_walk(pc_data_layout(data), offset, bytes, &copier.walker);
}

static PC_NOINLINE void copy_through_buffer(const struct pc_data *to, int64_t to_offset,
                                            const struct pc_data *from, int64_t from_offset,
                                            int64_t bytes)
{
    char buffer[BOUNCE_BYTES];
    for (int64_t done = 0; done < bytes; done += BOUNCE_BYTES) {
        int64_t part = pc_min(BOUNCE_BYTES, bytes - done);
        pc_data_pack(from, from_offset + done, buffer, part);
        pc_data_unpack(to, to_offset + done, buffer, part);
    }
}

void pc_data_copy_part(const struct pc_data *to, int64_t to_offset, const struct pc_data *from,
                       int64_t from_offset, int64_t bytes)
{
    if (pc_data_is_run(to))
        pc_data_pack(from, from_offset, pc_offset(pc_data_start(to), to_offset), bytes);
    else if (pc_data_is_run(from))
        pc_data_unpack(to, to_offset, pc_offset(pc_data_start(from), from_offset), bytes);
    else
        copy_through_buffer(to, to_offset, from, from_offset, bytes);
}

void pc_data_copy(const struct pc_data *to, const struct pc_data *from, int64_t bytes)
{
    if (bytes <= 0 || (to->base == from->base && to->type == from->type))
        return;
    if (pc_data_is_run(to) && pc_data_is_run(from)) {
        copy_run(pc_data_start(to), pc_data_start(from), bytes);
    } else if (to->type == from->type && !pc_data_is_run(to) && !pc_data_is_run(from)) {
        struct copier copier = {{mirror_stretch}, {to->base, from->base}};
        pc_piece_walk(pc_data_layout(from), 0, bytes, &copier.walker);
    } else {
        pc_data_copy_part(to, 0, from, 0, bytes);
    }
}
