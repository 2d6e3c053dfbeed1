/* Long writes to a plain file whose file system lets in one writer at a time.
 *
 * While other ranks of the host write too, a rank goes piece by piece, and fetches each piece into
 * its cache before it asks for the file. So part of its copy overlaps another rank's turn.
 */
#pragma once

#include "file/view.h"

struct pc_file;

/* Writes any run of a plain file. Returns its length, or an errno negated. */
int64_t pc_write_in_turns(const struct pc_file *file, void *memory, struct pc_run run);
