// helper
#include "check.h"
#include "counting.h"

#include <signal.h>
#include <sys/stat.h>

enum { CALLS = 100, LONGEST_HALO = 100000 };

static int rank, size;

/* Returns the other's process id. */
static pid_t greet(int other)
{
    int pid = getpid();
    MPI_Sendrecv_replace(&pid, 1, MPI_INT, other, 0, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return pid;
}

static void send_shorts(void)
{
    for (int i = 0; i < CALLS; i++)
        MPI_Send(&i, 1, MPI_INT, 1, 1, MPI_COMM_WORLD);
}

static void poll_idly(void)
{
    for (int i = 0, flag; i < CALLS; i++)
        MPI_Iprobe(MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
}

static void count_second_run(void (*run)(void), const char *name)
{
    run();
    start_counting();
    run();
    stop_counting(name);
}

/* Rank 0 has talked to every rank, and they are all silent while it counts. */
static void count_calls(void)
{
    pid_t receiver = greet(1);
    for (int other = 2; other < size; other++)
        greet(other);
    count_second_run(poll_idly, "100 idle polls");
    count_second_run(send_shorts, "100 short sends");
    kill(receiver, SIGUSR1);
}

/* It stays out of MPI meanwhile, or some of the sends would have to wake it. */
static void receive_shorts(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    greet(0);
    sigwait(&signals, &(int){0});
    for (int i = 0; i < 2 * CALLS; i++)
        MPI_Recv(&(int){0}, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void calls(void)
{
    if (rank == 0)
        count_calls();
    else if (rank == 1)
        receive_shorts();
    else
        greet(0);
    MPI_Bcast(&(int){0}, 1, MPI_INT, 0, MPI_COMM_WORLD);
}

/* Without the pages of the program's and the libraries' files. */
static long resident_kib(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    long total = 0;
    CHECK(status);
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "RssAnon:", 8) == 0 || strncmp(line, "RssShmem:", 9) == 0)
            total += strtol(strchr(line, ':') + 1, NULL, 10);
    fclose(status);
    return total;
}

static void halo(void)
{
    static char out[4 * LONGEST_HALO], in[4 * LONGEST_HALO];
    static const int edges[] = {8, 1000, 20000, LONGEST_HALO};
    int dims[2] = {0}, neighbours[4];
    MPI_Comm grid;
    MPI_Request requests[8];
    MPI_Dims_create(size, 2, dims);
    MPI_Cart_create(MPI_COMM_WORLD, 2, dims, (int[]){1, 1}, 0, &grid);
    MPI_Cart_shift(grid, 0, 1, &neighbours[0], &neighbours[1]);
    MPI_Cart_shift(grid, 1, 1, &neighbours[2], &neighbours[3]);
    for (int step = 0; step < 20; step++) {
        int bytes = edges[step % COUNT_OF(edges)];
        for (size_t side = 0; side < 4; side++) {
            MPI_Irecv(in + side * LONGEST_HALO, bytes, MPI_BYTE, neighbours[side], 0, grid,
                      &requests[side]);
            MPI_Isend(out + side * LONGEST_HALO, bytes, MPI_BYTE, neighbours[side], 0, grid,
                      &requests[4 + side]);
        }
        MPI_Waitall(8, requests, MPI_STATUSES_IGNORE);
    }
    printf("%ld\n", resident_kib());
    MPI_Comm_free(&grid);
}

static long segment_kib(void)
{
    for (int fd = 0; fd < 1024; fd++) {
        char path[32], target[64] = "";
        struct stat facts;
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
        if (readlink(path, target, sizeof target - 1) > 0 && strstr(target, "memfd:parcell") &&
            fstat(fd, &facts) == 0)
            return facts.st_blocks / 2;
    }
    FAIL("the job's shared memory is not among the open files");
}

/* It goes round every ring, and through every chunk of the pools. */
static void all_to_all(void)
{
    enum { BYTES = 8 << 20 };
    char *out = allocate(BYTES), *in = allocate(BYTES);
    for (int step = 0; step < 12; step++)
        MPI_Alltoall(out, 2000, MPI_BYTE, in, 2000, MPI_BYTE, MPI_COMM_WORLD);
    MPI_Alltoall(out, BYTES / size, MPI_BYTE, in, BYTES / size, MPI_BYTE, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        printf("%ld\n", segment_kib() / size);
    free(out);
    free(in);
}

int main(int count, char **arguments)
{
    CHECK_EQ(count, 2);
    MPI_Init(NULL, NULL);
    rank = world_rank();
    size = world_size();
    if (strcmp(arguments[1], "calls") == 0)
        calls();
    else if (strcmp(arguments[1], "halo") == 0)
        halo();
    else
        all_to_all();
    MPI_Finalize();
    return 0;
}
