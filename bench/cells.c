/* Times cells, on either back end. Each row is "NAME VALUE UNIT", the best of its batches.
 *
 *   mpiexec -n 2 cells [CELLS]     CELLS take part in the long messages; default 2
 *
 * Only the first process has cells. With a second one, MPI's own round trip is timed twice: before
 * MOC_Init, and between the batches of the cells, when MPI takes a lock for each call.
 */
#include <moc.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCHES = 9, TRIPS = 20000, LONG_BYTES = 8 << 20, EXCHANGES = 20 };

/* The cells' argument. Two long buffers for each cell follow it. */
struct results {
    double seconds;
    char space[248]; /* so that they are as aligned as the whole */
};

static MOC_CELL double bounce(int peer, int first)
{
    double value = 0, start = 0;
    for (int trip = -TRIPS / 10; trip < TRIPS; trip++) {
        if (trip == 0)
            start = MOC_Wtime();
        if (first)
            MOC_Send(&value, 1, MOC_DOUBLE, peer, 0, MOC_COMM_WORLD);
        MOC_Recv(&value, 1, MOC_DOUBLE, peer, 0, MOC_COMM_WORLD, MOC_STATUS_IGNORE);
        if (!first)
            MOC_Send(&value, 1, MOC_DOUBLE, peer, 0, MOC_COMM_WORLD);
    }
    return (MOC_Wtime() - start) / TRIPS;
}

static MOC_CELL void bounce_with_cell(const MOC_Cell *cell)
{
    double seconds = bounce(cell->hosts + !cell->index, !cell->index);
    if (cell->index == 0)
        ((struct results *)cell->argument)->seconds = seconds;
}

static MOC_CELL void bounce_with_host(const MOC_Cell *cell)
{
    bounce(cell->host, 0);
}

static double bounce_with_process(int rank)
{
    double value = 0, start = 0;
    for (int trip = -TRIPS / 10; trip < TRIPS; trip++) {
        if (trip == 0)
            start = MPI_Wtime();
        if (rank == 0)
            MPI_Send(&value, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(&value, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1)
            MPI_Send(&value, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    }
    return (MPI_Wtime() - start) / TRIPS;
}

static MOC_CELL void set_word(int index, void *data)
{
    ((long *)data)[index] = index;
}

/* Around a ring. The slowest cell gives the time of a batch. */
static MOC_CELL void exchange(const MOC_Cell *cell)
{
    char *out = (char *)((struct results *)cell->argument + 1) + 2L * cell->index * LONG_BYTES;
    int next = cell->hosts + (cell->index + 1) % cell->cells;
    int previous = cell->hosts + (cell->index + cell->cells - 1) % cell->cells;
    double slowest;
    MOC_Parallel_for(2 * LONG_BYTES / (int)sizeof(long), set_word, out);
    for (int batch = 0; batch < BATCHES; batch++) {
        MOC_Barrier(MOC_COMM_WORLD);
        double start = MOC_Wtime();
        for (int i = 0; i < EXCHANGES; i++)
            MOC_Sendrecv(out, LONG_BYTES, MOC_BYTE, next, 0, out + LONG_BYTES, LONG_BYTES, MOC_BYTE,
                         previous, 0, MOC_COMM_WORLD, MOC_STATUS_IGNORE);
        double seconds = (MOC_Wtime() - start) / EXCHANGES;
        MOC_Allreduce(&seconds, &slowest, 1, MOC_DOUBLE, MOC_MAX, MOC_COMM_WORLD);
    }
}

static void keep_best(double *best, double seconds)
{
    if (*best == 0 || seconds < *best)
        *best = seconds;
}

static void time_mpi_alone(int rank)
{
    double best = 0;
    for (int batch = 0; batch < BATCHES; batch++)
        keep_best(&best, bounce_with_process(rank));
    if (rank == 0)
        printf("process-process-round-trip %.3f us\n", best * 1e6);
}

static void time_round_trips(int rank, int hosts, struct results *results)
{
    double cell = 0, host = 0, process = 0;
    for (int batch = 0; batch < BATCHES; batch++) {
        if (hosts > 1 && rank < 2)
            keep_best(&process, bounce_with_process(rank));
        MOC_Start_cells(bounce_with_cell, rank == 0 ? 2 : 0, 0, results);
        MOC_Join_cells();
        keep_best(&cell, results->seconds);
        MOC_Start_cells(bounce_with_host, rank == 0, 0, NULL);
        keep_best(&host, rank == 0 ? bounce(hosts, 1) : 0);
        MOC_Join_cells();
    }
    if (rank == 0 && hosts > 1)
        printf("process-process-round-trip-locked %.3f us\n", process * 1e6);
    if (rank == 0)
        printf("cell-cell-round-trip %.3f us\nhost-cell-round-trip %.3f us\n", cell * 1e6,
               host * 1e6);
}

static void time_long_messages(int rank, int cells, struct results *results)
{
    double best = 0, none = 0, slowest;
    MOC_Start_cells(exchange, cells, 0, results);
    for (int batch = 0; batch < BATCHES; batch++) {
        MOC_Barrier(MOC_COMM_WORLD);
        MOC_Allreduce(&none, &slowest, 1, MOC_DOUBLE, MOC_MAX, MOC_COMM_WORLD);
        keep_best(&best, slowest);
    }
    MOC_Join_cells();
    if (rank == 0)
        printf("long-messages %.1f GB/s\n", (double)cells * LONG_BYTES / best / 1e9);
}

int main(int argc, char **argv)
{
    int rank, hosts;
    struct results *results;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &hosts);
    if (hosts > 1 && rank < 2)
        time_mpi_alone(rank);
    MOC_Init(&argc, &argv);
    int cells = rank > 0 ? 0 : argc > 1 ? atoi(argv[1]) : 2;
    MOC_Alloc_mem(sizeof *results + 2UL * (size_t)cells * LONG_BYTES, &results);
    time_round_trips(rank, hosts, results);
    time_long_messages(rank, cells, results);
    MOC_Free_mem(results);
    MOC_Finalize();
    return MPI_Finalize();
}
