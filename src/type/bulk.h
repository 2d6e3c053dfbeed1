/* Copying kilobytes, above all to or from memory that another core has used.
 *
 * For such lengths memcpy uses a string instruction on x86-64. That is slow to start on lines that
 * are in another core's cache, and on some processors slow throughout at some alignments.
 * The two ranges of a copy do not overlap.
 */
#pragma once

#include "base/compiler.h"

void pc_copy_bulk(void *to, const void *from, int64_t bytes);

/* Whether the next function differs from the one above, on this processor. */
bool pc_can_copy_past_caches(void);

/* Writes to main memory. A release does not order its stores until pc_finish_past_caches. */
void pc_copy_past_caches(void *to, const void *from, int64_t bytes);
void pc_finish_past_caches(void);
