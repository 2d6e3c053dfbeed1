#include "file/system.h"

#include "base/clock.h"
#include "parcell/constants.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

static bool file_size_is_limited(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

static int class_of(int number)
{
    switch (number) {
    case ENOENT:
        return PC_ERR_NO_SUCH_FILE;
    case EEXIST:
        return PC_ERR_FILE_EXISTS;
    case EACCES:
    case EPERM:
        return PC_ERR_ACCESS;
    case EROFS:
        return PC_ERR_READ_ONLY;
    case ENOSPC:
        return PC_ERR_NO_SPACE;
    case EDQUOT:
        return PC_ERR_QUOTA;
    case EFBIG:
        return file_size_is_limited() ? PC_ERR_QUOTA : PC_ERR_IO;
    case ENAMETOOLONG:
    case ENOTDIR:
    case EISDIR:
    case ELOOP:
        return PC_ERR_BAD_FILE;
    case EBUSY:
    case ETXTBSY:
        return PC_ERR_FILE_IN_USE;
    case ENOMEM:
        return PC_ERR_NO_MEM;
    default:
        return PC_ERR_IO;
    }
}

int pc_fail_on_path(int number, const char *verb, const char *path)
{
    const char *shown = pc_path_shown(path);
    errno = number;
    pc_describe_failure("cannot %s \"%s%s\": %m.", verb, shown == path ? "" : "...", shown);
    return class_of(number);
}

const char *pc_path_shown(const char *path)
{
    enum { LONGEST = PC_ERROR_TEXT - 160 };
    size_t length = strlen(path);
    return length > LONGEST ? path + length - LONGEST : path;
}

void pc_path_print(char path[PATH_MAX], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    /* No name may be longer than NAME_MAX. */
    if (vsnprintf(path, PATH_MAX, format, arguments) >= PATH_MAX)
        memset(path + PATH_MAX - NAME_MAX - 2, '.', NAME_MAX + 1);
    va_end(arguments);
}

void pc_path_folder(const char *path, char folder[PATH_MAX])
{
    const char *slash = strrchr(path, '/');
    if (slash)
        pc_path_print(folder, "%.*s", (int)pc_max(slash - path, 1), path);
    else
        pc_path_print(folder, ".");
}

const char *pc_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static struct pc_identity identify(int fd, const char *path, int flags)
{
    struct statx status;
    if (statx(fd, path, flags, STATX_INO | STATX_BTIME, &status) != 0)
        return (struct pc_identity){0};
    uint64_t birth = (uint64_t)status.stx_btime.tv_sec * 1000000000 + status.stx_btime.tv_nsec;
    return (struct pc_identity){status.stx_ino, status.stx_mask & STATX_BTIME ? birth : 0};
}

struct pc_identity pc_identity_at(const char *path)
{
    pc_refresh_folder(path);
    return identify(AT_FDCWD, path, 0);
}

struct pc_identity pc_identity_of(int fd)
{
    return identify(fd, "", AT_EMPTY_PATH);
}

/* NFS trusts a name, and its absence, until it learns that the folder has changed. */
void pc_refresh_folder(const char *path)
{
    char folder[PATH_MAX];
    struct statx status;
    pc_path_folder(path, folder);
    statx(AT_FDCWD, folder, AT_STATX_FORCE_SYNC, STATX_BASIC_STATS, &status);
}

/* NFS writes back all of a cached page, and so undoes another host's write to the rest of it. It
 * also serves stale data and sizes. Its direct I/O does neither, and needs no alignment. */
int pc_flag_for_sharing(const char *path)
{
    struct statfs system;
    return statfs(path, &system) == 0 && system.f_type == NFS_SUPER_MAGIC ? O_DIRECT : 0;
}

bool pc_admits_one_writer(int fd)
{
    struct statfs system;
    if (fstatfs(fd, &system) != 0)
        return false;
    uint32_t type = (uint32_t)system.f_type;
    return type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC || type == BTRFS_SUPER_MAGIC ||
           type == TMPFS_MAGIC || type == OVERLAYFS_SUPER_MAGIC;
}

int64_t pc_move_pieces(int fd, enum pc_direction direction, struct iovec *pieces, int count,
                       int64_t offset)
{
    int64_t total = 0;
    while (count > 0) {
        ssize_t moved = direction == PC_READING ? preadv(fd, pieces, count, offset + total)
                                                : pwritev(fd, pieces, count, offset + total);
        if (moved < 0 && errno == EINTR)
            continue;
        if (moved <= 0)
            return moved < 0 ? -errno : direction == PC_READING ? total : -EIO;
        total += moved;
        for (; count > 0 && (size_t)moved >= pieces->iov_len; pieces++, count--)
            moved -= (ssize_t)pieces->iov_len;
        if (count > 0)
            *pieces = (struct iovec){pc_offset(pieces->iov_base, moved), pieces->iov_len - moved};
    }
    return total;
}

int64_t pc_move_bytes(int fd, enum pc_direction direction, void *memory, int64_t bytes,
                      int64_t offset)
{
    return pc_move_pieces(fd, direction, &(struct iovec){memory, (size_t)bytes}, bytes > 0, offset);
}

int pc_flush(int fd)
{
    while (fsync(fd) != 0)
        if (errno != EINTR)
            return errno == EINVAL ? 0 : errno;
    return 0;
}

void pc_flush_folder(const char *folder)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return;
    pc_flush(fd);
    close(fd);
}

int pc_draft_start(struct pc_draft *draft, const char *target, mode_t permissions)
{
    char folder[PATH_MAX];
    pc_path_folder(target, folder);
    do {
        pc_path_print(draft->path, "%s/.parcell-%d-%llx", folder, (int)getpid(),
                      (unsigned long long)pc_nanoseconds());
        draft->fd = open(draft->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
    } while (draft->fd < 0 && errno == EEXIST);
    return draft->fd < 0 ? pc_fail_on_path(errno, "write", target) : 0;
}

int pc_draft_finish(struct pc_draft *draft, const char *target, int error)
{
    int number = error ? 0 : pc_flush(draft->fd);
    if (close(draft->fd) != 0 && !number)
        number = errno;
    if (!error && !number && rename(draft->path, target) != 0)
        number = errno;
    if (error || number) {
        unlink(draft->path);
        return error ? error : pc_fail_on_path(number, "write", target);
    }
    char folder[PATH_MAX];
    pc_path_folder(target, folder);
    pc_flush_folder(folder);
    return 0;
}
