/* Times point-to-point messages between two ranks, at sizes from 0 bytes to 64 MiB.
 *
 *   mpiexec -n 2 sweep [LARGEST_BYTES]
 *
 * It builds with any MPI. Each figure is the best of several batches, in microseconds:
 *   pingpong   a round trip, from a buffer that never changes
 *   relay      a round trip in which each rank first writes to what it received
 *   exchange   both ranks send and receive at once
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCHES = 5, CACHE_LINE = 64 };

static const double BATCH_SECONDS = 0.004;

static int rank;
static char *out, *in;

static void round_trip(const char *from, int bytes, int touch)
{
    for (int turn = 0; turn < 2; turn++) {
        if (turn != rank) {
            MPI_Recv(in, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            continue;
        }
        for (int at = 0; touch && at < bytes; at += CACHE_LINE)
            in[at]++;
        MPI_Send(from, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD);
    }
}

static void pingpong(int bytes)
{
    round_trip(out, bytes, 0);
}

static void relay(int bytes)
{
    round_trip(in, bytes, 1);
}

static void exchange(int bytes)
{
    MPI_Sendrecv(out, bytes, MPI_BYTE, 1 - rank, 0, in, bytes, MPI_BYTE, 1 - rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static double time_batch(void (*step)(int), int bytes, long steps)
{
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = MPI_Wtime();
    for (long done = 0; done < steps; done++)
        step(bytes);
    seconds = MPI_Wtime() - seconds;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

static double microseconds(void (*step)(int), int bytes)
{
    long steps = 1;
    double best;
    while ((best = time_batch(step, bytes, steps)) < BATCH_SECONDS)
        steps *= 2;
    for (int batch = 0; batch < BATCHES; batch++) {
        double seconds = time_batch(step, bytes, steps);
        best = seconds < best ? seconds : best;
    }
    return 1e6 * best / (double)steps;
}

int main(int argc, char **argv)
{
    int ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    long largest = argc > 1 ? strtol(argv[1], NULL, 10) : 64 << 20;
    if (ranks != 2 || largest < 1 || largest > 1 << 30 || !(out = malloc((size_t)largest)) ||
        !(in = malloc((size_t)largest))) {
        fputs("sweep needs 2 ranks, and a largest size of 1 byte to 1 GiB\n", stderr);
        return MPI_Abort(MPI_COMM_WORLD, 2);
    }
    memset(out, 1, (size_t)largest);
    memset(in, 1, (size_t)largest);
    if (rank == 0)
        printf("%10s %10s %10s %10s\n", "bytes", "pingpong", "relay", "exchange");
    for (long bytes = 0; bytes <= largest; bytes = bytes ? 2 * bytes : 1) {
        double times[] = {microseconds(pingpong, (int)bytes), microseconds(relay, (int)bytes),
                          microseconds(exchange, (int)bytes)};
        if (rank == 0)
            printf("%10ld %10.3f %10.3f %10.3f\n", bytes, times[0], times[1], times[2]);
    }
    free(out);
    free(in);
    MPI_Finalize();
    return 0;
}
