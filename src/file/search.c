#include "file/search.h"

#include "collective/collective.h"
#include "file/locks.h"
#include "file/scattering.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Listing a folder for each new file would make filling it take quadratic time. In one that is
 * larger than this, the search for old configs waits until a file is closed empty. */
enum { LARGEST_FOLDER_LISTED = 64 << 10 };

static int clear_the_name(struct pc_search *search)
{
    struct pc_stub stub;
    struct stat folder;
    int error = pc_stub_look(&stub, search->file->name);
    if (error || stub.inode)
        return error;
    search->file->name_is_unchecked = !search->findings.hints.striping.count &&
                                      stat(stub.folder, &folder) == 0 &&
                                      folder.st_size > LARGEST_FOLDER_LISTED;
    return search->file->name_is_unchecked ? 0 : pc_stub_disown(&stub);
}

/* Rank 0's shared locks need a descriptor that can read, so it gets one wherever it may. */
static int open_with(const struct pc_search *search, int more_flags)
{
    const struct pc_file *file = search->file;
    int flags = pc_file_flags(file) | more_flags, fd = -1;
    mode_t permissions = search->findings.hints.permissions;
    if (file->crew.rank == 0 && (file->amode & PC_MODE_WRONLY))
        fd = open(file->name, (flags & ~O_ACCMODE) | O_RDWR, permissions);
    return fd >= 0 ? fd : open(file->name, flags, permissions);
}

static int open_by_name(struct pc_search *search, bool may_create)
{
    const struct pc_file *file = search->file;
    search->fd = open_with(search, may_create ? O_CREAT | O_EXCL : 0);
    search->made_stub = may_create && search->fd >= 0;
    if (may_create && search->fd < 0 && errno == EEXIST && !(file->amode & PC_MODE_EXCL))
        search->fd = open_with(search, O_CREAT);
    struct stat status;
    if (search->fd < 0 || fstat(search->fd, &status) != 0)
        return pc_fail_on_path(errno, "open", file->name);
    return S_ISDIR(status.st_mode) ? pc_fail_on_path(EISDIR, "open", file->name) : 0;
}

static bool may_stripe(const struct pc_search *search)
{
    return search->findings.hints.striping.count && (search->file->amode & PC_MODE_CREATE);
}

/* Lets go of the lane: the holder's group may be waiting for another thread of this process. */
static void take_lock(const struct pc_search *search, enum pc_stub_lock lock)
{
    struct pc_user_call call = pc_unlock_for_callback();
    pc_stub_lock(search->fd, lock);
    pc_lock_after_callback(call);
}

static int find_subfiles(struct pc_search *search)
{
    const struct pc_file *file = search->file;
    struct pc_fileset *set = &search->set;
    if (search->made_stub && !may_stripe(search)) {
        int error = pc_stub_look(&set->stub, file->name);
        if (error || !pc_stub_has_gained_config(&set->stub, !file->name_is_unchecked))
            return error;
    }
    int error = pc_fileset_find(set, file->name, search->findings.hints.striping.folder);

    /* Subfiles without a config cannot be those of a stub that is new. */
    bool has_strays = error == PC_ERR_NO_SUCH_FILE && set->stub.inode && !*set->config_path;
    return has_strays && search->made_stub ? 0 : error;
}

static int find_or_make_subfiles(struct pc_search *search)
{
    const struct pc_hints *hints = &search->findings.hints;
    struct pc_fileset *set = &search->set;
    int error = find_subfiles(search);
    if (*set->config_path || (!error && (!set->stub.is_empty || pc_stub_is_in_use(search->fd)))) {
        search->made_stub = false; /* it is another group's file now, and must outlive a failure */
    } else if (!error && may_stripe(search)) {
        int concentrators =
            pc_crew_per_host(&search->file->crew, hints->concentrators, hints->striping.count);
        error = pc_fileset_create(set, &hints->striping, concentrators, !search->folder_is_shared);
        search->made_subfiles = !error;
    }
    return error;
}

/* A group that makes subfiles keeps its lock until pc_search_end. */
static int decide_kind(struct pc_search *search)
{
    struct pc_file *file = search->file;
    enum pc_stub_lock lock = may_stripe(search) ? PC_LOCK_CREATING : PC_LOCK_FINDING;
    take_lock(search, lock);
    int error = find_or_make_subfiles(search);
    if (search->set.striping.count)
        file->name_is_unchecked = false; /* the config is its own, and must stay */
    else if (!error && search->set.stub.is_empty)
        take_lock(search, pc_file_is_writable(file) ? PC_LOCK_WRITING : PC_LOCK_READING);
    if (!search->made_subfiles)
        pc_stub_unlock(search->fd, lock);
    return error;
}

static int check_still_there(const struct pc_search *search)
{
    struct stat status;
    if (fstat(search->fd, &status) != 0 || status.st_nlink > 0)
        return 0;
    return pc_fail(PC_ERR_FILE_IN_USE,
                   "\"%s\" was fused or deleted while it was being opened. Open it again.",
                   pc_path_shown(search->file->name));
}

static int become_writer_of_subfiles(struct pc_search *search)
{
    take_lock(search, PC_LOCK_WRITING);
    int error = check_still_there(search);
    return error ? error : pc_fileset_adopt(&search->set);
}

static int find_striping(struct pc_search *search)
{
    if (lseek(search->fd, 0, SEEK_END) != 0) {
        search->made_stub = false; /* any data in it is another's */
        return 0;
    }
    const struct pc_fileset *set = &search->set;
    int error = decide_kind(search);
    if (error)
        return error;
    if (set->striping.count)
        return pc_file_is_writable(search->file) ? become_writer_of_subfiles(search) : 0;
    bool has_gained_data = set->stub.inode && !set->stub.is_empty;
    return has_gained_data ? check_still_there(search) : 0;
}

static int investigate(struct pc_search *search)
{
    struct pc_findings *findings = &search->findings;
    const struct pc_fileset *set = &search->set;
    bool may_create = search->file->amode & PC_MODE_CREATE;
    int error = may_create ? clear_the_name(search) : 0;
    if (error || (error = open_by_name(search, may_create)) || (error = find_striping(search)))
        return error;
    findings->hints.striping = set->striping;
    findings->identity = pc_identity_of(search->fd);
    findings->has_own_folder =
        set->striping.count && strcmp(set->striping.folder, set->stub.folder) != 0;
    findings->owners_make_subfiles = search->made_subfiles && !search->folder_is_shared;
    if (findings->owners_make_subfiles)
        findings->hints.permissions = set->stub.permissions;
    return 0;
}

int pc_search_lead(struct pc_search *search, const struct pc_info *info)
{
    struct pc_file *file = search->file;
    struct pc_hints *hints = &search->findings.hints;
    struct pc_data findings = pc_bytes(&search->findings, sizeof search->findings);
    bool leads = file->crew.rank == 0;
    int error = leads ? pc_hints_read(hints, info, file->crew.hosts) : 0;
    const char *folder = !error && may_stripe(search) ? hints->striping.folder : "";
    int failed = pc_scattering_probe(file, folder, &search->folder_is_shared);
    error = error ? error : failed;
    if ((error = pc_file_agree(file, leads && !error ? investigate(search) : error)) ||
        (error = pc_bcast(&findings, 0, file->comm, PC_BLOCKING)))
        return error;
    if (!pc_hints_are_sound(hints))
        pc_die("the description of \"%s\" that came from its rank 0 is malformed.", file->name);
    return 0;
}

static bool is_same(struct pc_identity a, struct pc_identity b)
{
    return a.inode == b.inode && (a.birth == b.birth || !a.birth || !b.birth);
}

int pc_search_follow(struct pc_search *search)
{
    struct pc_file *file = search->file;
    int error = open_by_name(search, false);
    if (error == PC_ERR_NO_SUCH_FILE && file->crew.hosts > 1) {
        pc_refresh_folder(file->name);
        if ((error = open_by_name(search, false)))
            return pc_fail(error, "%s Rank 0 sees it, and so must every host.", pc_failure());
    }
    if (!error && !is_same(pc_identity_of(search->fd), search->findings.identity))
        return pc_fail(PC_ERR_NOT_SAME, "\"%s\" on rank %d is not the file that rank 0 opened.",
                       pc_path_shown(file->name), file->comm->rank);
    return error;
}

void pc_search_undo(const struct pc_search *search)
{
    if (search->made_subfiles)
        pc_fileset_remove(&search->set);
    if (search->made_stub)
        unlink(search->file->name);
}

void pc_search_end(const struct pc_search *search)
{
    if (search->made_subfiles) /* closing would not do, if a child has been forked meanwhile */
        pc_stub_unlock(search->fd, PC_LOCK_CREATING);
}
