#include "file/storage.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* So that one process can serve any file within the usual limit on descriptors. */
enum { MOST_KEPT_OPEN = 64 };

enum { PIECES_PER_CALL = 256 };

/* In place of a subfile's descriptor. */
enum { FOREIGN = -2, NOT_KEPT = -1 };

static bool owns(const struct pc_storage *storage, int subfile)
{
    return storage->subfiles[subfile] != FOREIGN;
}

/* Returns -1, with errno set, on failure. */
static int borrow(const struct pc_storage *storage, int subfile)
{
    char name[PATH_MAX];
    if (storage->subfiles[subfile] >= 0)
        return storage->subfiles[subfile];
    pc_striping_name(&storage->striping, subfile, name);
    return openat(storage->fd, name, storage->flags | O_CLOEXEC);
}

/* Passes on `number`, unless that is 0 and closing fails. */
static int give_back(const struct pc_storage *storage, int subfile, int fd, int number)
{
    if (storage->subfiles[subfile] < 0 && close(fd) != 0 && !number)
        return errno;
    return number;
}

void pc_storage_open_plain(struct pc_storage *storage, const char *path, int fd)
{
    *storage =
        (struct pc_storage){.path = path, .fd = fd, .admits_one_writer = pc_admits_one_writer(fd)};
}

int pc_storage_open_subfiles(struct pc_storage *storage, const char *path,
                             const struct pc_striping *striping, int flags, const int *owners,
                             int self)
{
    *storage =
        (struct pc_storage){.path = path,
                            .striping = *striping,
                            .flags = flags,
                            .subfiles = pc_alloc_array((size_t)striping->count, sizeof(int))};
    for (int subfile = 0; subfile < striping->count; subfile++)
        storage->subfiles[subfile] = !owners || owners[subfile] == self ? NOT_KEPT : FOREIGN;

    /* A host that has no subfile needs no folder. */
    storage->fd = open(striping->folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    for (int subfile = 0; subfile < striping->count; subfile++) {
        if (!owns(storage, subfile))
            continue;
        int fd = storage->fd < 0 ? -1 : borrow(storage, subfile);
        if (fd < 0)
            return pc_storage_error(storage, (struct pc_outcome){errno, subfile}, "open");
        if (storage->owned++ < MOST_KEPT_OPEN)
            storage->subfiles[subfile] = fd;
        else
            close(fd);
    }
    return 0;
}

/* Any error that closing could report, flushing has reported. */
void pc_storage_close(struct pc_storage *storage)
{
    for (int subfile = 0; storage->subfiles && subfile < storage->striping.count; subfile++)
        if (storage->subfiles[subfile] >= 0)
            close(storage->subfiles[subfile]);
    if (storage->fd >= 0)
        close(storage->fd);
    free(storage->subfiles);
    storage->subfiles = NULL;
    storage->fd = -1;
}

/* Returns 0 or an errno. */
static int move_pieces(int fd, enum pc_direction direction, const struct iovec *pieces, int count,
                       int64_t place)
{
    struct iovec used[PIECES_PER_CALL];
    memcpy(used, pieces, (size_t)count * sizeof *pieces);
    int64_t moved = pc_move_pieces(fd, direction, used, count, place);
    if (moved < 0)
        return (int)-moved;
    for (int i = 0; i < count; i++) {
        int64_t filled = pc_min(moved, (int64_t)pieces[i].iov_len);
        memset(pc_offset(pieces[i].iov_base, filled), 0, pieces[i].iov_len - (size_t)filled);
        moved -= filled;
    }
    return 0;
}

/* A subfile's stripes lie apart in memory and together on disk, so one call moves many. */
static int move_stripes(const struct pc_striping *striping, int subfile, int fd,
                        enum pc_direction direction, void *memory, int64_t bytes, int64_t offset)
{
    int64_t place = pc_striping_place(striping, subfile, offset);
    int64_t end = pc_striping_place(striping, subfile, offset + bytes);
    int number = 0;
    while (!number && place < end) {
        struct iovec pieces[PIECES_PER_CALL];
        int count = 0;
        int64_t start = place;
        for (; count < PIECES_PER_CALL && place < end; count++) {
            int64_t length = pc_striping_piece(striping, place, end);
            void *piece = pc_offset(memory, pc_striping_offset(striping, subfile, place) - offset);
            pieces[count] = (struct iovec){piece, (size_t)length};
            place += length;
        }
        number = move_pieces(fd, direction, pieces, count, start);
    }
    return number;
}

struct pc_outcome pc_storage_move(const struct pc_storage *storage, enum pc_direction direction,
                                  void *memory, int64_t bytes, int64_t offset)
{
    const struct pc_striping *striping = &storage->striping;
    struct pc_outcome outcome = {0};
    if (pc_storage_is_plain(storage)) {
        struct iovec whole = {memory, (size_t)bytes};
        outcome.number = move_pieces(storage->fd, direction, &whole, 1, offset);
        return outcome;
    }
    int touched = pc_striping_touched(striping, offset, bytes);
    for (int i = 0; !outcome.number && i < touched; i++) {
        int subfile = pc_striping_subfile(striping, offset, i);
        if (!owns(storage, subfile))
            continue;
        int fd = borrow(storage, subfile);
        if (fd < 0)
            return (struct pc_outcome){errno, subfile};
        int number = move_stripes(striping, subfile, fd, direction, memory, bytes, offset);
        outcome = (struct pc_outcome){give_back(storage, subfile, fd, number), subfile};
    }
    return outcome;
}

static int stat_subfile(const struct pc_storage *storage, int subfile, struct statx *status)
{
    char name[PATH_MAX];
    int flags = storage->flags & O_DIRECT ? AT_STATX_FORCE_SYNC : 0;
    if (storage->subfiles[subfile] >= 0)
        return statx(storage->subfiles[subfile], "", flags | AT_EMPTY_PATH, STATX_SIZE, status);
    pc_striping_name(&storage->striping, subfile, name);
    return statx(storage->fd, name, flags, STATX_SIZE, status);
}

static struct pc_outcome measure(const struct pc_storage *storage, bool all, int64_t *size)
{
    if (pc_storage_is_plain(storage)) {
        /* Unlike fstat, this knows the size of a block device. */
        *size = lseek(storage->fd, 0, SEEK_END);
        return (struct pc_outcome){*size < 0 ? errno : 0, 0};
    }
    *size = 0;
    for (int subfile = 0; subfile < storage->striping.count; subfile++) {
        struct statx status = {0};
        if ((all || owns(storage, subfile)) && stat_subfile(storage, subfile, &status) != 0)
            return (struct pc_outcome){errno, subfile};
        if (status.stx_size == 0)
            continue;
        int64_t last =
            pc_striping_offset(&storage->striping, subfile, (int64_t)status.stx_size - 1);
        if (last == INT64_MAX)
            return (struct pc_outcome){EOVERFLOW, subfile};
        *size = pc_max(*size, last + 1);
    }
    return (struct pc_outcome){0};
}

struct pc_outcome pc_storage_size(const struct pc_storage *storage, int64_t *size)
{
    return measure(storage, true, size);
}

struct pc_outcome pc_storage_own_size(const struct pc_storage *storage, int64_t *size)
{
    return measure(storage, false, size);
}

/* Calls `action`, which returns 0 or an errno, on each owned part with its share of `size`. */
static struct pc_outcome on_each_part(const struct pc_storage *storage,
                                      int (*action)(int fd, int64_t size), int64_t size)
{
    if (pc_storage_is_plain(storage))
        return (struct pc_outcome){action(storage->fd, size), 0};
    struct pc_outcome outcome = {0};
    for (int subfile = 0; !outcome.number && subfile < storage->striping.count; subfile++) {
        if (!owns(storage, subfile))
            continue;
        int fd = borrow(storage, subfile);
        if (fd < 0)
            return (struct pc_outcome){errno, subfile};
        int number = action(fd, pc_striping_place(&storage->striping, subfile, size));
        outcome = (struct pc_outcome){give_back(storage, subfile, fd, number), subfile};
    }
    return outcome;
}

static int resize(int fd, int64_t size)
{
    while (ftruncate(fd, size) != 0)
        if (errno != EINTR)
            return errno;
    return 0;
}

static int reserve(int fd, int64_t size)
{
    int number = size > 0 ? EINTR : 0;
    while (number == EINTR)
        number = posix_fallocate(fd, 0, size);
    return number;
}

static int flush(int fd, int64_t size)
{
    (void)size;
    return pc_flush(fd);
}

struct pc_outcome pc_storage_resize(const struct pc_storage *storage, int64_t size)
{
    return on_each_part(storage, resize, size);
}

struct pc_outcome pc_storage_reserve(const struct pc_storage *storage, int64_t size)
{
    return on_each_part(storage, reserve, size);
}

struct pc_outcome pc_storage_flush(const struct pc_storage *storage)
{
    return on_each_part(storage, flush, 0);
}

int pc_storage_error(const struct pc_storage *storage, struct pc_outcome outcome, const char *verb)
{
    char path[PATH_MAX];
    if (!outcome.number)
        return 0;
    if (pc_storage_is_plain(storage))
        return pc_fail_on_path(outcome.number, verb, storage->path);
    pc_striping_path(&storage->striping, outcome.subfile, path);
    return pc_fail_on_path(outcome.number, verb, path);
}
