/* Heat spreading over a plate, on cells that keep their rows in their local stores.
 *
 *   mpicc -O2 stencil.c -o stencil && mpiexec -n 2 ./stencil 4     4 threads in each process
 *   nvcc -O2 -x cu stencil.c -I$PREFIX/include -L$PREFIX/lib -lmpi_abi -o stencil     on a GPU
 *
 * Before each step, a cell swaps its first and last row with its neighbours. At the end, each sends
 * its rows to rank 0, a host, which compares them with a run of the whole plate on its own.
 */
#include <moc.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 128, ROWS = 16 /* for each cell */, STEPS = 200, HOT = 100 };

/* A band has a halo row above and below it. */
struct store {
    double bands[2][ROWS + 2][WIDTH];
    int now;
};

/* The first and the last column keep their values. */
static MOC_CELL double relaxed(const double *point, int column)
{
    if (column == 0 || column == WIDTH - 1)
        return *point;
    return (point[-WIDTH] + point[WIDTH] + point[-1] + point[1]) / 4;
}

static MOC_CELL void clear_point(int index, void *data)
{
    struct store *store = (struct store *)data;
    int row = index / WIDTH, column = index % WIDTH;
    store->bands[0][row][column] = store->bands[1][row][column] = column == 0 ? HOT : 0;
}

static MOC_CELL void relax_point(int index, void *data)
{
    struct store *store = (struct store *)data;
    int row = 1 + index / WIDTH, column = index % WIDTH;
    store->bands[!store->now][row][column] =
        relaxed(&store->bands[store->now][row][column], column);
}

static MOC_CELL void run_band(const MOC_Cell *cell)
{
    struct store *store = (struct store *)cell->store;
    int rank, size;
    MOC_Comm_rank(MOC_COMM_WORLD, &rank);
    MOC_Comm_size(MOC_COMM_WORLD, &size);
    int above = rank > cell->hosts ? rank - 1 : MOC_PROC_NULL;
    int below = rank + 1 < size ? rank + 1 : MOC_PROC_NULL;

    store->now = 0;
    MOC_Parallel_for((ROWS + 2) * WIDTH, clear_point, store);
    for (int step = 0; step < STEPS; step++) {
        double(*band)[WIDTH] = store->bands[store->now];
        MOC_Sendrecv(band[1], WIDTH, MOC_DOUBLE, above, 0, band[ROWS + 1], WIDTH, MOC_DOUBLE, below,
                     0, MOC_COMM_WORLD, MOC_STATUS_IGNORE);
        MOC_Sendrecv(band[ROWS], WIDTH, MOC_DOUBLE, below, 0, band[0], WIDTH, MOC_DOUBLE, above, 0,
                     MOC_COMM_WORLD, MOC_STATUS_IGNORE);
        MOC_Parallel_for(ROWS * WIDTH, relax_point, store);
        store->now = !store->now;
    }
    MOC_Send(store->bands[store->now][1], ROWS * WIDTH, MOC_DOUBLE, 0, 0, MOC_COMM_WORLD);
}

/* Returns the plate, with a border row above and below it. */
static double *run_serially(int rows)
{
    int points = (rows + 2) * WIDTH;
    double *now = (double *)calloc((size_t)points, sizeof *now);
    double *next = (double *)calloc((size_t)points, sizeof *next);
    if (!now || !next)
        exit(1);
    for (int at = 0; at < points; at += WIDTH)
        now[at] = next[at] = HOT;
    for (int step = 0; step < STEPS; step++) {
        double *old = now;
        for (int at = WIDTH; at < points - WIDTH; at++)
            next[at] = relaxed(&now[at], at % WIDTH);
        now = next;
        next = old;
    }
    free(next);
    return now;
}

static int count_differences(int first_cell, int cells)
{
    static double band[ROWS * WIDTH];
    double *plate = run_serially(cells * ROWS);
    int differences = 0;
    for (int cell = 0; cell < cells; cell++) {
        MOC_Recv(band, ROWS * WIDTH, MOC_DOUBLE, first_cell + cell, 0, MOC_COMM_WORLD,
                 MOC_STATUS_IGNORE);
        for (int at = 0; at < ROWS * WIDTH; at++)
            differences += band[at] != plate[(cell * ROWS + 1) * WIDTH + at];
    }
    free(plate);
    return differences;
}

int main(int argc, char **argv)
{
    int rank, hosts, size, differences = 0;
    MOC_Init(&argc, &argv);
    MOC_Comm_rank(MOC_COMM_WORLD, &rank);
    MOC_Comm_size(MOC_COMM_WORLD, &hosts);
    MOC_Start_cells(run_band, argc > 1 ? atoi(argv[1]) : 4, sizeof(struct store), NULL);
    MOC_Comm_size(MOC_COMM_WORLD, &size);
    if (rank == 0) {
        differences = count_differences(hosts, size - hosts);
        printf("%d cells, %d hosts: %d points differ from the serial run\n", size - hosts, hosts,
               differences);
    }
    MOC_Finalize();
    return differences != 0;
}
