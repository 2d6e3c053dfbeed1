/* Makes a window in each of the ways that the library treats differently. */
#pragma once

#include "check.h"

#include <sys/resource.h>

enum flavor {
    OVER_MALLOC,    /* packets */
    OVER_ALLOC_MEM, /* mapped */
    OVER_BOTH,      /* odd ranks by packets; even ranks mapped, but rank 1 fails to map them */
    ALLOCATED,
    SHARED,
    DYNAMIC,
    FLAVORS
};

struct window {
    MPI_Win win;
    enum flavor flavor;
    char *memory;     /* zeroed */
    MPI_Aint *starts; /* the displacement of each rank's first byte; the unit is 1 */
};

/* The world's ranks that are on this host. The first call is collective. */
static inline bool is_on_this_host(int rank)
{
    static int hosts[64];
    static bool known;
    if (!known) {
        MPI_Comm host;
        int first = world_rank();
        CHECK(world_size() <= COUNT_OF(hosts));
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
        MPI_Bcast(&first, 1, MPI_INT, 0, host);
        MPI_Allgather(&first, 1, MPI_INT, hosts, 1, MPI_INT, MPI_COMM_WORLD);
        MPI_Comm_free(&host);
        known = true;
    }
    return hosts[rank] == hosts[world_rank()];
}

static inline bool spans_hosts(void)
{
    for (int rank = 0; rank < world_size(); rank++)
        if (!is_on_this_host(rank))
            return true;
    return false;
}

static inline bool all_go_by_network(void)
{
    const char *transport = getenv("PARCELL_TRANSPORT");
    return transport && strcmp(transport, "net") == 0;
}

/* A round trip through the network takes as long as hundreds of loads and stores. */
static inline int repeats(int on_one_host)
{
    return spans_hosts() || all_go_by_network() ? on_one_host / 10 : on_one_host;
}

/* Whether the library maps its memory without being asked to. */
static inline bool is_near(int rank)
{
    return is_on_this_host(rank) && (rank == world_rank() || !all_go_by_network());
}

static inline bool uses_alloc_mem(enum flavor flavor)
{
    return flavor == OVER_ALLOC_MEM || (flavor == OVER_BOTH && world_rank() % 2 == 0);
}

/* How much of a block from MPI_Alloc_mem comes before the window. Others map that too. */
static inline MPI_Aint lead_in(enum flavor flavor)
{
    return flavor == OVER_BOTH ? 8 << 20 : 64;
}

static inline void create_short_of_addresses(struct window *w, MPI_Aint bytes)
{
    char pages[64];
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fgets(pages, sizeof pages, file));
    fclose(file);
    struct rlimit usual, tight;
    getrlimit(RLIMIT_AS, &usual);
    tight = usual;
    tight.rlim_cur = strtol(pages, NULL, 10) * sysconf(_SC_PAGESIZE) + lead_in(w->flavor) * 3 / 4;
    setrlimit(RLIMIT_AS, &tight);
    MPI_Win_create(w->memory, bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &w->win);
    setrlimit(RLIMIT_AS, &usual);
}

static inline struct window open_window(enum flavor flavor, MPI_Aint bytes)
{
    if (spans_hosts() && flavor == SHARED)
        flavor = ALLOCATED;
    struct window w = {.flavor = flavor, .starts = allocate(world_size() * sizeof(MPI_Aint))};
    if (flavor == ALLOCATED) {
        MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &w.memory, &w.win);
    } else if (flavor == SHARED) {
        MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &w.memory, &w.win);
    } else if (flavor == DYNAMIC) {
        MPI_Aint start;
        w.memory = allocate(bytes);
        MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &w.win);
        MPI_Win_attach(w.win, w.memory, bytes);
        MPI_Get_address(w.memory, &start);
        MPI_Allgather(&start, 1, MPI_AINT, w.starts, 1, MPI_AINT, MPI_COMM_WORLD);
    } else {
        if (uses_alloc_mem(flavor)) {
            MPI_Alloc_mem(bytes + lead_in(flavor), MPI_INFO_NULL, &w.memory);
            w.memory += lead_in(flavor);
        } else {
            w.memory = allocate(bytes);
        }
        if (flavor == OVER_BOTH && world_rank() == 1)
            create_short_of_addresses(&w, bytes);
        else
            MPI_Win_create(w.memory, bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &w.win);
    }
    memset(w.memory, 0, bytes);
    MPI_Barrier(MPI_COMM_WORLD);
    return w;
}

static inline void close_window(struct window *w)
{
    CHECK_EQ(MPI_Win_free(&w->win), MPI_SUCCESS);
    CHECK(w->win == MPI_WIN_NULL);
    if (uses_alloc_mem(w->flavor))
        CHECK_EQ(MPI_Free_mem(w->memory - lead_in(w->flavor)), MPI_SUCCESS);
    else if (w->flavor != ALLOCATED && w->flavor != SHARED)
        free(w->memory);
    free(w->starts);
}

static inline long fetch_and_op(const struct window *w, long value, int rank, MPI_Aint at,
                                MPI_Op op)
{
    long before = -1;
    MPI_Fetch_and_op(&value, &before, MPI_LONG, rank, w->starts[rank] + at, op, w->win);
    MPI_Win_flush(rank, w->win);
    return before;
}
