// ranks: 5
// env: PARCELL_PRETEND_HOSTS=3
// env: PARCELL_TRANSPORT=net
#include "windows.h"

static void only_near_ranks_have_addresses(enum flavor flavor)
{
    struct window w = open_window(flavor, 100);
    fill_pattern(w.memory, 100, world_rank());
    MPI_Win_fence(0, w.win);
    for (int rank = 0; rank < world_size(); rank++) {
        MPI_Aint size;
        int unit;
        char *base;
        MPI_Win_shared_query(w.win, rank, &size, &unit, &base);
        CHECK_EQ(size, is_near(rank) ? 100 : 0);
        CHECK(is_near(rank) ? has_pattern(base, 100, rank) : !base);
    }
    close_window(&w);
}

static void a_shared_window_needs_one_host(void)
{
    MPI_Comm host;
    MPI_Win win;
    int size, rank, *mine;
    int error = MPI_Win_allocate_shared(4, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &mine, &win);
    if (spans_hosts())
        CHECK_ERROR(error, MPI_ERR_RMA_SHARED, "different hosts");
    else
        CHECK_EQ(MPI_Win_free(&win), MPI_SUCCESS);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &size);
    MPI_Comm_rank(host, &rank);
    CHECK_EQ(MPI_Win_allocate_shared(4, 4, MPI_INFO_NULL, host, &mine, &win), MPI_SUCCESS);
    *mine = rank;
    MPI_Win_fence(0, win);
    for (int other = 0; other < size; other++)
        CHECK_EQ(mine[other - rank], other);
    MPI_Win_free(&win);
    MPI_Comm_free(&host);
}

/* The ranks of a host are not next to each other, and only one host has memory to map. */
static void hosts_may_interleave(void)
{
    MPI_Comm mixed;
    MPI_Win win;
    long own = 0, *counter = &own, seen;
    MPI_Comm_split(MPI_COMM_WORLD, 0, world_rank() % 2, &mixed);
    if (world_rank() == 0)
        MPI_Alloc_mem(sizeof *counter, MPI_INFO_NULL, &counter);
    *counter = 0;
    MPI_Win_create(counter, sizeof *counter, 1, MPI_INFO_NULL, mixed, &win);
    for (int i = 0; i < 20 * world_size(); i++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, i % world_size(), 0, win);
        MPI_Get(&seen, 1, MPI_LONG, i % world_size(), 0, 1, MPI_LONG, win);
        MPI_Win_flush_local(i % world_size(), win);
        seen++;
        MPI_Put(&seen, 1, MPI_LONG, i % world_size(), 0, 1, MPI_LONG, win);
        MPI_Win_unlock(i % world_size(), win);
    }
    MPI_Win_free(&win);
    CHECK_EQ(*counter, 20 * world_size());
    if (world_rank() == 0)
        MPI_Free_mem(counter);
    MPI_Comm_free(&mixed);
}

static void one_hosts_trouble_is_everybodys(void)
{
    MPI_Win win;
    void *base;
    MPI_Aint size = world_rank() == world_size() - 1 ? (MPI_Aint)1 << 45 : 8;
    CHECK_ERROR(MPI_Win_allocate(size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win),
                MPI_ERR_NO_MEM, "can spare only");
}

static void only_one_host_has_one_clock(void)
{
    int *value, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_WTIME_IS_GLOBAL, &value, &found);
    CHECK(found && *value == !spans_hosts());
}

int main(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    only_near_ranks_have_addresses(ALLOCATED);
    only_near_ranks_have_addresses(OVER_ALLOC_MEM);
    a_shared_window_needs_one_host();
    hosts_may_interleave();
    one_hosts_trouble_is_everybodys();
    only_one_host_has_one_clock();
    MPI_Finalize();
    return 0;
}
