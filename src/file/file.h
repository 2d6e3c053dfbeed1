/* An open file, and the calls on it that move no data.
 *
 * The lane guards its fields, except where noted. The view and the mode of atomicity change only
 * while the queue is empty, so an access may read them without it.
 */
#pragma once

#include "context/comm.h"
#include "file/behind.h"
#include "file/queue.h"
#include "file/requester.h"
#include "object/info.h"

struct pc_file {
    struct pc_entity entity;
    struct pc_comm *comm; /* a duplicate of its own */
    int amode;
    char *name;             /* as given */
    char *path;             /* the same from any working folder */
    bool name_is_unchecked; /* on rank 0: old configs may bear its name; see pc_stub_disown */
    int stub_fd;            /* on rank 0 of a subfiled file that is open for writing; else -1 */
    bool is_scattered;      /* see file/scattering.h */

    struct pc_crew crew;
    struct pc_storage storage;
    struct pc_commons commons;
    struct pc_concentrator concentrator;
    struct pc_queue queue;
    struct pc_behind behind;

    struct pc_view view;
    int64_t pointer; /* in etypes */
    bool is_atomic;
    bool has_written;         /* since this rank last flushed */
    struct pc_request *split; /* the split collective that has begun, or NULL */
    enum pc_direction split_direction;
    int kept_error;
    char *kept_failure;

    /* These belong to the access whose turn it is. */
    struct pc_requester requester;
    uint64_t meetings;  /* that this rank has come to */
    bool has_gathered;  /* concentrators have written its bytes since it last flushed */
    int64_t least_size; /* the file is known to be no smaller */
};

static inline bool pc_file_is_writable(const struct pc_file *file)
{
    return !(file->amode & PC_MODE_RDONLY);
}

/* For opening it, or a subfile, in its mode. */
int pc_file_flags(const struct pc_file *file);

/* Fails if the mode of the file forbids that. */
int pc_file_check_direction(const struct pc_file *file, enum pc_direction direction);
int pc_file_check_seekable(const struct pc_file *file);

/* After this rank has written to a range; see file/behind.h. */
void pc_file_write_behind(struct pc_file *file, struct pc_run range);

/* Keeps the first error, described by pc_failure(), that no call could return: that of a freed
 * request, say. MPI_File_sync and MPI_File_close return it. 0 is ignored. */
void pc_file_keep_error(struct pc_file *file, int error);
int pc_file_kept_error(const struct pc_file *file);

/* A barrier that gives all ranks the error of the lowest that has one, with its description.
 * The second also fails, naming `what`, unless all pass the same value. */
int pc_file_agree(struct pc_file *file, int error);
int pc_file_agree_on(struct pc_file *file, int error, const char *what, int64_t value);

/* Stops its threads, and lets go of all but what its requests may need. Not collective. */
void pc_file_shut(struct pc_file *file);

/* Removes the subfiles that this rank owns. Returns an MPI error class. */
int pc_file_remove_own_subfiles(const struct pc_file *file, const struct pc_striping *striping);

/* Lets go of the rest, once all ranks have shut it. */
void pc_file_leave(struct pc_file *file);

int pc_file_open(struct pc_comm *comm, const char *name, int amode, const struct pc_info *info,
                 struct pc_file **result);

/* The file is closed even if this fails. */
int pc_file_close(struct pc_file *file);
int pc_file_delete(const char *name, const struct pc_info *info);

int pc_file_sync(struct pc_file *file);
int pc_file_set_size(struct pc_file *file, int64_t size);
int pc_file_preallocate(struct pc_file *file, int64_t size);
int pc_file_get_size(struct pc_file *file, int64_t *size);

int pc_file_get_amode(const struct pc_file *file, int *amode);
int pc_file_get_group(const struct pc_file *file, struct pc_group **group);
int pc_file_set_info(struct pc_file *file, const struct pc_info *info);
int pc_file_get_info(const struct pc_file *file, struct pc_info **info);
int pc_file_set_atomicity(struct pc_file *file, bool is_atomic);
int pc_file_get_atomicity(const struct pc_file *file, bool *is_atomic);
