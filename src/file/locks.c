#include "file/locks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>

/* Far from any byte that a program would lock. Jobs of other releases use the same bytes. */
#define FIRST_BYTE (INT64_MAX - 3)

static struct flock region(enum pc_stub_lock lock, short type)
{
    static const int bytes[] = {[PC_LOCK_READING] = 0,
                                [PC_LOCK_CREATING] = 1,
                                [PC_LOCK_FINDING] = 1,
                                [PC_LOCK_WRITING] = 2};
    return (struct flock){.l_type = type, .l_start = FIRST_BYTE + bytes[lock], .l_len = 1};
}

/* Replaces `wanted` by a lock that is in its way, if there is one. */
static bool find_obstacle(int fd, struct flock *wanted)
{
    return fcntl(fd, F_OFD_GETLK, wanted) == 0 && wanted->l_type != F_UNLCK;
}

void pc_stub_lock(int fd, enum pc_stub_lock lock)
{
    struct flock wanted = region(lock, lock == PC_LOCK_CREATING ? F_WRLCK : F_RDLCK);
    struct flock obstacle = wanted;
    if (fcntl(fd, F_OFD_SETLK, &wanted) == 0 ||
        (find_obstacle(fd, &obstacle) && obstacle.l_start < FIRST_BYTE))
        return;
    while (fcntl(fd, F_OFD_SETLKW, &wanted) != 0 && errno == EINTR)
        continue;
}

void pc_stub_unlock(int fd, enum pc_stub_lock lock)
{
    struct flock wanted = region(lock, F_UNLCK);
    fcntl(fd, F_OFD_SETLK, &wanted);
}

static bool is_held(int fd, enum pc_stub_lock lock)
{
    struct flock wanted = region(lock, F_WRLCK);
    return find_obstacle(fd, &wanted);
}

bool pc_stub_is_in_use(int fd)
{
    return is_held(fd, PC_LOCK_WRITING) || is_held(fd, PC_LOCK_READING);
}

bool pc_stub_exclude_writers(int fd)
{
    struct flock wanted = region(PC_LOCK_WRITING, F_WRLCK);
    return fcntl(fd, F_OFD_SETLK, &wanted) == 0 || !is_held(fd, PC_LOCK_WRITING);
}
