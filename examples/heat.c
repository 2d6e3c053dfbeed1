/* Heat spreading over a square plate whose top edge is hot, on any number of ranks.
 *
 *   mpicc -O2 heat.c -o heat && mpiexec -n 4 ./heat
 *
 * Each rank owns a tile with a border one cell wide, which it refills from its neighbours before
 * each step. At the end, each compares its tile with a run of the whole plate on its own.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 240, STEPS = 500 };

struct tile {
    int top, left, rows, columns; /* its place on the plate */
    double *now, *next;
};

static double *cell(const struct tile *tile, double *cells, int row, int column)
{
    return &cells[(row + 1) * (tile->columns + 2) + column + 1];
}

static struct tile make_tile(int top, int left, int rows, int columns)
{
    size_t cells = (size_t)(rows + 2) * (size_t)(columns + 2);
    struct tile tile = {
        top, left, rows, columns, calloc(cells, sizeof(double)), calloc(cells, sizeof(double))};
    if (!tile.now || !tile.next) {
        fputs("heat: out of memory\n", stderr);
        exit(1);
    }
    for (int column = 0; top == 0 && column < columns; column++)
        *cell(&tile, tile.now, -1, column) = *cell(&tile, tile.next, -1, column) = 100;
    return tile;
}

static void step(struct tile *tile)
{
    double *now = tile->now;
    for (int row = 0; row < tile->rows; row++)
        for (int column = 0; column < tile->columns; column++)
            *cell(tile, tile->next, row, column) =
                (*cell(tile, now, row - 1, column) + *cell(tile, now, row + 1, column) +
                 *cell(tile, now, row, column - 1) + *cell(tile, now, row, column + 1)) /
                4;
    tile->now = tile->next;
    tile->next = now;
}

/* Sends one edge to a neighbour, and fills the opposite border from the other neighbour. */
static void shift(MPI_Comm grid, int dimension, int direction, double *edge, double *border,
                  MPI_Datatype type)
{
    int from, to;
    MPI_Cart_shift(grid, dimension, direction, &from, &to);
    MPI_Sendrecv(edge, 1, type, to, 0, border, 1, type, from, 0, grid, MPI_STATUS_IGNORE);
}

static void run_in_parallel(struct tile *tile, MPI_Comm grid)
{
    MPI_Datatype row, column;
    MPI_Type_contiguous(tile->columns, MPI_DOUBLE, &row);
    MPI_Type_vector(tile->rows, 1, tile->columns + 2, MPI_DOUBLE, &column);
    MPI_Type_commit(&row);
    MPI_Type_commit(&column);
    for (int done = 0; done < STEPS; done++) {
        double *now = tile->now;
        shift(grid, 0, +1, cell(tile, now, tile->rows - 1, 0), cell(tile, now, -1, 0), row);
        shift(grid, 0, -1, cell(tile, now, 0, 0), cell(tile, now, tile->rows, 0), row);
        shift(grid, 1, +1, cell(tile, now, 0, tile->columns - 1), cell(tile, now, 0, -1), column);
        shift(grid, 1, -1, cell(tile, now, 0, 0), cell(tile, now, 0, tile->columns), column);
        step(tile);
    }
    MPI_Type_free(&row);
    MPI_Type_free(&column);
}

static int differences_from_serial(const struct tile *tile)
{
    struct tile plate = make_tile(0, 0, SIDE, SIDE);
    for (int done = 0; done < STEPS; done++)
        step(&plate);
    int differences = 0;
    for (int row = 0; row < tile->rows; row++)
        for (int column = 0; column < tile->columns; column++)
            differences += *cell(tile, tile->now, row, column) !=
                           *cell(&plate, plate.now, tile->top + row, tile->left + column);
    free(plate.now);
    free(plate.next);
    return differences;
}

int main(int argc, char **argv)
{
    int ranks, rank, shape[2] = {0, 0}, place[2], differences;
    MPI_Comm grid;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, 2, shape);
    MPI_Cart_create(MPI_COMM_WORLD, 2, shape, (int[]){0, 0}, 1, &grid);
    MPI_Comm_rank(grid, &rank);
    MPI_Cart_coords(grid, rank, 2, place);

    int top = SIDE * place[0] / shape[0], bottom = SIDE * (place[0] + 1) / shape[0];
    int left = SIDE * place[1] / shape[1], right = SIDE * (place[1] + 1) / shape[1];
    struct tile tile = make_tile(top, left, bottom - top, right - left);
    run_in_parallel(&tile, grid);

    differences = differences_from_serial(&tile);
    MPI_Allreduce(MPI_IN_PLACE, &differences, 1, MPI_INT, MPI_SUM, grid);
    if (rank == 0)
        printf(
            "%d steps of a %d x %d plate on %d x %d ranks: %d cells differ from the serial run\n",
            STEPS, SIDE, SIDE, shape[0], shape[1], differences);
    free(tile.now);
    free(tile.next);
    MPI_Comm_free(&grid);
    MPI_Finalize();
    return differences != 0;
}
