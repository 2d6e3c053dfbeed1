#include "file/file.h"

#include "base/lane.h"
#include "base/memory.h"
#include "collective/collective.h"
#include "comm/hints.h"
#include "file/fileset.h"
#include "file/hints.h"
#include "file/locks.h"
#include "file/referee.h"
#include "object/errhandler.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* O_NONBLOCK keeps a named pipe from hanging the call, and means nothing to a file. */
int pc_file_flags(const struct pc_file *file)
{
    int amode = file->amode;
    int access = amode & PC_MODE_RDONLY ? O_RDONLY : amode & PC_MODE_RDWR ? O_RDWR : O_WRONLY;
    return access | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
}

int pc_file_check_direction(const struct pc_file *file, enum pc_direction direction)
{
    if (direction == PC_WRITING && (file->amode & PC_MODE_RDONLY))
        return pc_fail(PC_ERR_READ_ONLY, "\"%s\" was opened with MPI_MODE_RDONLY.",
                       pc_path_shown(file->name));
    if (direction == PC_READING && (file->amode & PC_MODE_WRONLY))
        return pc_fail(PC_ERR_ACCESS, "\"%s\" was opened with MPI_MODE_WRONLY.",
                       pc_path_shown(file->name));
    return 0;
}

int pc_file_check_seekable(const struct pc_file *file)
{
    if (!(file->amode & PC_MODE_SEQUENTIAL))
        return 0;
    return pc_fail(PC_ERR_UNSUPPORTED_OPERATION,
                   "\"%s\" was opened with MPI_MODE_SEQUENTIAL, so it can only be read or written "
                   "at the shared file pointer.",
                   pc_path_shown(file->name));
}

void pc_file_write_behind(struct pc_file *file, struct pc_run range)
{
    if (pc_storage_is_plain(&file->storage) && !(file->amode & PC_MODE_DELETE_ON_CLOSE))
        pc_behind_add(&file->behind, range, file->crew.leads_host);
}

void pc_file_keep_error(struct pc_file *file, int error)
{
    if (!error || file->kept_error)
        return;
    file->kept_error = error;
    file->kept_failure = pc_clone_string(pc_failure());
}

int pc_file_kept_error(const struct pc_file *file)
{
    return file->kept_error ? pc_fail(file->kept_error, "%s", file->kept_failure) : 0;
}

int pc_file_agree_on(struct pc_file *file, int error, const char *what, int64_t value)
{
    struct pc_comm *comm = file->comm;
    struct {
        int error;
        char text[PC_ERROR_TEXT];
    } failure = {.error = error};
    if (error)
        snprintf(failure.text, sizeof failure.text, "%s", pc_failure());
    int64_t least[] = {error ? comm->rank : INT_MAX, value, ~value};
    struct pc_data numbers = {least, PC_COUNT_OF(least), pc_builtin_type(PC_INT64_T)};
    struct pc_data words = pc_bytes(&failure, sizeof failure);
    if ((error = pc_allreduce(NULL, &numbers, pc_builtin_op(PC_MIN), comm, PC_BLOCKING)))
        return error;
    if (least[0] != INT_MAX) {
        error = pc_bcast(&words, (int)least[0], comm, PC_BLOCKING);
        failure.text[sizeof failure.text - 1] = '\0';
        return error ? error : pc_fail(failure.error, "%s", failure.text);
    }
    if (least[1] != ~least[2])
        return pc_fail(PC_ERR_NOT_SAME, "%s differs between the ranks, and must be the same.",
                       what);
    return 0;
}

int pc_file_agree(struct pc_file *file, int error)
{
    return pc_file_agree_on(file, error, "", 0);
}

static int check_stub(const struct pc_file *file)
{
    if (file->stub_fd < 0 || lseek(file->stub_fd, 0, SEEK_END) <= 0)
        return 0;
    return pc_fail(PC_ERR_IO,
                   "something else has written to the stub \"%s\", which now hides the data in its "
                   "subfiles.",
                   pc_path_shown(file->name));
}

static int flush_for_all(struct pc_access *access)
{
    struct pc_file *file = access->file;
    return pc_storage_error(&file->storage, pc_concentrator_flush(&file->concentrator), "write");
}

/* A plain file that is left empty must not pass for the stub of an older one. */
static int disown_if_empty(const struct pc_file *file)
{
    struct pc_stub stub;
    return pc_stub_look(&stub, file->path) == 0 && stub.is_empty ? pc_stub_disown(&stub) : 0;
}

void pc_file_shut(struct pc_file *file)
{
    pc_queue_stop(&file->queue);
    pc_behind_stop(&file->behind);
    pc_memos_stop(file);
    pc_concentrator_stop(&file->concentrator);
    pc_storage_close(&file->storage);
    if (file->stub_fd >= 0)
        close(file->stub_fd);
    pc_view_clear(&file->view);
}

void pc_file_leave(struct pc_file *file)
{
    pc_commons_leave(&file->commons);
    pc_requester_clear(&file->requester);
    pc_crew_clear(&file->crew);
    file->entity.members = NULL;
    pc_release(file->comm);
}

int pc_file_remove_own_subfiles(const struct pc_file *file, const struct pc_striping *striping)
{
    int error = 0;
    for (int subfile = 0; !error && file->crew.owners && subfile < striping->count; subfile++)
        if (file->crew.owners[subfile] == file->crew.rank)
            error = pc_subfile_remove(striping, subfile);
    return error;
}

/* Says whether the subfiles were to go too: they stay for a hard link, or for the original of a
 * copy. Another handle may have deleted the file first. */
static int delete_by_name(const struct pc_file *file, char *subfiles_go)
{
    struct pc_fileset set;
    int error = pc_fileset_delete(&set, file->path, file->storage.striping.folder);
    *subfiles_go = (char)(!error && !set.is_borrowed &&
                          strcmp(set.striping.stem, file->storage.striping.stem) == 0);
    return error == PC_ERR_NO_SUCH_FILE ? 0 : error;
}

static void delete_everywhere(struct pc_file *file)
{
    char subfiles_go = false;
    struct pc_data word = pc_bytes(&subfiles_go, sizeof subfiles_go);
    if (file->crew.rank == 0)
        pc_file_keep_error(file, delete_by_name(file, &subfiles_go));
    if (!file->is_scattered)
        return;
    pc_file_keep_error(file, pc_bcast(&word, 0, file->comm, PC_BLOCKING));
    if (subfiles_go)
        pc_file_keep_error(file, pc_file_remove_own_subfiles(file, &file->storage.striping));
}

int pc_file_close(struct pc_file *file)
{
    bool deletes = file->amode & PC_MODE_DELETE_ON_CLOSE;
    bool flushes = !pc_storage_is_plain(&file->storage) || file->crew.leads_host;
    if (file->split)
        pc_file_keep_error(file, pc_request_finish(file->split, NULL));
    pc_file_keep_error(file, pc_file_agree(file, pc_queue_call(file, NULL)));
    if (pc_file_is_writable(file) && !deletes && flushes)
        pc_file_keep_error(file, pc_queue_call(file, flush_for_all));
    pc_file_keep_error(file, check_stub(file));
    if (file->name_is_unchecked && !deletes) /* while its lock still keeps it plain */
        pc_file_keep_error(file, disown_if_empty(file));
    pc_file_shut(file);
    if (deletes)
        delete_everywhere(file);
    int error = pc_file_agree(file, pc_file_kept_error(file));
    pc_file_leave(file);
    if (error)
        pc_blame(&file->entity);
    return error;
}

int pc_file_delete(const char *name, const struct pc_info *info)
{
    struct pc_fileset set;
    return pc_fileset_delete(&set, name, pc_hinted_folder(info));
}

static int forget_size(struct pc_access *access)
{
    access->file->least_size = 0;
    return 0;
}

/* One flush of a plain file covers all that was written to it on this host. */
static int flush_own_writes(struct pc_access *access)
{
    struct pc_file *file = access->file;
    bool everywhere =
        !pc_storage_is_plain(&file->storage) || (file->has_gathered && file->crew.hosts > 1);
    int error = pc_requester_flush(&file->requester, everywhere);
    file->has_gathered &= error != 0;
    forget_size(access);
    return error;
}

/* Waits for no other rank: a write that has completed is already visible to all. */
int pc_file_sync(struct pc_file *file)
{
    bool has_written = file->has_written;
    file->has_written = false;
    int error = pc_queue_call(file, has_written ? flush_own_writes : forget_size);
    file->has_written |= error != 0;
    error = error ? error : check_stub(file);
    return error ? error : pc_file_kept_error(file);
}

static int check_new_size(const struct pc_file *file, int64_t size)
{
    if (size < 0)
        return pc_fail(PC_ERR_ARG, "size is %lld, and must not be negative.", (long long)size);
    int error = pc_file_check_seekable(file);
    return error ? error : pc_file_check_direction(file, PC_WRITING);
}

static int change_size(struct pc_file *file, int64_t size,
                       struct pc_outcome (*change)(const struct pc_storage *, int64_t))
{
    int error = check_new_size(file, size);
    error = pc_file_agree_on(file, error ? error : pc_queue_call(file, forget_size), "size", size);
    if (error)
        return error;
    file->has_written = true;
    if (!pc_storage_is_plain(&file->storage) || file->crew.rank == 0) {
        struct pc_user_call call = pc_unlock_for_callback();
        error = pc_storage_error(&file->storage, change(&file->storage, size), "resize");
        pc_lock_after_callback(call);
    }
    return error;
}

static bool holds_data(const struct pc_file *file)
{
    int64_t size;
    return !pc_storage_size(&file->storage, &size).number && size > 0;
}

int pc_file_set_size(struct pc_file *file, int64_t size)
{
    bool may_empty = size == 0 && file->comm->rank == 0 && pc_storage_is_plain(&file->storage) &&
                     pc_file_is_writable(file) && holds_data(file);
    if (may_empty) /* no other group may then give it subfiles */
        pc_stub_lock(file->storage.fd, PC_LOCK_WRITING);
    int error = change_size(file, size, pc_storage_resize);
    return pc_file_agree(file, error || !may_empty ? error : disown_if_empty(file));
}

int pc_file_preallocate(struct pc_file *file, int64_t size)
{
    return pc_file_agree(file, change_size(file, size, pc_storage_reserve));
}

static int measure(struct pc_access *access)
{
    struct pc_file *file = access->file;
    pc_referee_lock(file);
    int error = pc_requester_measure(&file->requester, "measure", access->memory.base);
    pc_referee_unlock(file);
    return error;
}

/* It counts as a read of the whole file, and so waits its turn like any other access. */
int pc_file_get_size(struct pc_file *file, int64_t *size)
{
    struct pc_file_task task = {
        .access = {.file = file, .perform = measure, .memory = pc_bytes(size, sizeof *size)}};
    return pc_queue_run(&task, NULL);
}

int pc_file_get_amode(const struct pc_file *file, int *amode)
{
    *amode = file->amode;
    return 0;
}

int pc_file_get_group(const struct pc_file *file, struct pc_group **group)
{
    *group = pc_hold(file->comm->local);
    return 0;
}

/* The hints that change what the library does are fixed when the file is opened. */
int pc_file_set_info(struct pc_file *file, const struct pc_info *info)
{
    static const char key[] = "mpi_assert_memory_alloc_kinds";
    const char *kinds = pc_info_lookup(info, key);
    if (kinds && pc_comm_has_memory_kinds(file->comm, kinds))
        pc_info_put(file->entity.hints, key, kinds);
    return 0;
}

int pc_file_get_info(const struct pc_file *file, struct pc_info **info)
{
    *info = pc_info_copy(file->entity.hints);
    return 0;
}

int pc_file_set_atomicity(struct pc_file *file, bool is_atomic)
{
    int error = pc_file_agree_on(file, pc_queue_call(file, forget_size), "flag", is_atomic);
    if (!error)
        file->is_atomic = is_atomic;
    return error;
}

int pc_file_get_atomicity(const struct pc_file *file, bool *is_atomic)
{
    *is_atomic = file->is_atomic;
    return 0;
}
