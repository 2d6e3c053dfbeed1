// ranks: 4
#include "windows.h"

#include <stdint.h>

static const MPI_Aint sizes[] = {0, 13, 0, 5000};

static MPI_Info info_of(const char *key, const char *value)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    return info;
}

static char *query(MPI_Win win, int rank, MPI_Aint wanted_size, int wanted_unit)
{
    MPI_Aint size, wide_unit;
    int unit;
    char *base, *again;
    MPI_Win_shared_query(win, rank, &size, &unit, &base);
    CHECK_EQ(size, wanted_size);
    CHECK_EQ(unit, wanted_unit);
    MPI_Win_shared_query_c(win, rank, &size, &wide_unit, &again);
    CHECK(again == base && wide_unit == unit);
    return base;
}

static void check_all_see_all(MPI_Win win, char *mine, bool shared)
{
    CHECK(query(win, world_rank(), sizes[world_rank()], world_rank() + 1) == mine);
    if (shared || is_near(1))
        CHECK(query(win, MPI_PROC_NULL, sizes[1], 2) == query(win, 1, sizes[1], 2));
    fill_pattern(mine, sizes[world_rank()], world_rank());
    MPI_Win_fence(0, win);
    for (int rank = 0; rank < 4; rank++) {
        MPI_Aint size = shared || is_near(rank) ? sizes[rank] : 0;
        CHECK(has_pattern(query(win, rank, size, rank + 1), size, rank));
    }
}

static void shared_segments_are_mapped(void)
{
    MPI_Win win;
    char *mine;
    int rank = world_rank();
    MPI_Win_allocate_shared_c(sizes[rank], rank + 1, MPI_INFO_NULL, MPI_COMM_WORLD, &mine, &win);
    check_all_see_all(win, mine, true);
    for (int i = 0; i < 3; i++)
        CHECK_EQ(query(win, i + 1, sizes[i + 1], i + 2) - query(win, i, sizes[i], i + 1), sizes[i]);
    MPI_Win_free(&win);

    MPI_Info info = info_of("alloc_shared_noncontig", "true");
    MPI_Win_allocate_shared(sizes[rank], rank + 1, info, MPI_COMM_WORLD, &mine, &win);
    check_all_see_all(win, mine, true);
    CHECK_EQ((uintptr_t)mine % (rank == 3 ? 4096 : 64), 0);
    CHECK_EQ(mine == NULL, sizes[rank] == 0);
    MPI_Win_free(&win);
    MPI_Info_free(&info);
}

static void other_segments_are_mapped_if_near(void)
{
    MPI_Win win;
    char *mine;
    int rank = world_rank();
    MPI_Info info = info_of("mpi_minimum_memory_alignment", "2097152");
    MPI_Win_allocate_c(sizes[rank], rank + 1, rank == 1 ? info : MPI_INFO_NULL, MPI_COMM_WORLD,
                       &mine, &win);
    check_all_see_all(win, mine, false);
    CHECK_EQ((uintptr_t)mine % (rank == 1 ? 2097152 : 64), 0);
    MPI_Win_free(&win);

    MPI_Alloc_mem(sizes[rank], info, &mine);
    CHECK_EQ((uintptr_t)mine % 2097152, 0);
    MPI_Win_create_c(mine, sizes[rank], rank + 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    check_all_see_all(win, mine, false);
    MPI_Win_free(&win);
    MPI_Free_mem(mine);
    MPI_Info_free(&info);
}

static void what_cannot_be_mapped_has_no_size(void)
{
    struct window w = open_window(OVER_BOTH, 100);
    for (int rank = 0; rank < 4; rank++) {
        bool mapped = rank == world_rank() || (rank % 2 == 0 && world_rank() != 1 && is_near(rank));
        query(w.win, rank, mapped ? 100 : 0, 1);
    }
    close_window(&w);
}

static void units_are_the_targets(void)
{
    char memory[16] = {0}, one = 1;
    int rank = world_rank(), next = (rank + 1) % 4;
    MPI_Win win;
    MPI_Win_create(memory, sizeof memory, rank + 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    CHECK(query(win, rank, sizeof memory, rank + 1) == memory);
    query(win, next, 0, next + 1);
    MPI_Win_fence(0, win);
    MPI_Put(&one, 1, MPI_CHAR, next, 3, 1, MPI_CHAR, win);
    MPI_Win_fence(0, win);
    for (int i = 0; i < 16; i++)
        CHECK_EQ(memory[i], i == 3 * (rank + 1));
    MPI_Win_free(&win);
}

/* One type reaches over regions that touch, and skips what is not attached. */
static void regions_may_touch_or_have_gaps(void)
{
    struct window w = open_window(DYNAMIC, 16);
    MPI_Win_detach(w.win, w.memory);
    CHECK_EQ(MPI_Win_attach(w.win, w.memory, 2), MPI_SUCCESS);
    MPI_Win_attach(w.win, w.memory + 2, 2);
    MPI_Win_attach(w.win, w.memory + 8, 0);
    MPI_Win_attach(w.win, w.memory + 12, 4);
    MPI_Datatype ends;
    MPI_Type_vector(2, 1, 3, MPI_INT, &ends);
    MPI_Type_commit(&ends);
    const int values[] = {0x01020304, 0x10203040};
    MPI_Win_fence(0, w.win);
    for (int rank = 0; rank < 4; rank++)
        MPI_Accumulate(values, 2, MPI_INT, rank, w.starts[rank], 1, ends, MPI_SUM, w.win);
    MPI_Win_fence(0, w.win);
    CHECK(memcmp(w.memory, (int[]){4 * values[0], 0, 0, 4 * values[1]}, 16) == 0);
    CHECK_EQ(MPI_Win_detach(w.win, w.memory + 8), MPI_SUCCESS);
    MPI_Type_free(&ends);
    close_window(&w);
}

static void the_null_process_is_no_target(void)
{
    struct window w = open_window(OVER_MALLOC, 0);
    int value = 5, result = 6;
    MPI_Request request;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, MPI_PROC_NULL, 0, w.win);
    MPI_Put(&value, 1, MPI_INT, MPI_PROC_NULL, 9, 1, MPI_INT, w.win);
    MPI_Fetch_and_op(&value, &result, MPI_INT, MPI_PROC_NULL, 9, MPI_SUM, w.win);
    MPI_Compare_and_swap(&value, &value, &result, MPI_INT, MPI_PROC_NULL, 9, w.win);
    MPI_Rget_accumulate(NULL, 0, MPI_DATATYPE_NULL, &result, 1, MPI_INT, MPI_PROC_NULL, 9, 1,
                        MPI_INT, MPI_NO_OP, w.win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_flush(MPI_PROC_NULL, w.win);
    MPI_Win_unlock(MPI_PROC_NULL, w.win);
    CHECK_EQ(result, 6);
    close_window(&w);
}

static void check_hint(MPI_Win win, const char *key, const char *wanted)
{
    MPI_Info info;
    char value[64] = "";
    int length = sizeof value, found;
    MPI_Win_get_info(win, &info);
    MPI_Info_get_string(info, key, &length, value, &found);
    CHECK_TEXT(value, wanted);
    MPI_Info_free(&info);
}

static void hints_are_kept_if_valid(void)
{
    MPI_Info info = info_of("accumulate_ordering", "rar,waw");
    MPI_Info_set(info, "no_locks", "perhaps");
    MPI_Info_set(info, "colour", "red");
    MPI_Win win;
    void *base;
    MPI_Win_allocate_shared(8, 1, info, MPI_COMM_SELF, &base, &win);
    check_hint(win, "accumulate_ordering", "rar,waw");
    check_hint(win, "accumulate_ops", "same_op_no_op");
    check_hint(win, "no_locks", "false");
    check_hint(win, "colour", "");
    check_hint(win, "mpi_memory_alloc_kinds", "mpi,system");
    MPI_Info_set(info, "accumulate_ordering", "rar,wow");
    MPI_Info_set(info, "no_locks", "true");
    MPI_Info_set(info, "alloc_shared_noncontig", "true");
    MPI_Win_set_info(win, info);
    check_hint(win, "accumulate_ordering", "rar,waw");
    check_hint(win, "no_locks", "true");
    check_hint(win, "alloc_shared_noncontig", "false");
    MPI_Info_free(&info);
    MPI_Win_free(&win);
}

static int check_on_delete(MPI_Win win, int key, void *memory, void *calls)
{
    (void)win, (void)key;
    if (world_rank() != 0)
        usleep(10000);
    CHECK(has_pattern(memory, 100, 1));
    ++*(int *)calls;
    return MPI_SUCCESS;
}

static void memory_outlives_delete_callbacks(void)
{
    struct window w = open_window(ALLOCATED, 100);
    int key, calls = 0;
    fill_pattern(w.memory, 100, 1);
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, check_on_delete, &key, &calls);
    MPI_Win_set_attr(w.win, key, w.memory);
    close_window(&w);
    CHECK_EQ(calls, 1);
    MPI_Win_free_keyval(&key);
}

/* More than can be shared. */
static void many_blocks_stay_apart(void)
{
    static char *blocks[1500];
    for (int i = 0; i < COUNT_OF(blocks); i++) {
        MPI_Alloc_mem(i * 7 % 9000, MPI_INFO_NULL, &blocks[i]);
        fill_pattern(blocks[i], i * 7 % 9000, i);
    }
    for (int i = 0; i < COUNT_OF(blocks); i++) {
        CHECK(has_pattern(blocks[i], i * 7 % 9000, i));
        CHECK_EQ(MPI_Free_mem(blocks[i]), MPI_SUCCESS);
    }
}

int main(void)
{
    MPI_Init(NULL, NULL);
    if (!spans_hosts())
        shared_segments_are_mapped();
    other_segments_are_mapped_if_near();
    what_cannot_be_mapped_has_no_size();
    units_are_the_targets();
    regions_may_touch_or_have_gaps();
    the_null_process_is_no_target();
    hints_are_kept_if_valid();
    memory_outlives_delete_callbacks();
    many_blocks_stay_apart();
    MPI_Finalize();
    return 0;
}
