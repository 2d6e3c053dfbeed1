#include "cell/cpu/threads.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/thread.h"
#include "cell/platform.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CELLS_MOST = 1024, LOCAL_STORE = 256 << 10, STORE_ALIGNMENT = 16 };

_Static_assert(sizeof(struct pc_moc_rank) <= PC_MOC_STORE_SHARE, "a cell is small");

struct cell {
    pthread_t thread;
    void (*program)(const MOC_Cell *cell);
    const struct pc_moc_world *world;
    int place;
    char *mapping;
};

static bool admit(const void *program, int cells, size_t store_size, char *trouble)
{
    (void)program;
    if (store_size > LOCAL_STORE - PC_MOC_STORE_SHARE)
        snprintf(trouble, PC_MOC_TEXT, "store_size is %zu, and a cell has room for at most %d.",
                 store_size, LOCAL_STORE - PC_MOC_STORE_SHARE);
    else if (cells > CELLS_MOST)
        snprintf(trouble, PC_MOC_TEXT, "cells is %d, and at most %d can be resident.", cells,
                 CELLS_MOST);
    else
        return true;
    return false;
}

static bool allocate(enum pc_moc_memory kind, size_t size, void **memory, char *trouble)
{
    (void)kind;
    if (!(*memory = calloc(1, size)))
        snprintf(trouble, PC_MOC_TEXT, "cannot allocate %zu bytes.", size);
    return *memory;
}

static void release(enum pc_moc_memory kind, void *memory)
{
    (void)kind;
    free(memory);
}

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* In whole pages, without the guard pages. */
static size_t whole_store(const struct pc_moc_world *world)
{
    return (size_t)pc_round_up(PC_MOC_STORE_SHARE + (int64_t)world->store_size,
                               (int64_t)page_size());
}

static void find_stack(struct pc_moc_thread *self)
{
    pthread_attr_t attributes;
    void *start;
    size_t size;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    if (pthread_attr_getstack(&attributes, &start, &size) == 0) {
        self->stack_start = (uintptr_t)start;
        self->stack_size = size;
    }
    pthread_attr_destroy(&attributes);
}

/* Ends only by a jump to `end`. */
PC_NOINLINE static void live(const struct cell *cell, jmp_buf *end)
{
    const struct pc_moc_world *world = cell->world;
    char *store = cell->mapping + page_size();
    struct pc_moc_rank *me = (void *)store;
    pc_moc_thread = (struct pc_moc_thread){
        .rank = me, .end = end, .store_start = (uintptr_t)store, .store_size = whole_store(world)};
    find_stack(&pc_moc_thread);
    pc_moc_rank_start(me, world, cell->place,
                      world->annexes + (size_t)(cell->place - 1) * world->annex_size);
    /* Against the guard page, so that an overrun faults. */
    me->cell.store =
        store + whole_store(world) - pc_round_up((int64_t)world->store_size, STORE_ALIGNMENT);
    cell->program(&me->cell);
    pc_moc_linger(me);
}

static void *live_until_halted(void *cell)
{
    jmp_buf end;
    if (!setjmp(end))
        live(cell, &end);
    return NULL;
}

static bool start(struct cell *cell)
{
    size_t size = whole_store(cell->world);
    char *mapping =
        mmap(NULL, size + 2 * page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping != MAP_FAILED)
        cell->mapping = mapping;
    if (!cell->mapping || mprotect(mapping + page_size(), size, PROT_READ | PROT_WRITE) != 0)
        return pc_fail(false, "cannot map a local store: %m.");
    return pc_thread_start(&cell->thread, live_until_halted, cell);
}

static bool run(const void *program, const struct pc_moc_world *world, char *trouble)
{
    struct cell *cells = pc_alloc_array((size_t)world->cells, sizeof *cells);
    int started = 0;
    for (; started < world->cells; started++) {
        cells[started] = (struct cell){
            .program = (void (*)(const MOC_Cell *))program, .world = world, .place = started + 1};
        if (!start(&cells[started])) {
            snprintf(trouble, PC_MOC_TEXT, "only %d of %d cells can be resident: %.200s", started,
                     world->cells, pc_failure());
            pc_moc_stop_cells(world);
            break;
        }
    }
    for (int i = 0; i < started; i++)
        pc_thread_join(cells[i].thread);
    for (int i = 0; i < world->cells && cells[i].mapping; i++)
        munmap(cells[i].mapping, whole_store(world) + 2 * page_size());
    free(cells);
    return started == world->cells;
}

const struct pc_moc_backend pc_moc_threads = {PC_MOC_VERSION, admit, allocate, release, run};
