/* The calls of moc.h that only a host has. */
#include "cell/host/host.h"

#include "base/error.h"
#include "base/lane.h"
#include "base/map.h"
#include "base/memory.h"
#include "cell/host/service.h"
#include "cell/protocol/checks.h"
#include "collective/collective.h"
#include "comm/dup.h"
#include "runtime/runtime.h"

#include <stdio.h>

enum stage { UNUSED, LIVE, ENDED };

static enum stage stage;
static bool started_mpi, in_call;
static struct pc_comm *hosts;
static struct pc_moc_rank host;
static struct pc_moc_layout layout;
static struct pc_map allocations; /* to their back ends */
static char trouble[PC_MOC_TEXT];

static _Noreturn void die_in(const char *call, const char *text)
{
    char line[PC_MOC_TEXT + PC_ERROR_TEXT];
    snprintf(line, sizeof line, "%s: %s", call, text);
    pc_moc_host_die(MOC_ERR_OTHER, line);
}

struct pc_moc_rank *pc_moc_host_enter(const char *call)
{
    pc_lock();
    if (stage != LIVE)
        die_in(call, stage == UNUSED ? "called before MOC_Init." : "called after MOC_Finalize.");
    if (pc_finalized())
        die_in(call, "called after MPI_Finalize. Call MOC_Finalize before that.");
    if (in_call)
        die_in(call, "another MOC call is in progress on this host, which makes one at a time.");
    in_call = true;
    host.call = call;
    return &host;
}

void pc_moc_host_leave(void)
{
    /* What it has sent to other processes is in its own inbox, and should not wait there. */
    if (host.running && host.world.hosts > 1 && pc_moc_peek(&host.near, false))
        pc_moc_advance(&host, false);
    in_call = false;
    pc_unlock();
}

/* For a call that makes no sense on a cell. */
static struct pc_moc_rank *enter_as_host(const char *call)
{
    struct pc_moc_rank *me = pc_moc_enter(call);
    if (me->place)
        pc_moc_die(me, pc_moc_fail(me, MOC_ERR_OTHER, "only a host may call this.", 0, 0, 0));
    return me;
}

static int fail_with(int error, const char *text)
{
    size_t length = 0;
    /* A % would stand for a number. */
    for (; length < sizeof trouble - 1 && text[length]; length++)
        trouble[length] = (char)(text[length] == '%' ? ' ' : text[length]);
    trouble[length] = 0;
    return pc_moc_fail(&host, error, trouble, 0, 0, 0);
}

/* The world is the hosts alone. */
static void reset_host(void)
{
    host = (struct pc_moc_rank){.world.size = hosts->local->size,
                                .rank = hosts->rank,
                                .returns_errors = host.returns_errors,
                                .call = host.call};
}

int MOC_Init(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    if (pc_moc_thread.rank)
        return MOC_SUCCESS;
    pc_runtime_expect_threads();
    pc_lock();
    if (stage != UNUSED)
        die_in("MOC_Init", "it has been called before.");
    if (pc_finalized())
        die_in("MOC_Init", "called after MPI_Finalize.");
    started_mpi = !pc_initialized();
    if ((started_mpi && pc_init()) || pc_comm_dup_private(pc_builtin_comm(PC_COMM_WORLD), &hosts))
        die_in("MOC_Init", pc_failure());
    reset_host();
    stage = LIVE;
    pc_unlock();
    return MOC_SUCCESS;
}

static int check_backend(const struct pc_moc_backend *backend)
{
    int error = pc_moc_require(&host, !host.running, MOC_ERR_OTHER,
                               "cells are running. Call MOC_Join_cells first.", 0);
    return error ? error
                 : pc_moc_require(&host, backend->version == PC_MOC_VERSION, MOC_ERR_OTHER,
                                  "the program's cells speak version % of the protocol, and this "
                                  "library does not. Compile the program again.",
                                  backend->version);
}

static int check_start(const struct pc_moc_backend *backend, const void *program, int cells,
                       size_t store_size)
{
    int error = check_backend(backend);
    if (error || (error = pc_moc_check_pointer(&host, program, "program is NULL.")) ||
        (error = pc_moc_require(&host, cells >= 0, MOC_ERR_ARG,
                                "cells is %, and must not be negative.", cells)))
        return error;
    return backend->admit(program, cells, store_size, trouble) ? MOC_SUCCESS
                                                               : fail_with(MOC_ERR_OTHER, trouble);
}

/* Tells every host each one's number of cells. It fails on all of them if it has failed on one. */
static int agree(int error, int own, int *cells)
{
    /* Die first, or another host's less helpful message might be the only one. */
    if (error && !host.returns_errors)
        pc_moc_die(&host, error);
    own = error ? -1 : own;
    struct pc_data send = pc_bytes(&own, sizeof own), receive = pc_bytes(cells, sizeof own);
    if (pc_allgather(&send, &receive, hosts, PC_BLOCKING))
        die_in(host.call, pc_failure());
    for (int other = 0; !error && other < host.world.size; other++)
        error = pc_moc_require(&host, cells[other] >= 0, MOC_ERR_OTHER,
                               "host % cannot start its cells.", other);
    return error;
}

static int start(const struct pc_moc_backend *backend, const void *program, int cells,
                 size_t store_size, void *argument)
{
    int *counts = pc_alloc_array((size_t)host.world.size, sizeof *counts);
    layout = (struct pc_moc_layout){.backend = backend,
                                    .world = {.hosts = host.world.size,
                                              .host = host.rank,
                                              .store_size = store_size,
                                              .argument = argument}};
    int error = agree(check_start(backend, program, cells, store_size), cells, counts);
    if (!error) {
        bool made = pc_moc_layout_make(&layout, counts, trouble);
        error = agree(made ? MOC_SUCCESS : fail_with(MOC_ERR_NO_MEM, trouble), cells, counts);
    }
    if (error) {
        pc_moc_layout_release(&layout);
    } else {
        pc_moc_rank_start(&host, &layout.world, 0, layout.host_annex);
        pc_moc_service_start(&host, &layout, program, hosts, counts);
    }
    free(counts);
    return error;
}

int parcell_start_cells(const struct pc_moc_backend *backend, const void *program, int cells,
                        size_t store_size, void *argument)
{
    struct pc_moc_rank *me = enter_as_host("MOC_Start_cells");
    return pc_moc_leave(me, me->running ? check_backend(backend)
                                        : start(backend, program, cells, store_size, argument));
}

int MOC_Start_cells(void (*program)(const MOC_Cell *cell), int cells, size_t store_size,
                    void *argument)
{
    return parcell_start_cells(&pc_moc_threads, (const void *)program, cells, store_size, argument);
}

static int join(void)
{
    int error = pc_moc_rank_finish(&host);
    if (error)
        return error;
    pc_moc_service_stop();
    pc_moc_layout_release(&layout);
    reset_host();
    return MOC_SUCCESS;
}

int MOC_Join_cells(void)
{
    struct pc_moc_rank *me = enter_as_host("MOC_Join_cells");
    int error = pc_moc_require(me, me->running, MOC_ERR_OTHER, "no cells have been started.", 0);
    return pc_moc_leave(me, error ? error : join());
}

int MOC_Finalize(void)
{
    if (pc_moc_thread.rank)
        return MOC_SUCCESS;
    struct pc_moc_rank *me = pc_moc_enter("MOC_Finalize");
    int error = me->running ? join() : MOC_SUCCESS;
    if (error)
        return pc_moc_leave(me, error);
    stage = ENDED;
    pc_release(hosts);
    pc_map_clear(&allocations);
    if (started_mpi && pc_finalize())
        error = fail_with(MOC_ERR_OTHER, pc_failure());
    return pc_moc_leave(me, error);
}

/* CUDA may make an allocation or a release wait for the kernel, which would be for ever. So the
 * CPU back end refuses them while cells run too. */
int parcell_alloc_cell_memory(const struct pc_moc_backend *backend, size_t size, void *baseptr)
{
    struct pc_moc_rank *me = enter_as_host("MOC_Alloc_mem");
    void *memory;
    int error = check_backend(backend);
    if (error || (error = pc_moc_check_pointer(me, baseptr, "baseptr is NULL.")))
        return pc_moc_leave(me, error);
    if (!backend->allocate(PC_MOC_USERS_MEMORY, size ? size : 1, &memory, trouble))
        return pc_moc_leave(me, fail_with(MOC_ERR_NO_MEM, trouble));
    pc_map_put(&allocations, (uintptr_t)memory, (void *)backend);
    memcpy(baseptr, &memory, sizeof memory);
    return pc_moc_leave(me, MOC_SUCCESS);
}

int MOC_Alloc_mem(size_t size, void *baseptr)
{
    return parcell_alloc_cell_memory(&pc_moc_threads, size, baseptr);
}

int MOC_Free_mem(void *base)
{
    struct pc_moc_rank *me = enter_as_host("MOC_Free_mem");
    const struct pc_moc_backend *backend = pc_map_get(&allocations, (uintptr_t)base);
    int error = pc_moc_require(me, backend, MOC_ERR_ARG,
                               "base is not from MOC_Alloc_mem, or has been freed.", 0);
    if (error || (error = check_backend(backend)))
        return pc_moc_leave(me, error);
    pc_map_remove(&allocations, (uintptr_t)base);
    backend->release(PC_MOC_USERS_MEMORY, base);
    return pc_moc_leave(me, MOC_SUCCESS);
}
