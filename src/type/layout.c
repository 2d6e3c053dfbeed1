#include "type/layout.h"

#include "base/memory.h"

/* Loops are written out as runs while that gives few in all, or few for each piece. */
enum { FEW_RUNS = 16, RUNS_PER_PIECE = 4 };

static struct pc_piece hold(struct pc_piece piece)
{
    if (piece.inner)
        piece.inner->references++;
    return piece;
}

static void release_list(struct pc_layout *list)
{
    if (!list || --list->references > 0)
        return;
    for (int64_t i = 0; list->pieces && i < list->count; i++)
        release_list(list->pieces[i].inner);
    free(list);
}

void pc_piece_release(struct pc_piece piece)
{
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not follow the count of references */
    release_list(piece.inner);
}

/* With one reference. The caller sets the entries, and then calls index_list. */
static struct pc_layout *new_list(int64_t count, bool of_runs)
{
    size_t entry = of_runs ? sizeof(struct pc_run) : sizeof(struct pc_piece);
    struct pc_layout *list =
        pc_alloc(sizeof *list + (count + 1) * sizeof(int64_t) + (size_t)count * entry);
    *list = (struct pc_layout){.references = 1, .count = count, .starts = (int64_t *)(list + 1)};
    void *entries = list->starts + count + 1;
    if (of_runs)
        list->runs = entries;
    else
        list->pieces = entries;
    return list;
}

static void index_list(struct pc_layout *list)
{
    list->same_length = list->runs ? list->runs[0].length : 0;
    for (int64_t i = 0; i < list->count; i++) {
        int64_t bytes =
            list->runs ? list->runs[i].length : list->pieces[i].count * list->pieces[i].size;
        list->starts[i + 1] = list->starts[i] + bytes;
        if (bytes != list->same_length)
            list->same_length = 0;
    }
}

/* How many runs the pieces have, or -1 if they are better left as loops. */
static int64_t count_runs(const struct pc_piece *pieces, int64_t count)
{
    int64_t runs = 0, most = pc_max(FEW_RUNS, RUNS_PER_PIECE * count);
    for (int64_t i = 0; i < count; i++) {
        const struct pc_layout *inner = pieces[i].inner;
        runs += pieces[i].count * (inner ? inner->count : 1);
        if ((inner && !inner->runs) || runs > most)
            return -1;
    }
    return runs;
}

static void append_run(struct pc_layout *list, int64_t offset, int64_t length)
{
    struct pc_run *next = &list->runs[list->count];
    if (list->count > 0 && next[-1].offset + next[-1].length == offset) {
        next[-1].length += length;
        return;
    }
    *next = (struct pc_run){offset, length};
    list->count++;
}

static void append_runs_of(struct pc_layout *list, const struct pc_piece *piece, int64_t offset)
{
    for (int64_t round = 0; round < piece->count; round++) {
        int64_t at = offset + round * piece->stride;
        if (!piece->inner)
            append_run(list, at, piece->size);
        for (int64_t i = 0; piece->inner && i < piece->inner->count; i++)
            append_run(list, at + piece->inner->runs[i].offset, piece->inner->runs[i].length);
    }
}

/* One round of a new list. */
static struct pc_piece enclose(const struct pc_piece *pieces, int64_t count)
{
    int64_t runs = count_runs(pieces, count), origin = pieces[0].offset;
    struct pc_layout *list = new_list(runs < 0 ? count : runs, runs >= 0);
    list->count = 0;
    for (int64_t i = 0; i < count; i++) {
        if (runs >= 0) {
            append_runs_of(list, &pieces[i], pieces[i].offset - origin);
        } else {
            list->pieces[list->count] = hold(pieces[i]);
            list->pieces[list->count++].offset -= origin;
        }
    }
    index_list(list);
    int64_t size = list->starts[list->count];
    return (struct pc_piece){origin, 1, size, size, list};
}

struct pc_piece pc_piece_endless(struct pc_piece piece, int64_t stride)
{
    int64_t covered;
    if (piece.count > 1 && !__builtin_mul_overflow(piece.count, piece.stride, &covered) &&
        covered == stride)
        return hold(piece);
    piece = piece.count > 1 ? enclose(&piece, 1) : hold(piece);
    piece.stride = stride;
    return piece;
}

struct pc_piece pc_piece_times(struct pc_piece endless, int64_t count)
{
    endless.count *= count;
    if (endless.count == 0 || (!endless.inner && endless.stride == endless.size))
        return pc_piece_of_run(endless.offset, endless.count * endless.size);
    return hold(endless);
}

struct pc_piece pc_piece_repeat(struct pc_piece piece, int64_t count, int64_t stride)
{
    if (count == 1 || piece.size == 0)
        return hold(piece);
    struct pc_piece endless = pc_piece_endless(piece, stride);
    struct pc_piece all = pc_piece_times(endless, count);
    pc_piece_release(endless);
    return all;
}

static bool are_alike(const struct pc_piece *a, const struct pc_piece *b)
{
    return a->count == b->count && a->size == b->size && a->inner == b->inner &&
           (a->count == 1 || a->stride == b->stride);
}

static bool are_a_loop(const struct pc_piece *pieces, int64_t count)
{
    for (int64_t i = 1; i < count; i++)
        if (!are_alike(&pieces[0], &pieces[i]) ||
            pieces[i].offset - pieces[i - 1].offset != pieces[1].offset - pieces[0].offset)
            return false;
    return true;
}

/* Returns how many are left. Those that it drops have no list to release. */
static int64_t merge_runs(struct pc_piece *pieces, int64_t count)
{
    int64_t kept = 1;
    for (int64_t i = 1; i < count; i++) {
        struct pc_piece *last = &pieces[kept - 1];
        if (pc_piece_is_run(last) && pc_piece_is_run(&pieces[i]) &&
            last->offset + last->size == pieces[i].offset)
            *last = pc_piece_of_run(last->offset, last->size + pieces[i].size);
        else
            pieces[kept++] = pieces[i];
    }
    return kept;
}

struct pc_piece pc_piece_join(struct pc_piece *pieces, int64_t count)
{
    if (count == 0)
        return pc_piece_of_run(0, 0);
    count = merge_runs(pieces, count);
    if (count == 1)
        return pieces[0];
    int64_t step = pieces[1].offset - pieces[0].offset;
    struct pc_piece all = are_a_loop(pieces, count) ? pc_piece_repeat(pieces[0], count, step)
                                                    : enclose(pieces, count);
    for (int64_t i = 0; i < count; i++)
        pc_piece_release(pieces[i]);
    return all;
}
