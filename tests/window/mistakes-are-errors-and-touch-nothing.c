// ranks: 2
// env: PARCELL_PRETEND_HOSTS=2
#include "windows.h"

#include <stdint.h>

enum { BYTES = 64, LONG = 100000 };

static int data[LONG], other;

static struct window open_forgiving(enum flavor flavor, MPI_Aint bytes)
{
    struct window w = open_window(flavor, bytes);
    MPI_Win_set_errhandler(w.win, MPI_ERRORS_RETURN);
    return w;
}

static int put(int rank, MPI_Aint disp, MPI_Win win)
{
    return MPI_Put(data, 1, MPI_INT, rank, disp, 1, MPI_INT, win);
}

static void check_untouched(const char *memory, int bytes)
{
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < bytes; i++)
        CHECK_EQ(memory[i], 0);
}

static void outside_is_a_range_error(enum flavor flavor)
{
    struct window w = open_forgiving(flavor, BYTES);
    MPI_Datatype backwards;
    MPI_Type_vector(2, 1, -1, MPI_INT, &backwards);
    MPI_Type_commit(&backwards);
    MPI_Win_lock_all(0, w.win);
    for (int rank = 0; rank < 2; rank++) {
        int result;
        MPI_Request request;
        CHECK_ERROR(put(rank, BYTES - 3, w.win), MPI_ERR_RMA_RANGE, "bytes 61 to 64");
        CHECK_ERROR(put(rank, -1, w.win), MPI_ERR_RMA_RANGE, "target_disp is -1");
        CHECK_ERROR(put(rank, INTPTR_MAX, w.win), MPI_ERR_RMA_RANGE, "overflows");
        CHECK_ERROR(MPI_Put(data, 2, MPI_INT, rank, 0, 1, backwards, w.win), MPI_ERR_RMA_RANGE,
                    "bytes -4 to 3");
        CHECK_ERROR(MPI_Rget(data, 17, MPI_INT, rank, 0, 17, MPI_INT, w.win, &request),
                    MPI_ERR_RMA_RANGE, "which has 64");
        CHECK_ERROR(MPI_Accumulate(data, 1, MPI_INT, rank, BYTES, 1, MPI_INT, MPI_SUM, w.win),
                    MPI_ERR_RMA_RANGE, "");
        CHECK_ERROR(MPI_Fetch_and_op(data, &result, MPI_INT, rank, BYTES, MPI_SUM, w.win),
                    MPI_ERR_RMA_RANGE, "");
        CHECK_ERROR(MPI_Compare_and_swap(data, data, &result, MPI_INT, rank, BYTES, w.win),
                    MPI_ERR_RMA_RANGE, "");
        CHECK_EQ(MPI_Put(NULL, 0, MPI_INT, rank, 1000, 0, MPI_INT, w.win), MPI_SUCCESS);
    }
    CHECK_EQ(MPI_Win_unlock_all(w.win), MPI_SUCCESS);
    check_untouched(w.memory, BYTES);
    MPI_Type_free(&backwards);
    close_window(&w);
}

static void unattached_is_reported_by_the_synchronising_call(void)
{
    struct window w = open_forgiving(DYNAMIC, sizeof data);
    MPI_Group all;
    MPI_Request request;
    MPI_Win_get_group(w.win, &all);
    MPI_Win_detach(w.win, w.memory);
    MPI_Win_attach(w.win, w.memory, BYTES);
    MPI_Aint start = w.starts[other];
    MPI_Win_fence(0, w.win);
    put(other, start + BYTES - 1, w.win);
    CHECK_ERROR(MPI_Win_fence(0, w.win), MPI_ERR_RMA_RANGE, "not attached");
    MPI_Win_post(all, 0, w.win);
    MPI_Win_start(all, 0, w.win);
    MPI_Accumulate(data, 1, MPI_INT, other, 0, 1, MPI_INT, MPI_SUM, w.win);
    CHECK_ERROR(MPI_Win_complete(w.win), MPI_ERR_RMA_RANGE, "4 bytes at 0x0");
    MPI_Win_wait(w.win);
    MPI_Win_lock_all(0, w.win);
    CHECK_ERROR(put(world_rank(), 8, w.win), MPI_ERR_RMA_RANGE, "not attached");
    MPI_Put(data, LONG, MPI_INT, other, start, LONG, MPI_INT, w.win);
    CHECK_ERROR(MPI_Win_flush(other, w.win), MPI_ERR_RMA_RANGE, "400000 bytes");
    CHECK_EQ(MPI_Win_flush(other, w.win), MPI_SUCCESS);
    for (int count = 100; count <= LONG; count *= 1000) {
        MPI_Rget(data, count, MPI_INT, other, start, count, MPI_INT, w.win, &request);
        CHECK_ERROR(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_RMA_RANGE, "not attached");
    }
    CHECK_ERROR(MPI_Win_unlock_all(w.win), MPI_ERR_RMA_RANGE, "not attached");
    CHECK(has_pattern(data, sizeof data, 1));
    check_untouched(w.memory, sizeof data);

    CHECK_ERROR(MPI_Win_attach(w.win, w.memory + BYTES - 1, 2), MPI_ERR_RMA_ATTACH, "overlap");
    CHECK_ERROR(MPI_Win_attach(w.win, data, -1), MPI_ERR_SIZE, "size is -1");
    CHECK_ERROR(MPI_Win_detach(w.win, w.memory + 1), MPI_ERR_BASE, "no attached memory");
    CHECK_ERROR(MPI_Win_shared_query(w.win, 0, &start, data, &request), MPI_ERR_RMA_FLAVOR, "");
    MPI_Group_free(&all);
    close_window(&w);
}

#define CHECK_SYNC(call, words) CHECK_ERROR(call, MPI_ERR_RMA_SYNC, words)

static void check_no_epoch_may_begin(MPI_Win win, MPI_Group group, const char *words)
{
    CHECK_SYNC(MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win), words);
    CHECK_SYNC(MPI_Win_lock_all(0, win), words);
    CHECK_SYNC(MPI_Win_start(group, 0, win), words);
    CHECK_SYNC(MPI_Win_free(&win), words);
}

static void a_wrong_epoch_is_a_sync_error(enum flavor flavor)
{
    struct window w = open_forgiving(flavor, BYTES);
    MPI_Win win = w.win;
    MPI_Group self;
    int me = world_rank(), flag;
    MPI_Comm_group(MPI_COMM_SELF, &self);
    CHECK_SYNC(put(other, w.starts[other], win), "no access epoch");
    CHECK_SYNC(MPI_Win_unlock(0, win), "no access epoch");
    CHECK_SYNC(MPI_Win_unlock_all(win), "no access epoch");
    CHECK_SYNC(MPI_Win_flush(0, win), "no access epoch");
    CHECK_SYNC(MPI_Win_flush_local_all(win), "no access epoch");
    CHECK_SYNC(MPI_Win_complete(win), "no access epoch");
    CHECK_SYNC(MPI_Win_wait(win), "not exposed");
    CHECK_SYNC(MPI_Win_test(win, &flag), "not exposed");

    MPI_Win_fence(0, win);
    CHECK_EQ(MPI_Get(&flag, 1, MPI_INT, other, w.starts[other], 1, MPI_INT, win), MPI_SUCCESS);
    check_no_epoch_may_begin(win, self, "MPI_Win_fence");
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    CHECK_SYNC(put(other, w.starts[other], win), "no access epoch");

    MPI_Win_lock(MPI_LOCK_SHARED, me, 0, win);
    CHECK_SYNC(MPI_Win_lock(MPI_LOCK_SHARED, me, 0, win), "already");
    CHECK_SYNC(put(other, w.starts[other], win), "Access to rank");
    CHECK_SYNC(MPI_Win_flush(other, win), "has not locked");
    CHECK_SYNC(MPI_Win_unlock(other, win), "has not locked");
    CHECK_SYNC(MPI_Win_fence(0, win), "MPI_Win_lock");
    MPI_Win_unlock(me, win);

    MPI_Win_lock_all(0, win);
    check_no_epoch_may_begin(win, self, "MPI_Win_lock_all");
    CHECK_SYNC(MPI_Win_unlock(me, win), "MPI_Win_lock_all");
    MPI_Win_unlock_all(win);
    MPI_Barrier(MPI_COMM_WORLD);

    MPI_Win_post(self, MPI_MODE_NOCHECK, win);
    CHECK_SYNC(MPI_Win_post(self, 0, win), "exposed");
    CHECK_SYNC(MPI_Win_fence(0, win), "exposed");
    CHECK_SYNC(MPI_Win_free(&win), "exposed");
    MPI_Win_start(self, MPI_MODE_NOCHECK, win);
    check_no_epoch_may_begin(win, self, "MPI_Win_start");
    CHECK_SYNC(put(other, w.starts[other], win), "Access to rank");
    CHECK_SYNC(MPI_Win_flush(me, win), "MPI_Win_start");
    MPI_Win_test(win, &flag);
    CHECK(!flag);
    MPI_Win_complete(win);
    CHECK_EQ(MPI_Win_wait(win), MPI_SUCCESS);
    check_untouched(w.memory, BYTES);
    MPI_Group_free(&self);
    close_window(&w);
}

static void bad_arguments_are_named(void)
{
    struct window w = open_forgiving(ALLOCATED, BYTES);
    MPI_Win win = w.win;
    MPI_Datatype two;
    int result[2];
    MPI_Type_contiguous(2, MPI_INT, &two);
    CHECK_ERROR(MPI_Win_lock(0, 0, 0, win), MPI_ERR_LOCKTYPE, "lock_type is 0");
    CHECK_ERROR(MPI_Win_lock(MPI_LOCK_SHARED, 2, 0, win), MPI_ERR_RANK, "rank is 2");
    CHECK_ERROR(MPI_Win_lock_all(1, win), MPI_ERR_ASSERT, "assert is 1");
    CHECK_ERROR(MPI_Win_attach(win, data, 4), MPI_ERR_RMA_FLAVOR, "dynamic");
    MPI_Win_lock_all(0, win);
    CHECK_ERROR(put(MPI_ANY_SOURCE, 0, win), MPI_ERR_RANK, "target_rank");
    CHECK_ERROR(MPI_Put(data, 1, MPI_INT, 0, 0, -1, MPI_INT, win), MPI_ERR_COUNT, "target_count");
    CHECK_ERROR(MPI_Put_c(data, 1, MPI_INT, 0, 0, INT64_MAX, MPI_INT, win), MPI_ERR_COUNT, "64");
    CHECK_ERROR(MPI_Put(data, 2, MPI_INT, 0, 0, 1, two, win), MPI_ERR_TYPE, "not committed");
    CHECK_ERROR(MPI_Put(data, 2, MPI_INT, 0, 0, 1, MPI_INT, win), MPI_ERR_TRUNCATE, "only 4");
    CHECK_ERROR(MPI_Get(result, 1, MPI_INT, 0, 0, 2, MPI_INT, win), MPI_ERR_TRUNCATE, "only 4");
    CHECK_ERROR(MPI_Accumulate(data, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_NO_OP, win), MPI_ERR_OP, "");
    CHECK_ERROR(MPI_Accumulate(data, 1, MPI_FLOAT, 0, 0, 1, MPI_FLOAT, MPI_BOR, win), MPI_ERR_OP,
                "MPI_BOR");
    CHECK_ERROR(MPI_Accumulate(data, 1, MPI_FLOAT, 0, 0, 1, MPI_INT, MPI_SUM, win), MPI_ERR_TYPE,
                "MPI_FLOAT");
    CHECK_ERROR(MPI_Fetch_and_op(data, result, two, 0, 0, MPI_SUM, win), MPI_ERR_TYPE, "derived");
    CHECK_ERROR(MPI_Fetch_and_op(NULL, result, MPI_INT, 0, 0, MPI_SUM, win), MPI_ERR_BUFFER,
                "origin_addr");
    CHECK_ERROR(MPI_Compare_and_swap(data, data, result, MPI_FLOAT, 0, 0, win), MPI_ERR_TYPE,
                "MPI_FLOAT");
    MPI_Win_unlock_all(win);
    check_untouched(w.memory, BYTES);
    MPI_Type_free(&two);
    close_window(&w);
}

static void creation_fails_on_every_rank(void)
{
    MPI_Win win;
    MPI_Group all;
    void *base;
    CHECK_ERROR(MPI_Win_create(data, -other, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win), MPI_ERR_SIZE,
                "size is -1");
    CHECK_ERROR(MPI_Win_allocate(8, other, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win),
                MPI_ERR_DISP, "disp_unit is 0");
    CHECK_ERROR(
        MPI_Win_allocate((MPI_Aint)other << 45, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win),
        MPI_ERR_NO_MEM, "can spare only");
    CHECK_ERROR(MPI_Win_allocate_shared(INTPTR_MAX, 1, MPI_INFO_NULL, MPI_COMM_SELF, &base, &win),
                MPI_ERR_NO_MEM, "in all");
    CHECK_ERROR(MPI_Alloc_mem(INTPTR_MAX, MPI_INFO_NULL, &base), MPI_ERR_NO_MEM, "size is");
    CHECK_ERROR(MPI_Alloc_mem(-1, MPI_INFO_NULL, &base), MPI_ERR_ARG, "size is -1");
    CHECK_ERROR(MPI_Free_mem(data), MPI_ERR_BASE, "did not give");

    MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, MPI_COMM_SELF, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    MPI_Comm_group(MPI_COMM_WORLD, &all);
    CHECK_ERROR(MPI_Win_post(all, 0, win), MPI_ERR_GROUP, "not a member");
    CHECK_ERROR(MPI_Win_start(all, 0, win), MPI_ERR_GROUP, "not a member");
    MPI_Group_free(&all);
    MPI_Win_free(&win);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    other = 1 - world_rank();
    fill_pattern(data, sizeof data, 1);
    for (enum flavor flavor = 0; flavor < FLAVORS; flavor++) {
        if (flavor != DYNAMIC)
            outside_is_a_range_error(flavor);
        a_wrong_epoch_is_a_sync_error(flavor);
    }
    unattached_is_reported_by_the_synchronising_call();
    bad_arguments_are_named();
    creation_fails_on_every_rank();
    MPI_Finalize();
    return 0;
}
