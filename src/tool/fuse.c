#include "tool/fuse.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/settings.h"
#include "file/fileset.h"
#include "file/locks.h"
#include "file/storage.h"
#include "parcell/constants.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MIB = 1 << 20, CHUNK = 4 * MIB, NANOSECONDS_BETWEEN_UPDATES = 100000000 };

static const char usage[] =
    "usage: parcell fuse FILE [-o OUT]\n"
    "\n"
    "Makes one plain file of the subfiled FILE. With -o it is written to OUT, and FILE stays as\n"
    "it is. Otherwise it replaces FILE, and the subfiles and the config are then removed.\n";

static struct pc_draft draft;

static void abandon_draft(int signal)
{
    unlink(draft.path);
    raise(signal);
}

static void abandon_draft_on_signals(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    struct sigaction action = {.sa_handler = abandon_draft, .sa_flags = SA_RESETHAND}, old;
    for (size_t i = 0; i < PC_COUNT_OF(signals); i++)
        if (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
}

static void show_progress(int64_t done, int64_t size, bool last)
{
    static int64_t next_update;
    if ((!last && pc_nanoseconds() < next_update) || !isatty(STDERR_FILENO))
        return;
    next_update = pc_nanoseconds() + NANOSECONDS_BETWEEN_UPDATES;
    fprintf(stderr, "\rfusing: %3.0f%% of %.1f MiB%s",
            size ? 100.0 * (double)done / (double)size : 100.0, (double)size / MIB,
            last ? "\n" : "");
}

static bool is_all_zeros(const char *bytes, int64_t length)
{
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, (size_t)length - 1) == 0;
}

static int copy_chunk(const struct pc_storage *from, const char *target, char *chunk,
                      int64_t length, int64_t offset)
{
    struct pc_outcome outcome = pc_storage_move(from, PC_READING, chunk, length, offset);
    if (outcome.number || is_all_zeros(chunk, length)) /* a hole stays one */
        return pc_storage_error(from, outcome, "read");
    int64_t written = pc_move_bytes(draft.fd, PC_WRITING, chunk, length, offset);
    return written < 0 ? pc_fail_on_path((int)-written, "write", target) : 0;
}

static int copy_to_draft(const struct pc_storage *from, const char *target)
{
    int64_t size, done = 0;
    int error = pc_storage_error(from, pc_storage_size(from, &size), "read");
    if (error || ftruncate(draft.fd, size) != 0)
        return error ? error : pc_fail_on_path(errno, "write", target);
    char *chunk = pc_alloc(CHUNK);
    while (!error && done < size) {
        int64_t length = pc_min(CHUNK, size - done);
        show_progress(done, size, false);
        error = copy_chunk(from, target, chunk, length, done);
        done += error ? 0 : length;
    }
    show_progress(done, size, true);
    free(chunk);
    return error;
}

static bool is_part_of(const struct pc_fileset *set, const char *path)
{
    for (int subfile = 0; subfile < set->striping.count; subfile++) {
        char part[PATH_MAX];
        pc_striping_path(&set->striping, subfile, part);
        if (strcmp(path, part) == 0)
            return true;
    }
    return strcmp(path, set->config_path) == 0;
}

static int check_target(const struct pc_fileset *set, const char *target)
{
    struct stat status;
    if (stat(target, &status) == 0 && !S_ISREG(status.st_mode))
        return pc_fail(PC_ERR_BAD_FILE, "\"%s\" is not a regular file.", pc_path_shown(target));
    if (is_part_of(set, target))
        return pc_fail(PC_ERR_BAD_FILE, "\"%s\" is part of the file being fused.",
                       pc_path_shown(target));
    return 0;
}

static int write_target(const struct pc_storage *from, const struct pc_stub *target, mode_t mode)
{
    abandon_draft_on_signals();
    int error = pc_draft_start(&draft, target->path, mode);
    if (error)
        return error;
    if (target->inode)
        fchmod(draft.fd, target->permissions);
    return pc_draft_finish(&draft, target->path, copy_to_draft(from, target->path));
}

static int copy(const struct pc_fileset *set, int fd, const struct pc_stub *target)
{
    struct pc_storage from;
    int error = 0;
    if (*set->config_path)
        error = pc_storage_open_subfiles(&from, set->stub.path, &set->striping, O_RDONLY, NULL, 0);
    else
        pc_storage_open_plain(&from, set->stub.path, dup(fd));
    if (!error)
        error = write_target(&from, target, set->stub.permissions);
    pc_storage_close(&from);
    return error;
}

/* In place the subfiles go, so nobody may write to them meanwhile, or need them afterwards. */
static int check_unused(int fd, const char *path, bool in_place)
{
    struct stat status;
    if (!pc_stub_exclude_writers(fd))
        return pc_fail(PC_ERR_FILE_IN_USE, "a job has \"%s\" open for writing. Fuse it afterwards.",
                       pc_path_shown(path));
    if (in_place && fstat(fd, &status) == 0 && status.st_nlink > 1)
        return pc_fail(PC_ERR_FILE_IN_USE,
                       "\"%s\" has other hard links, which would be left empty. Use -o.",
                       pc_path_shown(path));
    return 0;
}

static int fuse_to(const struct pc_fileset *set, const struct pc_stub *target, bool in_place)
{
    const char *path = set->stub.path;
    int fd = in_place ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0 && (fd = open(path, O_RDONLY | O_CLOEXEC)) < 0)
        return pc_fail_on_path(errno, "open", path);
    int error = check_unused(fd, path, in_place);
    if (!error)
        error = copy(set, fd, target);
    if (!error && in_place)
        error = pc_fileset_remove(set);
    close(fd);
    return error;
}

static int fuse(const char *path, const char *out)
{
    struct pc_fileset set;
    struct pc_stub target;
    int error = pc_fileset_find(&set, path, pc_settings[PC_SETTING_SUBFILE_DIR].text);
    if (error || (error = pc_stub_look(&target, out)) ||
        (error = check_target(&set, set.stub.path)) || (error = check_target(&set, target.path)))
        return error;
    bool in_place = strcmp(target.path, set.stub.path) == 0;
    if (in_place && !*set.config_path) {
        printf("%s is a plain file already.\n", path);
        return 0;
    }
    if ((error = fuse_to(&set, &target, in_place)))
        return error;
    /* An empty result must not pass for the stub of an older file's subfiles. */
    error = pc_stub_look(&target, out);
    return error || !target.is_empty ? error : pc_stub_disown(&target);
}

static int bad_usage(const char *complaint, const char *argument)
{
    fprintf(stderr, "parcell fuse: %s%s\n%s", complaint, argument, usage);
    return 2;
}

int pc_tool_fuse(int argc, char **argv)
{
    const char *path = NULL, *out = NULL;
    bool options = true;
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];
        if (!options || word[0] != '-') {
            if (path)
                return bad_usage("more than one FILE: ", word);
            path = word;
        } else if (strcmp(word, "-h") == 0 || strcmp(word, "--help") == 0) {
            return fputs(usage, stdout) < 0;
        } else if (strcmp(word, "--") == 0) {
            options = false;
        } else if (strcmp(word, "-o") != 0) {
            return bad_usage("unknown option ", word);
        } else if (out || !(out = argv[++i]) || !*out) {
            return bad_usage("-o takes one name", "");
        }
    }
    if (!path)
        return bad_usage("FILE is missing", "");
    signal(SIGXFSZ, SIG_IGN);
    if (pc_settings_load(true) && fuse(path, out ? out : path) == 0)
        return 0;
    fprintf(stderr, "parcell fuse: %s\n", pc_failure());
    return 1;
}
