#include "file/stub.h"

#include "base/memory.h"
#include "parcell/constants.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Fills in all but the paths. Returns 0 or an errno. */
static int identify(struct pc_stub *stub)
{
    struct statx status;
    if (statx(AT_FDCWD, stub->path, 0, STATX_BASIC_STATS | STATX_BTIME, &status) != 0)
        return errno;
    stub->inode = status.stx_ino;
    stub->permissions = status.stx_mode & DEFFILEMODE;
    stub->is_empty = S_ISREG(status.stx_mode) && status.stx_size == 0;
    if ((status.stx_mask & STATX_BTIME) && status.stx_btime.tv_sec)
        snprintf(stub->birth, sizeof stub->birth, "%lld.%09u", (long long)status.stx_btime.tv_sec,
                 status.stx_btime.tv_nsec);
    return 0;
}

static void path_in(const char *folder, const char *name, char path[PATH_MAX])
{
    pc_path_print(path, "%s/%s", strcmp(folder, "/") == 0 ? "" : folder, name);
}

int pc_stub_look(struct pc_stub *stub, const char *path)
{
    *stub = (struct pc_stub){0};
    if (realpath(path, stub->path)) {
        pc_path_folder(stub->path, stub->folder);
        int number = identify(stub);
        return number && number != ENOENT ? pc_fail_on_path(number, "open", path) : 0;
    }
    char folder[PATH_MAX];
    pc_path_folder(path, folder);
    if (errno != ENOENT || !realpath(folder, stub->folder))
        return pc_fail_on_path(errno, "open", path);
    path_in(stub->folder, pc_path_name(path), stub->path);
    return 0;
}

void pc_stub_companion(const struct pc_stub *stub, const char *ending, char path[PATH_MAX])
{
    pc_path_print(path, "%s" PC_SUBFILE_MARK "%llu%s", stub->path, (unsigned long long)stub->inode,
                  ending);
}

/* A name of the form STUB.subfile_INODE and an ending. */
struct companion {
    char *name;
    const char *ending;
    size_t name_length; /* of the STUB part */
    uint64_t inode;
    bool bears_name; /* of the stub in question */
};

struct companions {
    struct companion *items;
    size_t count;
};

static bool parse_companion(char *name, const char *stub_name, struct companion *companion)
{
    char *mark = NULL, *ending;
    for (char *next = name; (next = strstr(next, PC_SUBFILE_MARK)); next++)
        mark = next;
    if (!mark)
        return false;
    const char *digits = mark + strlen(PC_SUBFILE_MARK);
    size_t length = (size_t)(mark - name);
    companion->inode = strtoull(digits, &ending, 10);
    companion->name = name;
    companion->ending = ending;
    companion->name_length = length;
    companion->bears_name = length == strlen(stub_name) && memcmp(name, stub_name, length) == 0;
    return ending > digits;
}

/* A folder that may not be listed seems to have none. */
static struct companions list_companions(const struct pc_stub *stub)
{
    struct companions all = {0};
    DIR *folder = opendir(stub->folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        struct companion companion;
        char *name = pc_clone_string(entry->d_name);
        if (!parse_companion(name, pc_path_name(stub->path), &companion)) {
            free(name);
            continue;
        }
        if ((all.count & (all.count - 1)) == 0)
            all.items = pc_resize(all.items, 2 * all.count + 1, sizeof companion);
        all.items[all.count++] = companion;
    }
    if (folder)
        closedir(folder);
    return all;
}

static void free_companions(struct companions *all)
{
    for (size_t i = 0; i < all->count; i++)
        free(all->items[i].name);
    free(all->items);
}

static bool is_config(const struct companion *companion)
{
    return strcmp(companion->ending, PC_CONFIG_ENDING) == 0;
}

static bool records_birth(const char *config_path, const struct pc_stub *stub)
{
    struct pc_config config;
    return *stub->birth && pc_config_read(&config, config_path) == 0 &&
           strcmp(config.birth, stub->birth) == 0;
}

/* Looks in the folder for the file that a config was made for, whatever it is called now. */
static bool find_owner(const char *folder, const struct companion *config, struct pc_stub *owner)
{
    char path[PATH_MAX];
    bool found = false;
    DIR *entries = opendir(folder);
    path_in(folder, config->name, path);
    for (const struct dirent *entry; entries && !found && (entry = readdir(entries));) {
        if (entry->d_ino != config->inode)
            continue;
        *owner = (struct pc_stub){0};
        path_in(folder, entry->d_name, owner->path);
        found = identify(owner) == 0 && records_birth(path, owner);
    }
    if (entries)
        closedir(entries);
    return found;
}

static const struct companion *config_by_inode(const struct pc_stub *stub,
                                               const struct companions *all)
{
    const struct companion *found = NULL;
    for (size_t i = 0; i < all->count; i++) {
        const struct companion *each = &all->items[i];
        char path[PATH_MAX];
        if (!is_config(each) || each->inode != stub->inode)
            continue;
        path_in(stub->folder, each->name, path);
        if (records_birth(path, stub))
            return each;
        found = each->bears_name ? each : found;
    }
    return found;
}

static int config_by_name(const struct pc_stub *stub, const struct companions *all,
                          const struct companion **found)
{
    for (size_t i = 0; i < all->count; i++) {
        const struct companion *each = &all->items[i];
        struct pc_stub owner;
        if (!is_config(each) || !each->bears_name || find_owner(stub->folder, each, &owner))
            continue;
        if (*found)
            return pc_fail(PC_ERR_IO,
                           "\"%s\" has two configs, \"%s\" and \"%s\". Move the wrong one away.",
                           pc_path_shown(stub->path), (*found)->name, each->name);
        *found = each;
    }
    return 0;
}

static bool is_stubless(const struct pc_stub *stub, const struct companion *config)
{
    char path[PATH_MAX];
    struct pc_stub owner;
    pc_path_print(path, "%s/%.*s", stub->folder, (int)config->name_length, config->name);
    return access(path, F_OK) != 0 && !find_owner(stub->folder, config, &owner);
}

/* In a copy only names are left to go by. If a newer stub had been renamed to this name before,
 * they lead to the old contents, and the newer config is left without a stub. */
static int check_for_successor(const struct pc_stub *stub, const struct companions *all,
                               const char *config_path)
{
    struct pc_config own, other;
    if (pc_config_read(&own, config_path) != 0 || !*own.birth)
        return 0;
    for (size_t i = 0; i < all->count; i++) {
        const struct companion *each = &all->items[i];
        char path[PATH_MAX];
        path_in(stub->folder, each->name, path);
        if (is_config(each) && is_stubless(stub, each) && pc_config_read(&other, path) == 0 &&
            strcmp(other.birth, own.birth) > 0)
            return pc_fail(PC_ERR_IO,
                           "\"%s\" may have been renamed from the missing stub of \"%s\". If so, "
                           "rename it back; if not, move that config away.",
                           pc_path_shown(stub->path), each->name);
    }
    return 0;
}

static bool has_config(const struct companions *all, uint64_t inode)
{
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].inode == inode &&
            (is_config(&all->items[i]) || strcmp(all->items[i].ending, PC_ORPHAN_ENDING) == 0))
            return true;
    return false;
}

/* Without this, a file that lost its config would read as empty. */
static int check_for_strays(const struct pc_stub *stub, const struct companions *all)
{
    uint64_t cleared = 0;
    for (size_t i = 0; i < all->count; i++) {
        const struct companion *each = &all->items[i];
        char path[PATH_MAX];
        struct stat status;
        if (!each->bears_name || !strstr(each->ending, "_of_") || each->inode == cleared)
            continue;
        path_in(stub->folder, each->name, path);
        if (has_config(all, each->inode))
            cleared = each->inode;
        else if (stat(path, &status) == 0 && status.st_size > 0)
            return pc_fail(PC_ERR_NO_SUCH_FILE,
                           "\"%s" PC_SUBFILE_MARK "%llu" PC_CONFIG_ENDING "\" is missing, and its "
                           "subfiles hold data. Restore it, or remove them.",
                           pc_path_shown(stub->path), (unsigned long long)each->inode);
    }
    return 0;
}

int pc_stub_find_config(const struct pc_stub *stub, char path[PATH_MAX])
{
    pc_stub_companion(stub, PC_CONFIG_ENDING, path);
    if (records_birth(path, stub))
        return 0;
    struct companions all = list_companions(stub);
    const struct companion *found = config_by_inode(stub, &all);
    int error = found ? 0 : config_by_name(stub, &all, &found);
    if (found) {
        path_in(stub->folder, found->name, path);
        if (!error && !records_birth(path, stub))
            error = check_for_successor(stub, &all, path);
    } else if (access(path, F_OK) != 0) {
        *path = '\0';
        error = check_for_strays(stub, &all);
    }
    free_companions(&all);
    return error;
}

bool pc_stub_has_gained_config(const struct pc_stub *stub, bool was_disowned)
{
    char path[PATH_MAX];
    pc_stub_companion(stub, PC_CONFIG_ENDING, path);
    return was_disowned ? access(path, F_OK) == 0 : records_birth(path, stub);
}

static int disown(const struct pc_stub *stub, const struct companion *config)
{
    char path[PATH_MAX], new_path[PATH_MAX];
    struct pc_stub owner = *stub;
    path_in(stub->folder, config->name, path);
    if (!stub->inode && identify(&owner) == 0 && owner.inode == config->inode)
        return 0; /* another process has made the file meanwhile */
    if (find_owner(stub->folder, config, &owner) && owner.inode != stub->inode)
        pc_stub_companion(&owner, PC_CONFIG_ENDING, new_path);
    else
        pc_path_print(new_path, "%.*s" PC_ORPHAN_ENDING,
                      (int)(strlen(path) - strlen(PC_CONFIG_ENDING)), path);
    if (rename(path, new_path) != 0 && errno != ENOENT)
        return pc_fail_on_path(errno, "set aside the old config", path);
    return 0;
}

int pc_stub_disown(const struct pc_stub *stub)
{
    struct companions all = list_companions(stub);
    int error = 0;
    for (size_t i = 0; !error && i < all.count; i++)
        if (all.items[i].bears_name && is_config(&all.items[i]))
            error = disown(stub, &all.items[i]);
    free_companions(&all);
    return error;
}
