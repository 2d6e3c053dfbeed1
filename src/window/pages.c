#include "window/pages.h"

#include "base/error.h"
#include "job/cores.h"
#include "parcell/constants.h"
#include "transport/shm/shared_memory.h"
#include "window/headroom.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    WORTH_ASKING = 1 << 20, /* less is not worth reading the kernel's files for */
    RESERVE_STEP = 1 << 21  /* a signal undoes a whole step, so frequent ones must not hit each */
};

static int64_t promised_bytes;

static int64_t spare_bytes(const struct pc_segment *segment)
{
    struct stat facts;
    int64_t untouched =
        fstat(segment->fd, &facts) == 0 ? promised_bytes - facts.st_blocks * 512 : 0;
    return pc_max(0, pc_memory_headroom() - pc_max(0, untouched));
}

static bool overcommit_is_refused(void)
{
    static char mode[4];
    if (!mode[0] && !pc_read_kernel_file("/proc/sys/vm/overcommit_memory", mode, sizeof mode))
        mode[0] = '0';
    return mode[0] == '2';
}

int pc_pages_claim(struct pc_segment *segment, int64_t bytes, uint64_t *claim)
{
    int64_t spare = bytes < WORTH_ASKING ? INT64_MAX : spare_bytes(segment);
    if (bytes > spare)
        return pc_fail(PC_ERR_NO_MEM,
                       "%lld bytes are needed, and the host or its cgroup can spare only %lld.",
                       (long long)bytes, (long long)spare);
    *claim = pc_segment_claim(segment, (size_t)bytes);
    return *claim ? 0 : PC_ERR_NO_MEM;
}

int pc_pages_reserve(struct pc_segment *segment, uint64_t offset, int64_t bytes)
{
    for (int64_t done = 0; done < bytes && overcommit_is_refused();) {
        int64_t step = pc_min(bytes - done, RESERVE_STEP);
        if (fallocate(segment->fd, 0, (off_t)offset + done, step) == 0)
            done += step;
        else if (errno != EINTR)
            return pc_fail(PC_ERR_NO_MEM, "cannot reserve %lld bytes of shared memory: %m.",
                           (long long)bytes);
    }
    return 0;
}

/* Takes more addresses than needed, and keeps those that start at a multiple. */
static char *map_aligned(int fd, uint64_t claim, size_t bytes, size_t alignment)
{
    char *area = mmap(NULL, bytes + alignment, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED)
        return pc_fail(NULL, "cannot map %zu bytes at a multiple of %zu: %m.", bytes, alignment);
    size_t skipped = -(uintptr_t)area % alignment;
    char *start = area + skipped;
    if (mmap(start, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, (off_t)claim) ==
        MAP_FAILED) {
        pc_describe_failure("cannot map %zu bytes of shared memory: %m.", bytes);
        munmap(area, bytes + alignment);
        return NULL;
    }
    if (skipped)
        munmap(area, skipped);
    munmap(start + bytes, alignment - skipped);
    return start;
}

int pc_pages_map(struct pc_segment *segment, uint64_t claim, int64_t bytes, int64_t alignment,
                 struct pc_mapping *mapping)
{
    int64_t page = sysconf(_SC_PAGESIZE);
    mapping->bytes = (size_t)pc_round_up(bytes, page);
    mapping->start = alignment <= page
                         ? pc_segment_map(segment, claim, mapping->bytes)
                         : map_aligned(segment->fd, claim, mapping->bytes, (size_t)alignment);
    if (!mapping->start)
        return PC_ERR_NO_MEM;
    pc_shared_memory_add(segment, claim, mapping->start, mapping->bytes);
    return 0;
}

void pc_pages_promise(struct pc_mapping *mapping)
{
    mapping->promised = true;
    promised_bytes += (int64_t)mapping->bytes;
}

void pc_pages_unmap(struct pc_mapping *mapping)
{
    if (mapping->promised)
        promised_bytes -= (int64_t)mapping->bytes;
    if (mapping->start) {
        pc_shared_memory_remove(mapping->start);
        munmap(mapping->start, mapping->bytes);
    }
    *mapping = (struct pc_mapping){0};
}
