/* Pages of a job's segment that hold the user's data.
 *
 * The segment is sparse, so a page that cannot be had would show only as a signal when it is first
 * touched. Taking every page at once costs about a second a gigabyte. So a claim is weighed against
 * the memory that is left once earlier ones are filled. Functions return an MPI error class.
 */
#pragma once

#include "job/segment.h"

enum { PC_PAGE = 4096 }; /* for layout only: the kernel's pages may be larger */

struct pc_mapping {
    char *start; /* NULL if there is none */
    size_t bytes;
    bool promised;
};

/* Fails if the host or this process's cgroups clearly cannot spare so much. */
int pc_pages_claim(struct pc_segment *segment, int64_t bytes, uint64_t *claim);

/* Backs a part of a claim with memory, if the kernel is set to refuse rather than overcommit. */
int pc_pages_reserve(struct pc_segment *segment, uint64_t offset, int64_t bytes);

/* Maps the start of a claim, at a multiple of `alignment`, which is a power of two. */
int pc_pages_map(struct pc_segment *segment, uint64_t claim, int64_t bytes, int64_t alignment,
                 struct pc_mapping *mapping);

/* Counts a mapping of this job's segment against later claims, until it is unmapped. */
void pc_pages_promise(struct pc_mapping *mapping);
void pc_pages_unmap(struct pc_mapping *mapping);
