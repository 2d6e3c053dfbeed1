/* Which bytes of a staging window someone has put data in: an array with an item per page.
 *
 * Ranks may mark at the same time, even the same bytes. Reading and clearing wait for a barrier.
 * There are two levels so that long pieces pass few cache lines between the cores.
 */
#pragma once

#include "type/layout.h"

#include <stdatomic.h>

enum { PC_COVERAGE_LINE = 64, PC_COVERAGE_PAGE = 64 * PC_COVERAGE_LINE };

struct pc_coverage {
    _Atomic uint64_t whole, partial; /* a bit per line */
    _Atomic uint64_t bytes[64];      /* of the partial lines: a bit per byte */
};

/* Gathers the marks of one line and of one page, since sharing them takes locked instructions. */
struct pc_marker {
    struct pc_coverage *coverage;
    uint64_t page, whole, partial;
    uint64_t line, bytes;
};

void pc_marker_add(struct pc_marker *marker, uint64_t from, uint64_t to);
void pc_marker_finish(struct pc_marker *marker);

/* The first run of marks within [from, to). Its length is 0 if there is none. */
struct pc_run pc_coverage_next(const struct pc_coverage *coverage, int64_t from, int64_t to);

/* Clears at least [from, to). */
void pc_coverage_clear(struct pc_coverage *coverage, int64_t from, int64_t to);
