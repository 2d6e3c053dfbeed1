/* Which host has which subfile.
 *
 * Subfiles are dealt to the hosts in turn. If their folder is not one that all hosts share, they
 * are scattered: each exists on one host only, and must later be served from wherever it is found.
 * Nothing on disk records that. Both functions are collective, and return an MPI error class.
 */
#pragma once

#include "file/file.h"

/* Whether a file that rank 0 makes in a folder shows on every host. `folder` is read on rank 0, and
 * is "" for one that is known to be shared. */
int pc_scattering_probe(struct pc_file *file, const char *folder, bool *is_shared);

/* Deals the subfiles. With `looks`, one that its host cannot see goes to the next that can, and
 * `is_scattered` is set if the hosts do not all see the first. */
int pc_scattering_deal(struct pc_file *file, const struct pc_striping *striping, bool looks,
                       int *hosts);
