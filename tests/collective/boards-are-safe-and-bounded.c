// ranks: 2 5
// env: PARCELL_SPIN_MICROSECONDS=0
// env: PARCELL_PRETEND_HOSTS=2
#include "placement.h"

enum { COMMS = 80, BUSY = 40, PAST_A_MARKS_RANGE = 70000, TRAY_WORDS = 1000 };
enum { TRAY_KILOBYTES = 256 /* that a board has for each rank */ };

static int rank, size;

/* Leaves out the small mapping that a rank makes after any long wait, for the deadlock report. */
static long shared_kilobytes(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps);
    long total = 0;
    for (char line[512], *end; fgets(line, sizeof line, maps);) {
        unsigned long start = strtoul(line, &end, 16);
        long kilobytes = (long)(strtoul(end + 1, NULL, 16) - start) / 1024;
        if (strstr(line, "memfd:parcell") && kilobytes >= (long)size * TRAY_KILOBYTES)
            total += kilobytes;
    }
    fclose(maps);
    return total;
}

static void make_busy(MPI_Comm comm)
{
    for (int i = 0; i < BUSY; i++) {
        int sum = i;
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm);
        CHECK_EQ(sum, i * size);
    }
}

/* Returns how many more kilobytes were mapped while the communicators lived. */
static long use_comms(int count)
{
    MPI_Comm comms[COMMS];
    long before = shared_kilobytes();
    for (int i = 0; i < count; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        make_busy(comms[i]);
    }
    long during = shared_kilobytes();
    for (int i = 0; i < count; i++)
        MPI_Comm_free(&comms[i]);
    return during - before;
}

static void the_pool_is_capped_and_refills(void)
{
    make_busy(MPI_COMM_WORLD);
    use_comms(2);
    long before = shared_kilobytes(), one = use_comms(1);
    CHECK(one > 0);
    CHECK_EQ(use_comms(COMMS), 63 * one); /* MPI_COMM_WORLD has the 64th */
    CHECK_EQ(use_comms(1), one);
    CHECK_EQ(shared_kilobytes(), before);
}

/* The root neither overwrites what a slow rank has yet to read, nor takes it away by leaving. */
static void a_root_may_run_ahead(int rounds, int words)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    make_busy(comm);
    int values[TRAY_WORDS];
    for (int round = 0; round < rounds; round++) {
        if (rank == 1 && (round == 0 || round == rounds - 2))
            usleep(2000);
        values[0] = values[words - 1] = rank ? -1 : round;
        MPI_Bcast(values, words, MPI_INT, 0, comm);
        CHECK(values[0] == round && values[words - 1] == round);
    }
    MPI_Comm_free(&comm);
}

static void nobody_leaves_a_barrier_early(void)
{
    for (int round = 0; round < 10; round++) {
        MPI_Request request;
        if (rank == round % size)
            usleep(500);
        double entered = MPI_Wtime(), last;
        if (round % 2) {
            MPI_Barrier(MPI_COMM_WORLD);
        } else {
            MPI_Ibarrier(MPI_COMM_WORLD, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
        double left = MPI_Wtime();
        MPI_Allreduce(&entered, &last, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        CHECK(left >= last);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    rank = world_rank();
    size = world_size();
    if (!world_is_networked()) {
        the_pool_is_capped_and_refills();
        a_root_may_run_ahead(PAST_A_MARKS_RANGE, 2);
    }
    a_root_may_run_ahead(200, TRAY_WORDS);
    nobody_leaves_a_barrier_early();
    return MPI_Finalize();
}
