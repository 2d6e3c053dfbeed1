#include "file/coverage.h"

enum { LINE = PC_COVERAGE_LINE, PAGE = PC_COVERAGE_PAGE };

/* `count` is from 1 to 64. */
static uint64_t bits_at(uint64_t first, uint64_t count)
{
    return UINT64_MAX >> (64 - count) << first;
}

static uint64_t load(const _Atomic uint64_t *word)
{
    return atomic_load_explicit(word, memory_order_relaxed);
}

static void add_bits(_Atomic uint64_t *word, uint64_t bits)
{
    if (bits)
        atomic_fetch_or_explicit(word, bits, memory_order_relaxed);
}

static void finish_line(struct pc_marker *marker)
{
    if (!marker->bytes)
        return;
    add_bits(&marker->coverage[marker->page].bytes[marker->line], marker->bytes);
    marker->partial |= bits_at(marker->line, 1);
    marker->bytes = 0;
}

void pc_marker_finish(struct pc_marker *marker)
{
    finish_line(marker);
    add_bits(&marker->coverage[marker->page].whole, marker->whole);
    add_bits(&marker->coverage[marker->page].partial, marker->partial);
    marker->whole = marker->partial = 0;
}

/* Marks whole lines of one page, or part of one line. Returns how many bytes that was. */
static uint64_t mark_some(struct pc_marker *marker, uint64_t from, uint64_t length)
{
    uint64_t line = from % PAGE / LINE;
    if (from % LINE == 0 && length >= LINE) {
        uint64_t lines = (uint64_t)pc_min((int64_t)(length / LINE), (int64_t)(64 - line));
        marker->whole |= bits_at(line, lines);
        return lines * LINE;
    }
    if (line != marker->line)
        finish_line(marker);
    length = (uint64_t)pc_min((int64_t)length, (int64_t)(LINE - from % LINE));
    marker->line = line;
    marker->bytes |= bits_at(from % LINE, length);
    return length;
}

void pc_marker_add(struct pc_marker *marker, uint64_t from, uint64_t to)
{
    while (from < to) {
        if (from / PAGE != marker->page)
            pc_marker_finish(marker);
        marker->page = from / PAGE;
        from += mark_some(marker, from, to - from);
    }
}

/* The first byte in [from, to) that is marked, or that is not; or `to`. */
static int64_t first_that_is(bool marked, const struct pc_coverage *coverage, int64_t from,
                             int64_t to)
{
    while (from < to) {
        const struct pc_coverage *page = &coverage[from / PAGE];
        uint64_t whole = load(&page->whole), line = (uint64_t)(from % PAGE / LINE);
        uint64_t candidates = (marked ? whole | load(&page->partial) : ~whole) >> line;
        if (!(candidates & 1)) {
            from -= from % LINE;
            from += candidates ? (int64_t)__builtin_ctzll(candidates) * LINE : PAGE - from % PAGE;
            continue;
        }
        uint64_t bytes = whole >> line & 1 ? UINT64_MAX : load(&page->bytes[line]);
        bytes = (marked ? bytes : ~bytes) >> from % LINE;
        if (bytes)
            return pc_min(from + __builtin_ctzll(bytes), to);
        from += LINE - from % LINE;
    }
    return to;
}

struct pc_run pc_coverage_next(const struct pc_coverage *coverage, int64_t from, int64_t to)
{
    int64_t start = first_that_is(true, coverage, from, to);
    return (struct pc_run){start, first_that_is(false, coverage, start, to) - start};
}

void pc_coverage_clear(struct pc_coverage *coverage, int64_t from, int64_t to)
{
    for (int64_t i = from / PAGE; i * PAGE < to; i++) {
        struct pc_coverage *page = &coverage[i];
        for (uint64_t lines = load(&page->partial); lines; lines &= lines - 1)
            atomic_store_explicit(&page->bytes[__builtin_ctzll(lines)], 0, memory_order_relaxed);
        atomic_store_explicit(&page->whole, 0, memory_order_relaxed);
        atomic_store_explicit(&page->partial, 0, memory_order_relaxed);
    }
}
