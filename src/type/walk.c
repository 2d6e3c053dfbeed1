/* The one cursor over a layout. It keeps no state between calls, and so can start at any byte.
 *
 * In these functions `at` is the offset of the first byte of the round or the list, and they
 * return false once the visitor has had enough.
 */
#include "type/layout.h"

static bool walk_piece(struct pc_walker *walker, const struct pc_piece *piece, int64_t at,
                       int64_t skip, int64_t bytes);

static bool visit_run(struct pc_walker *walker, int64_t at, int64_t bytes)
{
    return walker->visit(walker, &(struct pc_stretch){.offset = at, .count = 1, .size = bytes});
}

static bool walk_rounds(struct pc_walker *walker, const struct pc_piece *piece, int64_t at,
                        int64_t rounds)
{
    const struct pc_layout *list = piece->inner;
    if (!list || list->runs) {
        struct pc_stretch stretch = {at, rounds, piece->stride, piece->size, NULL, 0, 0};
        if (list) {
            stretch.runs = list->runs;
            stretch.run_count = list->count;
            stretch.same_length = list->same_length;
        }
        return walker->visit(walker, &stretch);
    }
    for (int64_t round = 0; round < rounds; round++)
        for (const struct pc_piece *next = list->pieces; next < list->pieces + list->count; next++)
            if (!walk_rounds(walker, next, at + round * piece->stride + next->offset, next->count))
                return false;
    return true;
}

static int64_t entry_at(const struct pc_layout *list, int64_t byte)
{
    if (list->same_length)
        return byte / list->same_length;
    return pc_last_at_most(list->starts, sizeof *list->starts, list->count + 1, byte);
}

static PC_NOINLINE bool walk_runs(struct pc_walker *walker, const struct pc_layout *list,
                                  int64_t at, int64_t from, int64_t to)
{
    const int64_t *starts = list->starts;
    int64_t first = entry_at(list, from), end = entry_at(list, to);
    if (from > starts[first]) {
        int64_t head = pc_min(to, starts[first + 1]) - from;
        if (!visit_run(walker, at + list->runs[first].offset + (from - starts[first]), head))
            return false;
        if (first++ == end)
            return true;
    }
    struct pc_stretch whole = {
        at, 1, 0, starts[end] - starts[first], list->runs + first, end - first, list->same_length};
    if (first < end && !walker->visit(walker, &whole))
        return false;
    return to == starts[end] || visit_run(walker, at + list->runs[end].offset, to - starts[end]);
}

/* The stream's bytes [from, to) of one round. */
static bool walk_part(struct pc_walker *walker, const struct pc_layout *list, int64_t at,
                      int64_t from, int64_t to)
{
    if (!list)
        return visit_run(walker, at + from, to - from);
    if (list->runs)
        return walk_runs(walker, list, at, from, to);
    for (int64_t i = entry_at(list, from); from < to; from = list->starts[++i]) {
        const struct pc_piece *piece = &list->pieces[i];
        int64_t bytes = pc_min(to, list->starts[i + 1]) - from;
        if (!walk_piece(walker, piece, at + piece->offset, from - list->starts[i], bytes))
            return false;
    }
    return true;
}

static bool walk_piece(struct pc_walker *walker, const struct pc_piece *piece, int64_t at,
                       int64_t skip, int64_t bytes)
{
    int64_t round = skip / piece->size, inside = skip % piece->size;
    if (inside) {
        int64_t head = pc_min(bytes, piece->size - inside);
        if (!walk_part(walker, piece->inner, at + round++ * piece->stride, inside, inside + head))
            return false;
        bytes -= head;
    }
    int64_t whole = bytes / piece->size, tail = bytes % piece->size;
    if (whole && !walk_rounds(walker, piece, at + round * piece->stride, whole))
        return false;
    return !tail || walk_part(walker, piece->inner, at + (round + whole) * piece->stride, 0, tail);
}

void pc_piece_walk(const struct pc_piece *piece, int64_t skip, int64_t bytes,
                   struct pc_walker *walker)
{
    walk_piece(walker, piece, piece->offset, skip, bytes);
}
