#include "window/memory.h"

#include "base/error.h"
#include "base/list.h"
#include "base/memory.h"
#include "base/ranges.h"
#include "job/job.h"
#include "window/hints.h"
#include "window/pages.h"

enum {
    MOST_SHARED = 1024, /* each takes one of the 65,530 mappings that a process may have */
    MOST_KEPT = 16,
    MOST_KEPT_BYTES = 32 << 20
};

struct block {
    struct pc_interval range;
    struct pc_mapping mapping; /* if it is shared */
    uint64_t claim;
    struct pc_list node;
};

static struct pc_ranges in_use;
static int shared_count;

/* Shared blocks that were freed, oldest first. Libraries take scratch space from MPI_Alloc_mem for
 * each operation, and new shared pages cost far more than malloc does. */
static struct pc_list kept = PC_LIST_EMPTY(kept);
static int kept_count;
static size_t kept_bytes;

static void drop_shared(struct block *block, size_t bytes)
{
    pc_pages_unmap(&block->mapping);
    pc_segment_give_back(&pc_self.job->segment, block->claim, bytes);
    shared_count--;
    free(block);
}

static struct block *stop_keeping(struct pc_list *node)
{
    struct block *block = PC_CONTAINER(node, struct block, node);
    kept_count--;
    kept_bytes -= block->mapping.bytes;
    return block;
}

static void keep(struct block *block)
{
    pc_list_append(&kept, &block->node);
    kept_count++;
    kept_bytes += block->mapping.bytes;
    while (kept_count > MOST_KEPT || kept_bytes > MOST_KEPT_BYTES) {
        struct block *oldest = stop_keeping(pc_list_pop(&kept));
        drop_shared(oldest, oldest->mapping.bytes);
    }
}

static struct block *take_kept(int64_t bytes, int64_t alignment)
{
    for (struct pc_list *node = kept.previous; node != &kept; node = node->previous) {
        const struct pc_interval *range = &PC_CONTAINER(node, struct block, node)->range;
        int64_t room = (int64_t)(range->end - range->start);
        if (bytes <= room && room / 2 <= pc_max(bytes, PC_PAGE) &&
            range->start % (uintptr_t)alignment == 0) {
            pc_list_remove(node);
            return stop_keeping(node);
        }
    }
    return NULL;
}

static struct block *take_shared(int64_t bytes, int64_t alignment)
{
    struct pc_segment *segment = &pc_self.job->segment;
    uint64_t claim;
    if (shared_count == MOST_SHARED || pc_pages_claim(segment, bytes, &claim))
        return NULL;
    struct block *block = pc_alloc(sizeof *block);
    block->claim = claim;
    shared_count++;
    if (pc_pages_reserve(segment, claim, bytes) ||
        pc_pages_map(segment, claim, bytes, alignment, &block->mapping)) {
        drop_shared(block, (size_t)bytes);
        return NULL;
    }
    pc_pages_promise(&block->mapping);
    block->range.start = (uintptr_t)block->mapping.start;
    block->range.end = block->range.start + (uintptr_t)pc_round_up(bytes, PC_PAGE);
    return block;
}

static struct block *take_from_heap(int64_t bytes, int64_t alignment)
{
    void *memory;
    if (posix_memalign(&memory, (size_t)alignment, (size_t)bytes) != 0)
        return NULL;
    struct block *block = pc_alloc(sizeof *block);
    block->range = (struct pc_interval){(uintptr_t)memory, (uintptr_t)memory + (uintptr_t)bytes};
    return block;
}

int pc_alloc_mem(int64_t size, const struct pc_info *info, void **base)
{
    if (size < 0)
        return pc_fail(PC_ERR_ARG, "size is %lld, and must not be negative.", (long long)size);
    int64_t bytes = pc_max(size, 1), alignment = pc_wanted_alignment(info);
    if ((size_t)bytes > PC_SEGMENT_LARGEST_CLAIM)
        return pc_fail(PC_ERR_NO_MEM, "size is %lld, which no host has.", (long long)size);
    struct block *block = take_kept(bytes, alignment);
    if (!block)
        block = take_shared(bytes, alignment);
    if (!block)
        block = take_from_heap(bytes, alignment);
    if (!block)
        return pc_fail(PC_ERR_NO_MEM, "size is %lld, and so much memory cannot be had.",
                       (long long)size);
    if (!pc_ranges_add(&in_use, &block->range))
        pc_die("memory from MPI_Alloc_mem was released by something other than MPI_Free_mem.");
    *base = (void *)block->range.start;
    return 0;
}

int pc_free_mem(void *base)
{
    if (!base)
        return 0;
    struct block *block = (struct block *)pc_ranges_find(&in_use, (uintptr_t)base);
    if (!block || block->range.start != (uintptr_t)base)
        return pc_fail(PC_ERR_BASE, "base is %p, which MPI_Alloc_mem did not give or is freed.",
                       base);
    pc_ranges_remove(&in_use, &block->range);
    if (block->mapping.start) {
        keep(block);
    } else {
        free(base);
        free(block);
    }
    return 0;
}

bool pc_memory_is_shared(const void *base, int64_t bytes, uint64_t *claim, int64_t *offset)
{
    uintptr_t address = (uintptr_t)base;
    const struct block *block = (struct block *)pc_ranges_find(&in_use, address);
    if (!block || !block->mapping.start || (uintptr_t)bytes > block->range.end - address)
        return false;
    *claim = block->claim;
    *offset = (int64_t)(address - block->range.start);
    return true;
}
