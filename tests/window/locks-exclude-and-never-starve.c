// ranks: 2 5
// env: PARCELL_SPIN_MICROSECONDS=0
// env: PARCELL_PRETEND_HOSTS=3
#include "random.h"
#include "windows.h"

enum { ROUNDS = 160 };

static void get_pair(const struct window *w, int rank, long pair[2])
{
    MPI_Get(pair, 2, MPI_LONG, rank, w->starts[rank], 2, MPI_LONG, w->win);
    MPI_Win_flush(rank, w->win);
    CHECK_EQ(pair[0], pair[1]);
}

/* Between the two puts, the pair is wrong for anyone whom the lock lets in. */
static void count_up(const struct window *w, int rank)
{
    long pair[2];
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, w->win);
    get_pair(w, rank, pair);
    long next = pair[0] + 1;
    MPI_Put(&next, 1, MPI_LONG, rank, w->starts[rank], 1, MPI_LONG, w->win);
    MPI_Win_flush(rank, w->win);
    MPI_Put(&next, 1, MPI_LONG, rank, w->starts[rank] + (MPI_Aint)sizeof next, 1, MPI_LONG, w->win);
    MPI_Win_unlock(rank, w->win);
}

static void writers_exclude_everybody(enum flavor flavor)
{
    struct random draws = random_stream(world_rank());
    struct window w = open_window(flavor, 2 * sizeof(long));
    long pair[2];
    for (int round = 0; round < repeats(ROUNDS); round++) {
        int rank = random_between(&draws, 0, world_size() - 1);
        count_up(&w, round % 2);
        MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, w.win);
        get_pair(&w, rank, pair);
        MPI_Win_unlock(rank, w.win);
        MPI_Win_lock_all(0, w.win);
        get_pair(&w, random_between(&draws, 0, 1), pair);
        MPI_Win_unlock_all(w.win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQ(*(long *)w.memory, world_rank() < 2 ? repeats(ROUNDS) / 2 * world_size() : 0);
    close_window(&w);
}

/* The others take the lock again and again, until the last rank has had its turn. */
static void one_gets_past_the_rest(enum flavor flavor, int their_lock)
{
    struct window w = open_window(flavor, 2 * sizeof(long));
    long pair[2] = {0};
    if (world_rank() == world_size() - 1)
        count_up(&w, 0);
    while (pair[0] == 0) {
        MPI_Win_lock(their_lock, 0, 0, w.win);
        get_pair(&w, 0, pair);
        MPI_Win_unlock(0, w.win);
    }
    CHECK_EQ(pair[0], 1);
    close_window(&w);
}

static void readers_share(enum flavor flavor)
{
    struct window w = open_window(flavor, sizeof(long));
    for (int rank = 0; rank < world_size(); rank++)
        CHECK_EQ(MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, w.win), MPI_SUCCESS);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int rank = 0; rank < world_size(); rank++)
        CHECK_EQ(MPI_Win_unlock(rank, w.win), MPI_SUCCESS);
    close_window(&w);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    for (enum flavor flavor = 0; flavor < FLAVORS; flavor++) {
        writers_exclude_everybody(flavor);
        one_gets_past_the_rest(flavor, MPI_LOCK_SHARED);
        one_gets_past_the_rest(flavor, MPI_LOCK_EXCLUSIVE);
        readers_share(flavor);
    }
    MPI_Finalize();
    return 0;
}
