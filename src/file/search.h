/* The first half of opening a file: rank 0 finds or makes it, and tells the others what it is.
 *
 * Other groups may be opening the same file. Only one of them makes subfiles, and none does while
 * another has the file open as a plain one: see file/locks.h.
 */
#pragma once

#include "file/file.h"
#include "file/fileset.h"
#include "file/hints.h"

/* What rank 0 tells the others. */
struct pc_findings {
    struct pc_hints hints; /* in effect */
    struct pc_identity identity;
    int32_t has_own_folder; /* the subfiles are not beside the stub, so hosts may not share them */
    int32_t owners_make_subfiles;
};

struct pc_search {
    struct pc_file *file;
    struct pc_findings findings;
    int fd; /* of the file's own name; -1 before it is open, and once the file has taken it over */

    /* On rank 0. */
    struct pc_fileset set;
    bool folder_is_shared; /* the one that is wanted for new subfiles */
    bool made_stub, made_subfiles;
};

/* These two return an MPI error class. The first is collective, and opens the name on rank 0. The
 * second opens it on any other rank, and fails unless that gives the same file. */
int pc_search_lead(struct pc_search *search, const struct pc_info *info);
int pc_search_follow(struct pc_search *search);

/* Removes what rank 0 has made. */
void pc_search_undo(const struct pc_search *search);

/* Once all the subfiles exist, or all are gone again: lets other groups look for them. */
void pc_search_end(const struct pc_search *search);
