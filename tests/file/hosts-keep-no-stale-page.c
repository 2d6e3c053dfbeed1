// ranks: 3
// env: PARCELL_PRETEND_HOSTS=3
// On a file system that caches like NFS, hosts that write parts of one page lose none of them; and
// a sync or a close reaches every host that has written a rank's bytes.
#include "files.h"

#include <linux/magic.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { PAGE = 4096, PIECE = 8, BYTES = 100 * PIECE, DESCRIPTORS = 1024 };

/* The stand-in for NFS. The real file is the server's, and takes no direct I/O of odd lengths. */
static atomic_bool is_direct[DESCRIPTORS];
static atomic_int unflushed;
static bool is_one_host;

int statfs(const char *path, struct statfs *system)
{
    int result = (int)syscall(SYS_statfs, path, system);
    if (strstr(path, "nfs"))
        system->f_type = NFS_SUPER_MAGIC;
    return result;
}

int fcntl(int fd, int command, ...)
{
    va_list rest;
    va_start(rest, command);
    long argument = va_arg(rest, long);
    va_end(rest);
    if (command == F_SETFL && fd < DESCRIPTORS) {
        is_direct[fd] = argument & O_DIRECT;
        argument &= ~O_DIRECT;
    }
    return (int)syscall(SYS_fcntl, fd, command, argument);
}

int openat(int folder, const char *name, int flags, ...)
{
    int fd = (int)syscall(SYS_openat, folder, name, flags & ~O_DIRECT, 0600);
    if (fd >= 0 && fd < DESCRIPTORS)
        is_direct[fd] = flags & O_DIRECT;
    return fd;
}

/* Through its cache, a host writes the whole page as it last saw it: here, as zeros. */
ssize_t pwritev(int fd, const struct iovec *pieces, int count, off_t offset)
{
    static const char stale[PAGE];
    if (!is_direct[fd] && !is_one_host)
        CHECK_EQ(pwrite(fd, stale, PAGE, offset - offset % PAGE), PAGE);
    unflushed++;
    return syscall(SYS_pwritev, fd, pieces, count, offset, 0);
}

int fsync(int fd)
{
    (void)fd;
    unflushed = 0;
    return 0;
}

static unsigned char out[BYTES], in[BYTES];

static void check_one_page(MPI_Comm comm, const char *hints)
{
    MPI_File file = open_file("nfs/data", NEW_FILE, hints);
    MPI_File_close(&file);
    file = open_on(comm, "nfs/data", MPI_MODE_RDWR, "");
    interleave(file, PIECE);
    MPI_File_write_at(file, 0, out, BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_File_sync(file);
    MPI_File_read_at(file, 0, in, BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
    CHECK(memcmp(in, out, BYTES) == 0);
    CHECK_EQ(size_of(file), world_size() * BYTES);
    MPI_File_close(&file);
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank() == 0)
        CHECK_EQ(MPI_File_delete("nfs/data", MPI_INFO_NULL), MPI_SUCCESS);
}

/* Rank 0 has no bytes of its own, and writes those of the others. */
static void check_flushes(void)
{
    MPI_File file = open_file("nfs/flushed", NEW_FILE, "");
    interleave(file, PIECE);
    unflushed = 0;
    MPI_File_write_at_all(file, 0, out, world_rank() ? BYTES : 0, MPI_BYTE, MPI_STATUS_IGNORE);
    CHECK_EQ(unflushed > 0, world_rank() == 0);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_File_sync(file);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQ(unflushed, 0);
    MPI_File_write_at(file, 0, out, BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(void)
{
    MPI_Comm host;
    int host_rank, host_size;
    MPI_Init(NULL, NULL);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &host_rank);
    MPI_Comm_size(host, &host_size);
    MPI_Comm_free(&host);
    is_one_host = host_size == world_size();
    fill_pattern(out, BYTES, (unsigned)world_rank());
    mkdir("nfs", 0700);
    for (int i = 0; i < 4; i++)
        check_one_page(i % 2 ? MPI_COMM_SELF : MPI_COMM_WORLD,
                       i / 2 ? "parcell_subfiles=2 parcell_stripe_size=100" : "");
    if (!is_one_host) {
        check_flushes();
        CHECK(host_rank > 0 || unflushed == 0);
    }
    MPI_Finalize();
    return 0;
}
