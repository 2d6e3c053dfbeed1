/* Opening a file. Rank 0 finds or makes it, and tells the others what it is. */
#include "file/file.h"

#include "base/memory.h"
#include "collective/collective.h"
#include "comm/dup.h"
#include "comm/hints.h"
#include "file/fileset.h"
#include "file/hints.h"
#include "object/entity.h"
#include "object/errhandler.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    USUAL_CONCENTRATORS = 8, /* of a plain file */

    /* Listing a folder for each new file would make filling it take quadratic time. In one that
     * is larger than this, the search for old configs waits until a file is closed empty. */
    LARGEST_FOLDER_LISTED = 64 << 10,
};

/* What rank 0 tells the others. */
struct findings {
    struct pc_hints hints; /* in effect */
    uint64_t inode, commons;
};

struct opening {
    struct pc_file *file;
    struct findings findings;
    struct pc_fileset set;
    int fd;
    bool made_stub, made_subfiles;
};

static int check_amode(int amode)
{
    int access = amode & (PC_MODE_RDONLY | PC_MODE_RDWR | PC_MODE_WRONLY);
    if (!access || (access & (access - 1)))
        return pc_fail(PC_ERR_AMODE, "amode must have exactly one of MPI_MODE_RDONLY, "
                                     "MPI_MODE_RDWR and MPI_MODE_WRONLY.");
    if (access == PC_MODE_RDONLY && (amode & (PC_MODE_CREATE | PC_MODE_EXCL)))
        return pc_fail(PC_ERR_AMODE,
                       "amode has MPI_MODE_RDONLY with MPI_MODE_CREATE or MPI_MODE_EXCL.");
    if (access == PC_MODE_RDWR && (amode & PC_MODE_SEQUENTIAL))
        return pc_fail(PC_ERR_AMODE, "amode has MPI_MODE_RDWR with MPI_MODE_SEQUENTIAL.");
    return 0;
}

/* O_NONBLOCK keeps a named pipe from hanging the call, and means nothing to a file. */
static int flags_of(const struct pc_file *file)
{
    int amode = file->amode;
    int access = amode & PC_MODE_RDONLY ? O_RDONLY : amode & PC_MODE_RDWR ? O_RDWR : O_WRONLY;
    return access | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
}

static int clear_the_name(struct opening *opening)
{
    struct pc_stub stub;
    struct stat folder;
    int error = pc_stub_look(&stub, opening->file->name);
    if (error || stub.inode)
        return error;
    opening->file->name_is_unchecked = !opening->findings.hints.striping.count &&
                                       stat(stub.folder, &folder) == 0 &&
                                       folder.st_size > LARGEST_FOLDER_LISTED;
    return opening->file->name_is_unchecked ? 0 : pc_stub_disown(&stub);
}

static int open_by_name(struct opening *opening, bool may_create)
{
    const struct pc_file *file = opening->file;
    int flags = flags_of(file);
    if (may_create) {
        mode_t permissions = opening->findings.hints.permissions;
        opening->fd = open(file->name, flags | O_CREAT | O_EXCL, permissions);
        opening->made_stub = opening->fd >= 0;
        if (opening->fd < 0 && errno == EEXIST && !(file->amode & PC_MODE_EXCL))
            opening->fd = open(file->name, flags | O_CREAT, permissions);
    } else {
        opening->fd = open(file->name, flags);
    }
    struct stat status;
    if (opening->fd < 0 || fstat(opening->fd, &status) != 0)
        return pc_fail_on_path(errno, "open", file->name);
    opening->findings.inode = status.st_ino;
    return S_ISDIR(status.st_mode) ? pc_fail_on_path(EISDIR, "open", file->name) : 0;
}

static int concentrators_for(const struct opening *opening, int subfiles)
{
    int asked = opening->findings.hints.concentrators, ranks = opening->file->commons.size;
    int64_t most = subfiles ? pc_min(subfiles, ranks) : ranks;
    return (int)pc_min(asked ? asked : subfiles ? subfiles : USUAL_CONCENTRATORS, most);
}

/* Several groups of ranks may be creating the same file at once, and only one makes subfiles. */
static int find_or_make_subfiles(struct opening *opening)
{
    const struct pc_striping *wanted = &opening->findings.hints.striping;
    struct pc_fileset *set = &opening->set;
    pc_fileset_lock(opening->fd, PC_LOCK_CREATING);
    int error = pc_fileset_find(set, opening->file->name, wanted->folder);

    /* Subfiles without a config cannot be those of a stub that is new. */
    if (error == PC_ERR_NO_SUCH_FILE && opening->made_stub && set->stub.inode)
        error = 0;
    if (!error && set->stub.is_empty && !*set->config_path &&
        !pc_fileset_has_writers(opening->fd)) {
        error = pc_fileset_create(set, wanted, concentrators_for(opening, wanted->count));
        opening->made_subfiles = !error;
    }
    pc_fileset_unlock(opening->fd, PC_LOCK_CREATING);
    return error;
}

/* The lock keeps `parcell fuse` off a subfiled file, and keeps an empty plain one plain. */
static int register_as_writer(const struct opening *opening, int fd)
{
    struct stat status;
    pc_fileset_lock(fd, PC_LOCK_WRITING);
    if (fstat(opening->fd, &status) == 0 && status.st_nlink == 0 && opening->set.striping.count)
        return pc_fail(PC_ERR_FILE_IN_USE,
                       "\"%s\" was fused or deleted while it was being opened. Open it again.",
                       pc_path_shown(opening->file->name));
    return 0;
}

static int find_striping(struct opening *opening)
{
    struct pc_file *file = opening->file;
    const struct pc_striping *wanted = &opening->findings.hints.striping;
    int error = 0;
    if (wanted->count && (file->amode & PC_MODE_CREATE))
        error = find_or_make_subfiles(opening);
    else if (!opening->made_stub && lseek(opening->fd, 0, SEEK_END) == 0)
        error = pc_fileset_find(&opening->set, file->name, wanted->folder);
    if (error || !pc_file_is_writable(file))
        return error;
    if (!opening->set.striping.count)
        return lseek(opening->fd, 0, SEEK_END) == 0 ? register_as_writer(opening, opening->fd) : 0;
    file->lock_fd = open(file->name, O_RDONLY | O_CLOEXEC);
    error = register_as_writer(opening, file->lock_fd);
    return error ? error : pc_fileset_adopt(&opening->set);
}

static int investigate(struct opening *opening, const struct pc_info *info)
{
    struct pc_file *file = opening->file;
    struct pc_hints *hints = &opening->findings.hints;
    bool may_create = file->amode & PC_MODE_CREATE;
    int error = pc_hints_read(hints, info);
    if (error ||
        (error = pc_commons_join(&file->commons, file->comm->local, hints->window_size, 0)))
        return error;
    if (may_create && (error = clear_the_name(opening)))
        return error;
    if ((error = open_by_name(opening, may_create)) || (error = find_striping(opening)))
        return error;
    hints->concentrators = concentrators_for(opening, opening->set.striping.count);
    hints->striping = opening->set.striping;
    opening->findings.commons = file->commons.offset;
    return 0;
}

static int follow(struct opening *opening)
{
    struct pc_file *file = opening->file;
    const struct findings *findings = &opening->findings;
    uint64_t inode = findings->inode;
    int error = open_by_name(opening, false);
    if (!error && findings->inode != inode)
        return pc_fail(PC_ERR_NOT_SAME, "\"%s\" on rank %d is not the file that rank 0 opened.",
                       pc_path_shown(file->name), file->comm->rank);
    return error ? error
                 : pc_commons_join(&file->commons, file->comm->local, findings->hints.window_size,
                                   findings->commons);
}

static int open_storage(struct opening *opening)
{
    struct pc_file *file = opening->file;
    const struct pc_striping *striping = &opening->findings.hints.striping;
    int rank = file->comm->rank, count = opening->findings.hints.concentrators;
    file->requester = (struct pc_requester){.own = &file->concentrator, .concentrators = count};
    if (!striping->count) {
        pc_storage_open_plain(&file->storage, file->name, opening->fd);
        opening->fd = -1;
        return 0;
    }
    int error = pc_storage_open_subfiles(&file->storage, file->name, striping, flags_of(file),
                                         rank < count ? rank : -1, count);
    if (error || rank >= count || file->commons.size == 1)
        return error;
    return pc_concentrator_start_workers(&file->concentrator,
                                         (striping->count + count - 1) / count);
}

static void describe(struct pc_file *file, const struct pc_hints *in_effect,
                     const struct pc_info *info)
{
    file->entity.hints = pc_hints_report(in_effect, file->name);
    pc_info_put(file->entity.hints, "mpi_memory_alloc_kinds", pc_comm_memory_kinds(file->comm));
    pc_file_set_info(file, info);
}

/* No rank can have written yet, so all find the same size. */
static int go_to_end(struct pc_file *file)
{
    int error = pc_file_get_size(file, &file->pointer);
    if (file->comm->rank == 0)
        atomic_store(&file->commons.header->shared_pointer, file->pointer);
    return error;
}

static int open_together(struct opening *opening, const struct pc_info *info)
{
    struct pc_file *file = opening->file;
    struct pc_data findings = pc_bytes(&opening->findings, sizeof opening->findings);
    bool leads = file->comm->rank == 0;
    int error = pc_file_agree_on(file, check_amode(file->amode), "amode", file->amode);
    if (error || (error = pc_file_agree(file, leads ? investigate(opening, info) : 0)) ||
        (error = pc_bcast(&findings, 0, file->comm, PC_BLOCKING)))
        return error;
    error = leads ? 0 : follow(opening);
    if (!error)
        error = open_storage(opening);
    if (!error && (file->amode & PC_MODE_APPEND))
        error = go_to_end(file);
    describe(file, &opening->findings.hints, info);
    return pc_file_agree(file, error);
}

static void destroy(struct pc_object *object)
{
    struct pc_file *file = (struct pc_file *)object;
    pc_entity_clear(&file->entity);
    free(file->name);
    free(file->path);
    free(file->kept_failure);
    free(file);
}

static char *anchored(const char *name)
{
    char folder[PATH_MAX], path[PATH_MAX];
    if (name[0] == '/' || !getcwd(folder, sizeof folder))
        return pc_clone_string(name);
    pc_path_print(path, "%s/%s", folder, name);
    return pc_clone_string(path);
}

static struct pc_file *new_file(struct pc_comm *comm, const char *name, int amode)
{
    struct pc_file *file = pc_alloc(sizeof *file);
    pc_object_init(&file->entity.object, PC_KIND_FILE, destroy);
    file->entity.errhandler = pc_hold(pc_null_file.errhandler);
    file->comm = comm;
    file->amode = amode;
    file->name = pc_clone_string(name);
    file->path = anchored(name);
    file->lock_fd = file->storage.fd = -1;
    pc_concentrator_init(&file->concentrator, &file->commons, &file->storage);
    pc_queue_init(&file->queue);
    pc_view_init(&file->view, pc_builtin_type(PC_BYTE), pc_builtin_type(PC_BYTE), "native", true);
    return file;
}

/* Leaves nothing of a file that this call made. */
static int give_up(struct opening *opening, int error)
{
    struct pc_file *file = opening->file;
    pc_file_keep_error(file, error);
    pc_file_shut(file);
    if (opening->made_subfiles)
        pc_fileset_remove(&opening->set);
    if (opening->made_stub)
        unlink(file->name);
    pc_file_agree(file, 0);
    pc_commons_leave(&file->commons);
    pc_release(file->comm);
    error = pc_file_kept_error(file);
    pc_release(file);
    return error;
}

int pc_file_open(struct pc_comm *comm, const char *name, int amode, const struct pc_info *info,
                 struct pc_file **result)
{
    int error = pc_comm_require_intra(comm, "comm");
    if (error || (error = pc_comm_dup_private(comm, &comm)))
        return error;
    struct opening *opening = pc_alloc(sizeof *opening);
    opening->file = new_file(comm, name, amode);
    opening->fd = -1;
    error = open_together(opening, info);
    if (opening->fd >= 0)
        close(opening->fd);
    *result = error ? NULL : opening->file;
    error = error ? give_up(opening, error) : 0;
    free(opening);
    return error;
}
