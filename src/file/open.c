/* Opening a file. Rank 0 finds or makes it, and tells the others what it is. */
#include "file/file.h"

#include "base/lane.h"
#include "base/memory.h"
#include "collective/collective.h"
#include "comm/dup.h"
#include "comm/hints.h"
#include "file/fileset.h"
#include "file/hints.h"
#include "file/referee.h"
#include "file/scattering.h"
#include "job/spread.h"
#include "object/entity.h"
#include "object/errhandler.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    USUAL_CONCENTRATORS = 8, /* of a plain file on one host; on several, each has one */

    /* Listing a folder for each new file would make filling it take quadratic time. In one that
     * is larger than this, the search for old configs waits until a file is closed empty. */
    LARGEST_FOLDER_LISTED = 64 << 10,
};

/* What rank 0 tells the others. */
struct findings {
    struct pc_hints hints; /* in effect */
    struct pc_identity identity;
    int32_t has_own_folder; /* the subfiles are not beside the stub, so hosts may not share them */
    int32_t owners_make_subfiles;
};

struct opening {
    struct pc_file *file;
    struct findings findings;
    struct pc_fileset set;
    int fd;
    bool folder_is_shared; /* the one that is wanted for new subfiles */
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
    return S_ISDIR(status.st_mode) ? pc_fail_on_path(EISDIR, "open", file->name) : 0;
}

/* At most, per host. */
static int concentrators_for(const struct opening *opening, int subfiles)
{
    const struct pc_crew *crew = &opening->file->crew;
    int asked = opening->findings.hints.concentrators;
    int usual = subfiles ? subfiles : crew->hosts > 1 ? 1 : USUAL_CONCENTRATORS;
    return (int)pc_min(asked ? asked : usual, subfiles ? pc_min(subfiles, crew->size) : crew->size);
}

/* Several groups of ranks may be creating the same file at once, and only one makes subfiles. That
 * one keeps the lock until its call ends, when they all exist or are all gone again. */
static int find_or_make_subfiles(struct opening *opening)
{
    const struct pc_striping *wanted = &opening->findings.hints.striping;
    struct pc_fileset *set = &opening->set;
    pc_unlock(); /* the holder's group may be waiting for another thread of this process */
    pc_fileset_lock(opening->fd, PC_LOCK_CREATING);
    pc_lock();
    int error = pc_fileset_find(set, opening->file->name, wanted->folder);

    /* Subfiles without a config cannot be those of a stub that is new. */
    if (error == PC_ERR_NO_SUCH_FILE && opening->made_stub && set->stub.inode)
        error = 0;
    if (*set->config_path ||
        (!error && (!set->stub.is_empty || pc_fileset_has_writers(opening->fd)))) {
        opening->made_stub = false; /* it is another group's file now, and must outlive a failure */
    } else if (!error) {
        error = pc_fileset_create(set, wanted, concentrators_for(opening, wanted->count),
                                  !opening->folder_is_shared);
        opening->made_subfiles = !error;
    }
    if (!opening->made_subfiles)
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

static int investigate(struct opening *opening)
{
    struct findings *findings = &opening->findings;
    const struct pc_fileset *set = &opening->set;
    bool may_create = opening->file->amode & PC_MODE_CREATE;
    int error = may_create ? clear_the_name(opening) : 0;
    if (error || (error = open_by_name(opening, may_create)) || (error = find_striping(opening)))
        return error;
    findings->hints.striping = set->striping;
    findings->identity = pc_identity_of(opening->fd);
    findings->has_own_folder =
        set->striping.count && strcmp(set->striping.folder, set->stub.folder) != 0;
    findings->owners_make_subfiles = opening->made_subfiles && !opening->folder_is_shared;
    if (findings->owners_make_subfiles)
        findings->hints.permissions = set->stub.permissions;
    return 0;
}

static int find_file(struct opening *opening, const struct pc_info *info)
{
    struct pc_file *file = opening->file;
    struct pc_hints *hints = &opening->findings.hints;
    struct pc_data findings = pc_bytes(&opening->findings, sizeof opening->findings);
    bool leads = file->crew.rank == 0;
    int error = leads ? pc_hints_read(hints, info, file->crew.hosts) : 0;
    bool may_stripe = !error && hints->striping.count && (file->amode & PC_MODE_CREATE);
    int failed = pc_scattering_probe(file, may_stripe ? hints->striping.folder : "",
                                     &opening->folder_is_shared);
    error = error ? error : failed;
    if ((error = pc_file_agree(file, leads && !error ? investigate(opening) : error)) ||
        (error = pc_bcast(&findings, 0, file->comm, PC_BLOCKING)))
        return error;
    if (!pc_hints_are_sound(hints))
        pc_die("the description of \"%s\" that came from its rank 0 is malformed.", file->name);
    return 0;
}

static int appoint_concentrators(struct opening *opening)
{
    struct pc_file *file = opening->file;
    struct findings *findings = &opening->findings;
    int subfiles = findings->hints.striping.count;
    int *hosts = pc_alloc_array((size_t)subfiles + 1, sizeof *hosts);
    file->is_scattered = findings->owners_make_subfiles;
    int error = pc_scattering_deal(file, &findings->hints.striping,
                                   findings->has_own_folder && !file->is_scattered, hosts);
    if (!error)
        pc_crew_appoint(&file->crew, concentrators_for(opening, subfiles), hosts, subfiles);
    findings->hints.concentrators = file->crew.most_per_host;
    free(hosts);
    return error;
}

/* What each rank tells the others. */
struct card {
    uint64_t file_id;
    uint64_t commons; /* from a site's leader; 0 if it has none */
};

/* A rank whose leader failed fails too, and the leader's description is the one that counts. */
static int join_commons(struct opening *opening)
{
    struct pc_file *file = opening->file;
    struct pc_crew *crew = &file->crew;
    int64_t window_size = opening->findings.hints.window_size;
    int error = crew->place ? 0 : pc_commons_join(&file->commons, crew, window_size, 0);
    struct card own = {pc_memos_new_id(), error ? 0 : file->commons.offset};
    struct card *cards = pc_alloc_array((size_t)crew->size, sizeof own);
    struct pc_data send = pc_bytes(&own, sizeof own), receive = pc_bytes(cards, sizeof own);
    int failed = pc_allgather(&send, &receive, file->comm, PC_BLOCKING);
    for (int rank = 0; rank < crew->size; rank++)
        crew->members[rank].file_id = cards[rank].file_id;
    uint64_t offset = cards[crew->neighbors[0]].commons;
    free(cards);
    if (error || failed || crew->place == 0)
        return error ? error : failed;
    return offset ? pc_commons_join(&file->commons, crew, window_size, offset) : PC_ERR_NO_MEM;
}

static bool is_same(struct pc_identity a, struct pc_identity b)
{
    return a.inode == b.inode && (a.birth == b.birth || !a.birth || !b.birth);
}

static int follow(struct opening *opening)
{
    struct pc_file *file = opening->file;
    int error = open_by_name(opening, false);
    if (error == PC_ERR_NO_SUCH_FILE && file->crew.hosts > 1) {
        pc_refresh_folder(file->name);
        if ((error = open_by_name(opening, false)))
            return pc_fail(error, "%s Rank 0 sees it, and so must every host.", pc_failure());
    }
    if (!error && !is_same(pc_identity_of(opening->fd), opening->findings.identity))
        return pc_fail(PC_ERR_NOT_SAME, "\"%s\" on rank %d is not the file that rank 0 opened.",
                       pc_path_shown(file->name), file->comm->rank);
    return error;
}

static int make_own_subfiles(const struct opening *opening)
{
    const struct pc_crew *crew = &opening->file->crew;
    const struct pc_hints *hints = &opening->findings.hints;
    int error = 0;
    for (int subfile = 0; !error && subfile < hints->striping.count; subfile++)
        if (crew->owners[subfile] == crew->rank)
            error = pc_subfile_make(&hints->striping, subfile, hints->permissions);
    if (!error && crew->concentrator >= 0)
        pc_flush_folder(hints->striping.folder);
    return error;
}

/* Another handle may have the file on another host, even if this one's ranks share a host. */
static int flag_for(const char *path)
{
    return pc_spread.hosts > 1 ? pc_flag_for_sharing(path) : 0;
}

static int open_plain(struct opening *opening)
{
    struct pc_file *file = opening->file;
    int flag = flag_for(file->name);
    if (flag && fcntl(opening->fd, F_SETFL, flags_of(file) | flag) != 0)
        return pc_fail_on_path(errno, "turn off the cache of", file->name);
    pc_storage_open_plain(&file->storage, file->name, opening->fd);
    opening->fd = -1;
    bool is_asked_to_flush = file->crew.concentrator >= 0 && file->crew.hosts > 1;
    return is_asked_to_flush ? pc_concentrator_start_workers(&file->concentrator, 1) : 0;
}

static int open_subfiles(struct opening *opening)
{
    struct pc_file *file = opening->file;
    const struct pc_crew *crew = &file->crew;
    const struct pc_striping *striping = &opening->findings.hints.striping;
    int error = opening->findings.owners_make_subfiles ? make_own_subfiles(opening) : 0;
    if (!error)
        error = pc_storage_open_subfiles(&file->storage, file->name, striping,
                                         flags_of(file) | flag_for(striping->folder), crew->owners,
                                         crew->rank);
    if (error || crew->concentrator < 0 || crew->size == 1)
        return error;
    return pc_concentrator_start_workers(&file->concentrator, file->storage.owned);
}

static int open_here(struct opening *opening)
{
    const struct pc_crew *crew = &opening->file->crew;
    int error = crew->rank == 0 ? 0 : follow(opening);
    if (!error)
        error =
            opening->findings.hints.striping.count ? open_subfiles(opening) : open_plain(opening);
    if (error && crew->hosts > 1)
        return pc_fail(error, "on %s: %s", pc_process_host_name(pc_crew_self(crew)->process),
                       pc_failure());
    return error;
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
        pc_referee_set_pointer(file, file->pointer);
    return pc_file_agree(file, error);
}

static int open_together(struct opening *opening, const struct pc_info *info)
{
    struct pc_file *file = opening->file;
    int error = pc_crew_init(&file->crew, file->comm->local);
    error = pc_file_agree_on(file, error ? error : check_amode(file->amode), "amode", file->amode);
    if (error || (error = find_file(opening, info)) || (error = appoint_concentrators(opening)))
        return error;
    if (!(error = join_commons(opening)) && !(error = open_here(opening)))
        pc_memos_start(file);
    if ((error = pc_file_agree(file, error)))
        return error;
    describe(file, &opening->findings.hints, info);
    return file->amode & PC_MODE_APPEND ? go_to_end(file) : 0;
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
    file->entity.members = comm->local;
    file->comm = comm;
    file->amode = amode;
    file->name = pc_clone_string(name);
    file->path = anchored(name);
    file->lock_fd = file->storage.fd = -1;
    pc_concentrator_init(&file->concentrator, &file->commons, &file->storage);
    pc_requester_init(&file->requester, &file->concentrator, comm->local->size);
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
    if (opening->findings.owners_make_subfiles)
        pc_file_remove_own_subfiles(file, &opening->findings.hints.striping);
    if (opening->made_subfiles)
        pc_fileset_remove(&opening->set);
    if (opening->made_stub)
        unlink(file->name);
    pc_file_agree(file, 0);
    pc_file_leave(file);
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
    *result = error ? NULL : opening->file;
    error = error ? give_up(opening, error) : 0;
    if (opening->made_subfiles) /* closing would not do, if a child has been forked meanwhile */
        pc_fileset_unlock(opening->fd, PC_LOCK_CREATING);
    if (opening->fd >= 0)
        close(opening->fd);
    free(opening);
    return error;
}
