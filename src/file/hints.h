/* The hints that opening a file reads. A hint wins over the setting of the same name. */
#pragma once

#include "file/striping.h"
#include "object/info.h"

/* Holds no pointer: rank 0's are sent to the others. */
struct pc_hints {
    struct pc_striping striping; /* without a stem */
    int concentrators;           /* 0 leaves the choice to the library */
    int64_t window_size;
    mode_t permissions;
};

/* A bad value is an error for the library's own hints, and is ignored for the standard's. */
int pc_hints_read(struct pc_hints *hints, const struct pc_info *info, int hosts);

/* For those in effect, as they came from another rank. */
bool pc_hints_are_sound(const struct pc_hints *hints);

/* The folder for subfiles, or "". */
const char *pc_hinted_folder(const struct pc_info *info);

/* Gives a new info object. */
struct pc_info *pc_hints_report(const struct pc_hints *in_effect, const char *name);
