// ranks: 2
/* A fault here is a hang. */
#include "windows.h"

#include <sched.h>
#include <stdatomic.h>

enum { LONG = 100000 };

static void use_every_operation(const struct window *w)
{
    static char out[LONG], in[LONG];
    long seven = 7, zero = 0, before;
    fill_pattern(out, LONG, 1);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, w->win);
    MPI_Put(out, LONG, MPI_BYTE, 1, 16, LONG, MPI_BYTE, w->win);
    MPI_Win_flush(1, w->win);
    MPI_Get(in, LONG, MPI_BYTE, 1, 16, LONG, MPI_BYTE, w->win);
    MPI_Compare_and_swap(&seven, &zero, &before, MPI_LONG, 1, 8, w->win);
    MPI_Win_unlock(1, w->win);
    CHECK(has_pattern(in, LONG, 1));
    MPI_Win_lock_all(0, w->win);
    CHECK_EQ(fetch_and_op(w, 1, 1, 8, MPI_SUM), 7);
    MPI_Win_unlock_all(w->win);
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, w->win);
    fetch_and_op(w, 1, 1, 0, MPI_REPLACE);
    MPI_Win_unlock(1, w->win);
}

static void a_mapped_target_need_not_call(enum flavor flavor)
{
    struct window w = open_window(flavor, 16 + LONG);
    if (world_rank() == 0)
        use_every_operation(&w);
    while (world_rank() == 1 && !atomic_load((atomic_long *)w.memory))
        sched_yield();
    CHECK(world_rank() == 0 || has_pattern(w.memory + 16, LONG, 1));
    close_window(&w);
}

enum { LOCAL_CALLS = 10 };

static void call_locally(const struct window *w, int call)
{
    long value = 0, result;
    MPI_Aint at = w->starts[1] + 8;
    MPI_Request request;
    switch (call) {
    case 0:
        MPI_Win_sync(w->win);
        break;
    case 1:
        MPI_Win_flush(1, w->win);
        break;
    case 2:
        MPI_Win_flush_local(1, w->win);
        break;
    case 3:
        MPI_Win_flush_all(w->win);
        break;
    case 4:
        MPI_Win_flush_local_all(w->win);
        break;
    case 5:
        MPI_Get(&result, 1, MPI_LONG, 1, at, 1, MPI_LONG, w->win);
        break;
    case 6:
        MPI_Fetch_and_op(NULL, &result, MPI_LONG, 1, at, MPI_NO_OP, w->win);
        break;
    case 7:
        MPI_Compare_and_swap(&value, &value, &result, MPI_LONG, 1, at, w->win);
        break;
    case 8:
        MPI_Rget(&result, 1, MPI_LONG, 1, at, 1, MPI_LONG, w->win, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        break;
    default:
        MPI_Win_unlock(1, w->win);
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, w->win);
    }
}

/* Rank 0 needs rank 1 to serve another window and to match a message, before it sets the flag. */
static void local_calls_serve_others(enum flavor flavor, int call, const struct window *other)
{
    struct window w = open_window(flavor, 16);
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, w.win);
    int message = call;
    if (world_rank() == 0) {
        MPI_Ssend(&message, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
        CHECK_EQ(fetch_and_op(other, 1, 1, 0, MPI_SUM), flavor * LOCAL_CALLS + call);
        fetch_and_op(&w, 1, 1, 0, MPI_REPLACE);
    } else {
        MPI_Request request;
        MPI_Irecv(&message, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
        while (!atomic_load((atomic_long *)w.memory))
            call_locally(&w, call);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Win_unlock(1, w.win);
    close_window(&w);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    if (!spans_hosts())
        a_mapped_target_need_not_call(SHARED);
    if (is_near(1 - world_rank())) {
        a_mapped_target_need_not_call(ALLOCATED);
        a_mapped_target_need_not_call(OVER_ALLOC_MEM);
    }
    struct window other = open_window(OVER_MALLOC, sizeof(long));
    MPI_Win_lock_all(MPI_MODE_NOCHECK, other.win);
    for (enum flavor flavor = 0; flavor < FLAVORS; flavor++)
        for (int call = 0; call < LOCAL_CALLS; call++)
            local_calls_serve_others(flavor, call, &other);
    MPI_Win_unlock_all(other.win);
    close_window(&other);
    MPI_Finalize();
    return 0;
}
