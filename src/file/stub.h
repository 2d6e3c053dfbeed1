/* A subfiled file's stub, and which of the configs in its folder is its own.
 *
 * A config is named after its stub's name and inode. Copying the folder changes the inode, and
 * renaming the stub changes the name, so either will do. Inode numbers are used again, so one
 * counts only together with the time of creation that the config records.
 */
#pragma once

#include "file/config.h"

#define PC_SUBFILE_MARK ".subfile_"
#define PC_CONFIG_ENDING ".config"
#define PC_ORPHAN_ENDING ".config.orphan"

struct pc_stub {
    char path[PATH_MAX], folder[PATH_MAX]; /* absolute, and through no link */
    uint64_t inode;                        /* 0 if there is no such file */
    char birth[PC_BIRTH_TEXT];
    mode_t permissions;
    bool is_empty; /* and a regular file: nothing else can have subfiles */
};

/* Only its folder needs to exist. These return an MPI error class. */
int pc_stub_look(struct pc_stub *stub, const char *path);

/* Gives "" for a stub that has no config, and fails if it has subfiles all the same. */
int pc_stub_find_config(const struct pc_stub *stub, char path[PATH_MAX]);

/* For a stub that the caller has just made: whether another process has given it a config since.
 * It does not list the folder. `was_disowned` says that no older config can bear its name. */
bool pc_stub_has_gained_config(const struct pc_stub *stub, bool was_disowned);

/* The stub's path and inode, and then `ending`. */
void pc_stub_companion(const struct pc_stub *stub, const char *ending, char path[PATH_MAX]);

/* Keeps the configs that bear this name, and were made for an earlier file, from being taken for
 * this one's. One whose stub was renamed follows it, and any other is renamed as an orphan. */
int pc_stub_disown(const struct pc_stub *stub);
