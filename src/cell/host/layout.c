#include "cell/host/layout.h"

#include "base/memory.h"
#include "cell/protocol/rank.h"

/* A rank sets aside about this much for early messages, and divides it among its peers. */
enum { EARLY_BYTES = 1 << 20, CREDIT_LEAST = 1 << 10, CREDIT_MOST = 64 << 10 };
enum { EAGER_MOST = 8 << 10, ALIGNMENT = 128 };

static void count_ranks(struct pc_moc_world *world, const int *cells)
{
    world->size = world->hosts;
    for (int host = 0; host < world->hosts; host++) {
        if (host == world->host)
            world->first_cell = world->size;
        world->size += cells[host];
    }
    world->cells = cells[world->host];
    world->credit = (int)pc_min(pc_max(EARLY_BYTES / world->size, CREDIT_LEAST), CREDIT_MOST);
    /* Credit comes back by halves, so one message must cost no more than half. */
    world->eager_limit = (int)pc_min(world->credit / 4, EAGER_MOST);
    world->annex_size = pc_moc_annex_size(world);
}

static void *cut(uintptr_t *rest, size_t size)
{
    uintptr_t start = (uintptr_t)pc_round_up((int64_t)*rest, ALIGNMENT);
    *rest = start + size;
    return (void *)start;
}

/* These two return the size. */
static size_t divide_cells_memory(struct pc_moc_world *world, const void *memory)
{
    uintptr_t rest = (uintptr_t)memory;
    world->up_reserved = cut(&rest, sizeof *world->up_reserved);
    world->between = cut(&rest, (size_t)world->cells * sizeof *world->between);
    world->annexes = cut(&rest, (size_t)world->cells * world->annex_size);
    return rest - (uintptr_t)memory + ALIGNMENT;
}

static size_t divide_hosts_memory(struct pc_moc_world *world, const void *memory)
{
    uintptr_t rest = (uintptr_t)memory;
    world->stop = cut(&rest, sizeof *world->stop);
    world->posts = cut(&rest, (size_t)world->cells * sizeof *world->posts);
    world->up = cut(&rest, sizeof *world->up);
    world->down = cut(&rest, ((size_t)world->cells + 1) * sizeof *world->down);
    return rest - (uintptr_t)memory + ALIGNMENT;
}

bool pc_moc_layout_make(struct pc_moc_layout *layout, const int *cells, char *trouble)
{
    struct pc_moc_world *world = &layout->world;
    count_ranks(world, cells);
    if (!layout->backend->allocate(PC_MOC_CELLS_MEMORY, divide_cells_memory(world, NULL),
                                   &layout->cells_memory, trouble) ||
        !layout->backend->allocate(PC_MOC_HOSTS_MEMORY, divide_hosts_memory(world, NULL),
                                   &layout->hosts_memory, trouble))
        return false;
    divide_cells_memory(world, layout->cells_memory);
    divide_hosts_memory(world, layout->hosts_memory);
    layout->host_annex = pc_alloc(world->annex_size);
    return true;
}

void pc_moc_layout_release(struct pc_moc_layout *layout)
{
    if (layout->cells_memory)
        layout->backend->release(PC_MOC_CELLS_MEMORY, layout->cells_memory);
    if (layout->hosts_memory)
        layout->backend->release(PC_MOC_HOSTS_MEMORY, layout->hosts_memory);
    free(layout->host_annex);
}
