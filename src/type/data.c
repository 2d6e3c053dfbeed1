/* Where a buffer's data lies: its runs, its span, and room for a copy of it. */
#include "type/data.h"

#include "base/error.h"

#include <stdlib.h>

struct collector {
    struct pc_walker walker;
    struct pc_run *runs;
    int count, room;
    int64_t covered;
};

static bool collect_run(struct collector *collector, int64_t offset, int64_t length)
{
    struct pc_run *next = &collector->runs[collector->count];
    if (collector->count > 0 && next[-1].offset + next[-1].length == offset) {
        next[-1].length += length;
    } else if (collector->count < collector->room) {
        *next = (struct pc_run){offset, length};
        collector->count++;
    } else {
        return false;
    }
    collector->covered += length;
    return true;
}

static bool collect_stretch(struct pc_walker *walker, const struct pc_stretch *stretch)
{
    struct collector *collector = PC_CONTAINER(walker, struct collector, walker);
    for (int64_t round = 0; round < stretch->count; round++) {
        int64_t at = stretch->offset + round * stretch->stride;
        if (!stretch->runs && !collect_run(collector, at, stretch->size))
            return false;
        for (int64_t i = 0; stretch->runs && i < stretch->run_count; i++)
            if (!collect_run(collector, at + stretch->runs[i].offset, stretch->runs[i].length))
                return false;
    }
    return true;
}

int pc_data_runs(const struct pc_data *data, int64_t offset, int64_t bytes, struct pc_run *runs,
                 int room, int64_t *covered)
{
    struct collector collector = {{collect_stretch}, runs, 0, room, 0};
    if (bytes > 0 && pc_data_is_run(data))
        collect_run(&collector, data->type->true_lb + offset, bytes);
    else if (bytes > 0)
        pc_piece_walk(pc_data_layout(data), offset, bytes, &collector.walker);
    *covered = collector.covered;
    return collector.count;
}

static bool span_of(const struct pc_type *type, int64_t count, struct pc_run *span)
{
    *span = (struct pc_run){0, 0};
    if (count == 0 || type->size == 0)
        return true;
    int64_t reach, end;
    return !__builtin_mul_overflow(count - 1, type->extent, &reach) && reach != INT64_MIN &&
           !__builtin_add_overflow(type->true_lb, pc_min(reach, 0), &span->offset) &&
           !__builtin_add_overflow(type->true_extent, pc_max(reach, -reach), &span->length) &&
           !__builtin_add_overflow(span->offset, span->length, &end);
}

bool pc_data_span(const struct pc_data *data, struct pc_run *span)
{
    return span_of(data->type, data->count, span);
}

/* A user's function may assign whole structs, so the room takes in what can be their padding. */
static int64_t padding(int64_t inner, int64_t outer)
{
    enum { MOST = 4096 };
    int64_t gap;
    return __builtin_sub_overflow(outer, inner, &gap) ? 0 : pc_min(pc_max(gap, 0), MOST);
}

int pc_type_room(const struct pc_type *type, int64_t count, struct pc_room *room)
{
    const int64_t alignment = 16, far = INT64_MAX / 2;
    struct pc_run span;
    if (!span_of(type, count, &span) || span.length > far || span.offset < -far ||
        span.offset > far)
        return pc_fail(PC_ERR_COUNT, "%lld items of extent %lld span more than any memory.",
                       (long long)count, (long long)type->extent);
    int64_t low = (span.offset - padding(type->lb, type->true_lb)) & -alignment;
    int64_t after = padding(type->true_lb + type->true_extent, type->lb + type->extent);
    int64_t bytes = span.offset - low + span.length + after;
    *room = (struct pc_room){span.length ? pc_round_up(bytes, alignment) : 0, -low};
    return 0;
}
