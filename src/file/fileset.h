/* A subfiled file as its folders hold it: a stub, a config and subfiles.
 *
 * The config is removed last, and written last unless the subfiles are scattered over hosts, and no
 * subfile that holds data is ever taken for a new file. Each function is for one process, and
 * returns an MPI error class.
 */
#pragma once

#include "file/stub.h"

struct pc_fileset {
    struct pc_stub stub;
    char config_path[PATH_MAX];  /* "" for a plain file */
    struct pc_config config;     /* as recorded */
    struct pc_striping striping; /* as found */
    bool is_borrowed;            /* a copy, whose subfiles are still those of the original */
};

/* For a file that exists. `other_folder`, unless "", is one more place to look for subfiles. */
int pc_fileset_find(struct pc_fileset *set, const char *path, const char *other_folder);

/* For a set that was found plain and empty. `wanted` has no stem, and "" for the stub's folder.
 * Scattered subfiles get names that no host can have yet, and are left for their owners to make. */
int pc_fileset_create(struct pc_fileset *set, const struct pc_striping *wanted, int concentrators,
                      bool is_scattered);

/* Removing one that is absent is no error. */
int pc_subfile_make(const struct pc_striping *striping, int subfile, mode_t permissions);
int pc_subfile_remove(const struct pc_striping *striping, int subfile);

/* Before writing: brings the config up to date with a move, a copy or a new name. */
int pc_fileset_adopt(struct pc_fileset *set);

/* Removes the subfiles and the config, and leaves the stub. */
int pc_fileset_remove(const struct pc_fileset *set);

/* Deletes a file of either kind, and leaves in `set` what it found. */
int pc_fileset_delete(struct pc_fileset *set, const char *path, const char *other_folder);
