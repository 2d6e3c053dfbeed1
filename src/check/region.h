/* Regions: the buffers that operations in flight read or write. None may write where another reads
 * or writes.
 *
 * The reserved ones sit in interval trees by their spans. Only those whose spans meet are compared
 * run by run, since buffers with gaps may interleave. Two limits keep that work bounded: past them
 * an overlap may be missed, but none is ever made up.
 */
#pragma once

#include "check/finding.h"
#include "type/data.h"

enum { PC_RUNS_COMPARED = 65536, PC_REGIONS_COMPARED = 64 };

struct pc_region {
    struct pc_data data; /* not empty */
    bool written;
    const struct pc_user_call *call;

    /* While it is reserved. */
    uintptr_t start, end;
    uintptr_t subtree_end;
    struct pc_region *children[2];
    struct pc_run *runs; /* ascending; NULL until they are needed */
    int run_count;
};

/* Ends the job if a call may not use this buffer now, or if it would write a byte twice. */
void pc_check_buffer(const struct pc_user_call *call, const struct pc_data *data, bool written);

/* The same, and then keeps others out of the region until it is released. */
void pc_region_reserve(struct pc_region *region);
void pc_region_release(struct pc_region *region);
