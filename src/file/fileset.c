#include "file/fileset.h"

#include "base/clock.h"
#include "parcell/constants.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static bool any_subfile_exists(const struct pc_striping *striping)
{
    for (int subfile = 0; subfile < striping->count; subfile++) {
        char path[PATH_MAX];
        pc_striping_path(striping, subfile, path);
        if (access(path, F_OK) == 0)
            return true;
    }
    return false;
}

static bool holds_a_subfile(struct pc_striping *striping, const char *folder)
{
    return *folder && realpath(folder, striping->folder) && any_subfile_exists(striping);
}

/* Where `folder` is now, if it was moved along with `from`, which is now `to`. Returns true if it
 * lay inside `from`. */
static bool move_along(const char *folder, const char *from, const char *to, char moved[PATH_MAX])
{
    char base[PATH_MAX];
    size_t shared = strlen(from);
    int steps_up = 0;
    pc_path_print(base, "%s", to);
    while (shared > 0 &&
           (strncmp(folder, from, shared) != 0 || (folder[shared] && folder[shared] != '/'))) {
        while (--shared > 0 && from[shared] != '/')
            continue;
        pc_path_folder(base, moved);
        pc_path_print(base, "%s", moved);
        steps_up++;
    }
    pc_path_print(moved, "%s%s", base, folder + shared);
    return steps_up == 0;
}

/* True if the config still lies where it was written too. */
static bool original_remains(const struct pc_fileset *set, const char *old_folder)
{
    char path[PATH_MAX];
    struct stat there, here;
    pc_path_print(path, "%s/%s", old_folder, pc_path_name(set->config_path));
    return stat(path, &there) == 0 && stat(set->config_path, &here) == 0 &&
           (there.st_ino != here.st_ino || there.st_dev != here.st_dev);
}

/* Subfiles that lay in or under the stub's folder are never looked for at the old path: a copy
 * that lacks its own must not use the original's. */
static void locate_subfiles(struct pc_fileset *set, const char *other_folder)
{
    const char *recorded = set->config.striping.folder;
    char old_folder[PATH_MAX], moved[PATH_MAX];
    pc_path_folder(set->config.stub, old_folder);
    bool lay_inside = move_along(recorded, old_folder, set->stub.folder, moved);
    const char *first_choice = lay_inside ? moved : recorded;
    const char *choices[] = {moved, set->stub.folder, other_folder, first_choice};
    size_t choice = 0;
    set->striping = set->config.striping;
    while (choice < PC_COUNT_OF(choices) && !holds_a_subfile(&set->striping, choices[choice]))
        choice++;
    if (choice == PC_COUNT_OF(choices))
        pc_path_print(set->striping.folder, "%s", first_choice);
    set->is_borrowed =
        strcmp(set->striping.folder, recorded) == 0 && original_remains(set, old_folder);
}

static int load(struct pc_fileset *set, const char *other_folder)
{
    int error = pc_config_read(&set->config, set->config_path);
    if (!error)
        locate_subfiles(set, other_folder);
    return error;
}

int pc_fileset_find(struct pc_fileset *set, const char *path, const char *other_folder)
{
    *set = (struct pc_fileset){0};
    int error = pc_stub_look(&set->stub, path);
    if (!error && !set->stub.inode)
        return pc_fail_on_path(ENOENT, "open", path);
    if (!error && set->stub.is_empty)
        error = pc_stub_find_config(&set->stub, set->config_path);
    return error || !*set->config_path ? error : load(set, other_folder);
}

int pc_subfile_remove(const struct pc_striping *striping, int subfile)
{
    char path[PATH_MAX];
    pc_striping_path(striping, subfile, path);
    if (unlink(path) != 0 && errno != ENOENT && errno != ENAMETOOLONG)
        return pc_fail_on_path(errno, "delete", path);
    return 0;
}

static int remove_subfiles(const struct pc_striping *striping, int count)
{
    int error = 0;
    for (int subfile = 0; subfile < count; subfile++) {
        int failed = pc_subfile_remove(striping, subfile);
        error = failed ? failed : error;
    }
    return error;
}

int pc_fileset_remove(const struct pc_fileset *set)
{
    int error = set->is_borrowed ? 0 : remove_subfiles(&set->striping, set->striping.count);
    if (!error && *set->config_path && unlink(set->config_path) != 0 && errno != ENOENT)
        error = pc_fail_on_path(errno, "delete", set->config_path);
    return error;
}

/* The inode of its stub is in use again, so nothing can bring that stub back. */
static void remove_orphan(const struct pc_stub *stub)
{
    struct pc_fileset orphan = {.stub = *stub};
    pc_stub_companion(stub, PC_ORPHAN_ENDING, orphan.config_path);
    if (load(&orphan, "") == 0 && strcmp(orphan.config.stub, stub->path) == 0)
        pc_fileset_remove(&orphan);
}

static uint64_t unique_number(void)
{
    uint64_t number;
    bool is_random = getrandom(&number, sizeof number, GRND_NONBLOCK) == sizeof number;
    return (is_random ? number : (uint64_t)pc_nanoseconds()) % 1000000000000 + 2;
}

static int choose_stem(const struct pc_stub *stub, struct pc_striping *striping, uint64_t attempt)
{
    for (;; attempt++) {
        char ending[24] = "", path[PATH_MAX];
        if (attempt > 1)
            snprintf(ending, sizeof ending, "-%llu", (unsigned long long)attempt);
        pc_stub_companion(stub, ending, path);
        const char *stem = pc_path_name(path);
        if (strlen(stem) >= sizeof striping->stem)
            return pc_fail_on_path(ENAMETOOLONG, "create", path);
        memcpy(striping->stem, stem, strlen(stem) + 1);
        if (!any_subfile_exists(striping))
            return 0;
    }
}

int pc_subfile_make(const struct pc_striping *striping, int subfile, mode_t permissions)
{
    char path[PATH_MAX];
    pc_striping_path(striping, subfile, path);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
    if (fd < 0)
        return pc_fail_on_path(errno, "create", path);
    close(fd);
    return 0;
}

static void record_whereabouts(struct pc_fileset *set)
{
    set->config.striping = set->striping;
    memcpy(set->config.stub, set->stub.path, sizeof set->config.stub);
    memcpy(set->config.birth, set->stub.birth, sizeof set->config.birth);
}

int pc_fileset_create(struct pc_fileset *set, const struct pc_striping *wanted, int concentrators,
                      bool is_scattered)
{
    struct pc_striping *striping = &set->striping;
    *striping = *wanted;
    if (!realpath(*wanted->folder ? wanted->folder : set->stub.folder, striping->folder))
        return pc_fail_on_path(errno, "put subfiles in", wanted->folder);
    remove_orphan(&set->stub);
    int made = 0, error = choose_stem(&set->stub, striping, is_scattered ? unique_number() : 1);
    record_whereabouts(set);
    set->config.concentrators = concentrators;
    pc_stub_companion(&set->stub, PC_CONFIG_ENDING, set->config_path);
    while (!error && !is_scattered && made < striping->count &&
           !(error = pc_subfile_make(striping, made, set->stub.permissions)))
        made++;
    if (!error && strcmp(striping->folder, set->stub.folder) != 0)
        pc_flush_folder(striping->folder);
    if (!error)
        error = pc_config_write(&set->config, set->config_path, set->stub.permissions);
    if (error)
        remove_subfiles(striping, made);
    return error;
}

int pc_fileset_adopt(struct pc_fileset *set)
{
    if (set->is_borrowed)
        return pc_fail(PC_ERR_FILE_IN_USE,
                       "\"%s\" is a copy that shares the subfiles of the original. Copy those into "
                       "its folder before writing to it.",
                       pc_path_shown(set->stub.path));
    if (strcmp(set->config.stub, set->stub.path) == 0 &&
        strcmp(set->config.striping.folder, set->striping.folder) == 0)
        return 0;
    /* Only h5fuse depends on this, so the file is still opened if it fails. */
    record_whereabouts(set);
    pc_config_write(&set->config, set->config_path, set->stub.permissions);
    return 0;
}

/* h5fuse leaves the subfiles behind, beside a stub that now holds the data. */
static void find_leftovers(struct pc_fileset *set, const char *other_folder)
{
    pc_stub_companion(&set->stub, PC_CONFIG_ENDING, set->config_path);
    if (load(set, other_folder) != 0 || strcmp(set->config.birth, set->stub.birth) != 0)
        *set = (struct pc_fileset){0};
}

int pc_fileset_delete(struct pc_fileset *set, const char *path, const char *other_folder)
{
    struct stat status;
    *set = (struct pc_fileset){0};
    if (lstat(path, &status) != 0)
        return pc_fail_on_path(errno, "delete", path);
    if (S_ISREG(status.st_mode) && status.st_nlink == 1) {
        int error = pc_fileset_find(set, path, other_folder);
        if (error)
            return error;
        if (!set->stub.is_empty)
            find_leftovers(set, other_folder);
    }
    return unlink(path) == 0 ? pc_fileset_remove(set) : pc_fail_on_path(errno, "delete", path);
}
