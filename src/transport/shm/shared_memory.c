#include "transport/shm/shared_memory.h"

#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/ranges.h"
#include "job/job.h"
#include "type/bulk.h"

#include <sys/mman.h>

enum { VIEW_BYTES = 32 << 20, MOST_VIEWS = 512 };

struct mapping {
    struct pc_interval range;
    uint64_t claim;
};

static struct pc_ranges mappings;
static struct pc_map views; /* by offset / VIEW_BYTES */

void pc_shared_memory_add(const struct pc_segment *segment, uint64_t claim, void *start,
                          size_t bytes)
{
    if (segment != &pc_self.job->segment)
        return;
    struct mapping *mapping = pc_alloc(sizeof *mapping);
    *mapping = (struct mapping){{(uintptr_t)start, (uintptr_t)start + bytes}, claim};
    if (!pc_ranges_add(&mappings, &mapping->range))
        pc_die("memory that MPI allocated was unmapped by something other than MPI.");
}

void pc_shared_memory_remove(void *start)
{
    struct pc_interval *range = pc_ranges_find(&mappings, (uintptr_t)start);
    if (range)
        pc_ranges_remove(&mappings, range);
    free(range);
}

uint64_t pc_shared_memory_offset(const void *start, int64_t bytes)
{
    uintptr_t address = (uintptr_t)start;
    const struct mapping *mapping = (struct mapping *)pc_ranges_find(&mappings, address);
    if (!mapping || (uintptr_t)bytes > mapping->range.end - address)
        return 0;
    return mapping->claim + (address - mapping->range.start);
}

static void drop_views(void)
{
    for (size_t at = 0; at < views.capacity; at++)
        if (views.slots[at].value)
            munmap(views.slots[at].value, VIEW_BYTES);
    pc_map_clear(&views);
}

static char *view_of(uint64_t index)
{
    char *view = pc_map_get(&views, index);
    if (pc_likely(view))
        return view;
    if (views.count == MOST_VIEWS)
        drop_views();
    view = pc_segment_map(&pc_self.job->segment, index * VIEW_BYTES, VIEW_BYTES);
    if (!view)
        return NULL;
    /* A core dump would fill the holes, and hold other ranks' data. */
    madvise(view, VIEW_BYTES, MADV_DONTDUMP);
    pc_map_put(&views, index, view);
    return view;
}

bool pc_shared_memory_copy(bool write, void *here, uint64_t offset, int64_t bytes)
{
    for (int64_t done = 0, part; done < bytes; done += part, offset += (uint64_t)part) {
        char *view = view_of(offset / VIEW_BYTES);
        if (!view)
            return false;
        char *near = pc_offset(here, done), *far = view + offset % VIEW_BYTES;
        part = pc_min(bytes - done, view + VIEW_BYTES - far);
        pc_copy_bulk(write ? far : near, write ? near : far, part);
    }
    return true;
}
