/* A subfiled file's config, as text and on disk. docs/subfile-format.md gives the format.
 *
 * Every later release must read every earlier format. Add keys freely, since readers skip those
 * they do not know; raise the version only if skipping one would misread the data.
 */
#pragma once

#include "file/striping.h"

enum { PC_CONFIG_FORMAT = 1, PC_BIRTH_TEXT = 48 };

struct pc_config {
    struct pc_striping striping;
    int concentrators;
    char stub[PATH_MAX];
    char birth[PC_BIRTH_TEXT]; /* the stub's time of creation; "" if unknown */
};

/* All of these return an MPI error class. */

/* `text` has room for one more byte, and is changed. `path` is for descriptions. */
int pc_config_parse(struct pc_config *config, char *text, size_t length, const char *path);

int pc_config_read(struct pc_config *config, const char *path);

/* Replaces the file whole, or not at all. Refuses names that would not read back the same. */
int pc_config_write(const struct pc_config *config, const char *path, mode_t permissions);
