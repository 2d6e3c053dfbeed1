/* Stands in for the C library's reads, writes and flushes, to count, shorten, delay or fail them.
 */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static struct {
    atomic_int reads, writes, flushes, early_flushes;
    atomic_int read_error, write_error, flush_error; /* errnos */
    atomic_int most_bytes;                           /* per call, if not 0 */
    atomic_bool holds_writes, has_held_one;
} disk;

static ssize_t call_system(long call, int fd, const struct iovec *pieces, int count, off_t offset)
{
    static atomic_int turn;
    struct iovec first = pieces[0];
    if (!disk.most_bytes)
        return syscall(call, fd, pieces, count, offset, 0);
    errno = EINTR;
    if (turn++ % 5 == 0)
        return -1;
    if (first.iov_len > (size_t)disk.most_bytes)
        first.iov_len = (size_t)disk.most_bytes;
    return syscall(call, fd, &first, 1, offset, 0);
}

static int fail_with(int number)
{
    errno = number;
    return -1;
}

ssize_t preadv(int fd, const struct iovec *pieces, int count, off_t offset)
{
    disk.reads++;
    return disk.read_error ? fail_with(disk.read_error)
                           : call_system(SYS_preadv, fd, pieces, count, offset);
}

ssize_t pwritev(int fd, const struct iovec *pieces, int count, off_t offset)
{
    while (disk.holds_writes) {
        disk.has_held_one = true;
        sched_yield();
    }
    ssize_t written = disk.write_error ? fail_with(disk.write_error)
                                       : call_system(SYS_pwritev, fd, pieces, count, offset);
    disk.writes++;
    return written;
}

int sync_file_range(int fd, off_t offset, off_t bytes, unsigned flags)
{
    (void)fd, (void)offset, (void)bytes, (void)flags;
    disk.early_flushes++;
    return 0;
}

/* Nothing here outlives the machine. */
int fsync(int fd)
{
    (void)fd;
    int error = disk.flush_error;
    disk.flushes++;
    return error ? fail_with(error) : 0;
}
