// ranks: 3
// threads
#include "windows.h"

#include <pthread.h>

enum { THREADS = 3, ROUNDS = 30, LONGS = 5000, SLICE = LONGS * sizeof(long) };

static struct window w;

/* The first slice takes everybody's sums, and each thread of each rank has one of its own. */
static void exchange(int thread, int target, int round)
{
    long *out = allocate(SLICE), *in = allocate(SLICE);
    MPI_Aint own = w.starts[target] + (MPI_Aint)(1 + world_rank() * THREADS + thread) * SLICE;
    MPI_Request request;
    for (int i = 0; i < LONGS; i++)
        out[i] = 1;
    MPI_Get_accumulate(out, LONGS, MPI_LONG, in, LONGS, MPI_LONG, target, w.starts[target], LONGS,
                       MPI_LONG, MPI_SUM, w.win);
    MPI_Win_flush_local(target, w.win);
    fill_pattern(out, SLICE, round);
    MPI_Put(out, LONGS, MPI_LONG, target, own, LONGS, MPI_LONG, w.win);
    MPI_Win_flush(target, w.win);
    MPI_Rget(in, LONGS, MPI_LONG, target, own, LONGS, MPI_LONG, w.win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(has_pattern(in, SLICE, round));
    free(out);
    free(in);
}

static void *in_one_epoch(void *thread)
{
    for (int round = 0; round < ROUNDS; round++)
        exchange(*(int *)thread, round % world_size(), round);
    return NULL;
}

static void *locking_a_target_each(void *thread)
{
    int target = *(int *)thread;
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Win_lock(round % 2 ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, target, 0, w.win);
        exchange(target, target, round);
        MPI_Win_unlock(target, w.win);
    }
    return NULL;
}

static void run_threads(void *(*work)(void *))
{
    pthread_t threads[THREADS];
    int numbers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        numbers[i] = i;
        CHECK_EQ(pthread_create(&threads[i], NULL, work, &numbers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void *lock_rank_1(void *unused)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, w.win);
    MPI_Win_unlock(1, w.win);
    return unused;
}

/* Rank 1 keeps its lock until rank 0 has flushed, while a thread of rank 0 waits for that lock. */
static void flush_passes_a_waiting_thread(void)
{
    pthread_t waiter;
    int rank = world_rank();
    if (rank < 2)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, w.win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        CHECK_EQ(pthread_create(&waiter, NULL, lock_rank_1, NULL), 0);
        for (int i = 0; i < 20; i++) {
            usleep(1000);
            CHECK_EQ(MPI_Win_flush_all(w.win), MPI_SUCCESS);
        }
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank < 2)
        MPI_Win_unlock(rank, w.win);
    if (rank == 0)
        pthread_join(waiter, NULL);
}

int main(void)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    for (enum flavor flavor = 0; flavor < FLAVORS; flavor++) {
        w = open_window(flavor, (MPI_Aint)(1 + world_size() * THREADS) * SLICE);
        MPI_Win_lock_all(0, w.win);
        run_threads(in_one_epoch);
        MPI_Win_unlock_all(w.win);
        run_threads(locking_a_target_each);
        MPI_Barrier(MPI_COMM_WORLD);
        for (int i = 0; i < LONGS; i++)
            CHECK_EQ(((long *)w.memory)[i], 2 * ROUNDS * THREADS);
        flush_passes_a_waiting_thread();
        close_window(&w);
    }
    MPI_Finalize();
    return 0;
}
