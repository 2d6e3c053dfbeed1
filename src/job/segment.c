#include "job/segment.h"

#include "base/error.h"
#include "job/link.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* Whole pages on any kernel, so that a claim can be mapped and given back by itself. */
enum { UNIT = 64 * 1024 };

enum { GROWTH = 1 << 30 };

static size_t header_bytes(int size)
{
    return sizeof(struct pc_segment_header) + (size_t)size * sizeof(struct pc_seat);
}

/* Makes the file at least `end` long, with room to spare. Returns its length, or 0. */
static uint64_t grow(int fd, uint64_t end)
{
    uint64_t length = (uint64_t)pc_round_up((int64_t)end, GROWTH);
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && length > limit.rlim_cur)
        length = limit.rlim_cur;
    if (length < end)
        return pc_fail(0, "shared memory must grow to %llu bytes, past `ulimit -f`.",
                       (unsigned long long)end);
    /* Unlike ftruncate, fallocate never shrinks the file, so two processes may race here. */
    while (fallocate(fd, 0, (off_t)length - 1, 1) != 0)
        if (errno != EINTR)
            return pc_fail(0, "cannot grow shared memory to %llu bytes: %m.",
                           (unsigned long long)length);
    return length;
}

/* In the place of a standard stream that is closed, it would be overwritten by what is printed. */
static int above_standard_streams(int fd)
{
    int moved = fd >= 0 && fd <= STDERR_FILENO ? fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
    if (moved < 0)
        return fd;
    close(fd);
    return moved;
}

bool pc_segment_create(struct pc_segment *segment, int size, int cores)
{
    int fd = memfd_create("parcell", MFD_CLOEXEC);
    *segment = (struct pc_segment){.fd = above_standard_streams(fd)};
    if (segment->fd < 0)
        return pc_fail(false, "cannot make shared memory: memfd_create: %m.");
    uint64_t end = (uint64_t)pc_round_up((int64_t)header_bytes(size), UNIT);
    uint64_t length = grow(segment->fd, end);
    if (length)
        segment->header = pc_segment_map(segment, 0, header_bytes(size));
    if (!segment->header) {
        pc_segment_close(segment);
        return false;
    }
    segment->header->version = PC_SEGMENT_VERSION;
    segment->header->size = segment->header->local_size = size;
    segment->header->job_id = pc_link_new_key();
    segment->header->secret = pc_link_new_key();
    segment->header->cores = cores;
    segment->header->unclaimed = end;
    segment->header->length = length;
    return true;
}

bool pc_segment_open(struct pc_segment *segment, int fd)
{
    struct pc_segment_header header;
    *segment = (struct pc_segment){.fd = above_standard_streams(fd)};
    if (pread(segment->fd, &header, sizeof header, 0) != sizeof header)
        pc_describe_failure("cannot read the job's shared memory.");
    else if (header.version != PC_SEGMENT_VERSION)
        pc_describe_failure("the job's shared memory has layout %u, and this library uses %d. "
                            "Use mpiexec and the library from one build of Parcell.",
                            header.version, PC_SEGMENT_VERSION);
    else
        segment->header = pc_segment_map(segment, 0, header_bytes(header.size));
    if (!segment->header)
        pc_segment_close(segment);
    return segment->header;
}

void pc_segment_close(struct pc_segment *segment)
{
    if (segment->header)
        munmap(segment->header, header_bytes(segment->header->size));
    close(segment->fd);
    *segment = (struct pc_segment){.fd = -1};
}

uint64_t pc_segment_claim(struct pc_segment *segment, size_t bytes)
{
    if (bytes > PC_SEGMENT_LARGEST_CLAIM)
        return pc_fail(0, "cannot have %zu bytes of shared memory.", bytes);
    uint64_t whole = (uint64_t)pc_round_up(pc_max((int64_t)bytes, 1), UNIT);
    uint64_t offset = atomic_fetch_add(&segment->header->unclaimed, whole);
    if (offset + whole <= segment->header->length)
        return offset;
    uint64_t length = grow(segment->fd, offset + whole);
    if (!length) {
        uint64_t end = offset + whole;
        atomic_compare_exchange_strong(&segment->header->unclaimed, &end, offset);
        return 0;
    }
    segment->header->length = length;
    return offset;
}

void *pc_segment_map(struct pc_segment *segment, uint64_t offset, size_t bytes)
{
    void *memory =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, segment->fd, (off_t)offset);
    if (memory == MAP_FAILED)
        return pc_fail(NULL, "cannot map %zu bytes of shared memory: %m.", bytes);
    return memory;
}

void pc_segment_give_back(struct pc_segment *segment, uint64_t offset, size_t bytes)
{
    fallocate(segment->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset,
              pc_round_up(pc_max((int64_t)bytes, 1), UNIT));
}
