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

static bool owns(const struct pc_storage *storage, int subfile)
{
    return subfile % storage->stride == storage->first;
}

/* Returns -1, with errno set, on failure. */
static int borrow(const struct pc_storage *storage, int subfile)
{
    char name[PATH_MAX];
    if (subfile / storage->stride < storage->open_count)
        return storage->open[subfile / storage->stride];
    pc_striping_name(&storage->striping, subfile, name);
    return openat(storage->fd, name, storage->flags | O_CLOEXEC);
}

/* Passes on `number`, unless that is 0 and closing fails. */
static int give_back(const struct pc_storage *storage, int subfile, int fd, int number)
{
    if (subfile / storage->stride >= storage->open_count && close(fd) != 0 && !number)
        return errno;
    return number;
}

void pc_storage_open_plain(struct pc_storage *storage, const char *path, int fd)
{
    *storage = (struct pc_storage){.path = path, .fd = fd};
}

int pc_storage_open_subfiles(struct pc_storage *storage, const char *path,
                             const struct pc_striping *striping, int flags, int first, int stride)
{
    *storage = (struct pc_storage){.path = path,
                                   .striping = *striping,
                                   .flags = flags,
                                   .first = first,
                                   .stride = stride,
                                   .open = pc_alloc_array(MOST_KEPT_OPEN, sizeof(int))};
    storage->fd = open(striping->folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (storage->fd < 0)
        return pc_storage_error(storage, (struct pc_outcome){errno, 0}, "open");
    for (int subfile = first; subfile >= 0 && subfile < striping->count; subfile += stride) {
        int fd = borrow(storage, subfile);
        if (fd < 0)
            return pc_storage_error(storage, (struct pc_outcome){errno, subfile}, "open");
        if (storage->open_count < MOST_KEPT_OPEN)
            storage->open[storage->open_count++] = fd;
        else
            close(fd);
    }
    return 0;
}

/* Any error that closing could report, flushing has reported. */
void pc_storage_close(struct pc_storage *storage)
{
    for (int i = 0; i < storage->open_count; i++)
        close(storage->open[i]);
    if (storage->fd >= 0)
        close(storage->fd);
    free(storage->open);
    storage->open = NULL;
    storage->open_count = 0;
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
            int64_t length =
                pc_min(end - place, striping->stripe_size - place % striping->stripe_size);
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

static int stat_subfile(const struct pc_storage *storage, int subfile, struct stat *status)
{
    char name[PATH_MAX];
    if (owns(storage, subfile) && subfile / storage->stride < storage->open_count)
        return fstat(storage->open[subfile / storage->stride], status);
    pc_striping_name(&storage->striping, subfile, name);
    return fstatat(storage->fd, name, status, 0);
}

struct pc_outcome pc_storage_size(const struct pc_storage *storage, int64_t *size)
{
    if (pc_storage_is_plain(storage)) {
        /* Unlike fstat, this knows the size of a block device. */
        *size = lseek(storage->fd, 0, SEEK_END);
        return (struct pc_outcome){*size < 0 ? errno : 0, 0};
    }
    *size = 0;
    for (int subfile = 0; subfile < storage->striping.count; subfile++) {
        struct stat status;
        if (stat_subfile(storage, subfile, &status) != 0)
            return (struct pc_outcome){errno, subfile};
        if (status.st_size == 0)
            continue;
        int64_t last = pc_striping_offset(&storage->striping, subfile, status.st_size - 1);
        if (last == INT64_MAX)
            return (struct pc_outcome){EOVERFLOW, subfile};
        *size = pc_max(*size, last + 1);
    }
    return (struct pc_outcome){0};
}

/* Calls `action`, which returns 0 or an errno, on each owned part with its share of `size`. */
static struct pc_outcome on_each_part(const struct pc_storage *storage,
                                      int (*action)(int fd, int64_t size), int64_t size)
{
    if (pc_storage_is_plain(storage))
        return (struct pc_outcome){action(storage->fd, size), 0};
    struct pc_outcome outcome = {0};
    for (int subfile = storage->first;
         !outcome.number && subfile >= 0 && subfile < storage->striping.count;
         subfile += storage->stride) {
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
