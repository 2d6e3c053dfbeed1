// ranks: 1 2
// threads
/* MPI is at its lowest thread level, and the cells start anew for each case. */
#include "cells.h"

#include <mpi.h>
#include <unistd.h>

enum { CELLS = 2, SIZE = 300000, FLOOD = 5000, MANY = 330 };

/* The first and the last cell talk, and then the last tells its host. */
static MOC_CELL void talk(const MOC_Cell *cell)
{
    struct self self = self_of(cell);
    int first = self.hosts, last = self.size - 1;
    if (self.rank == first) {
        fill(self.heap, SIZE, 1);
        MOC_Ssend(self.heap, SIZE, MOC_BYTE, last, 0, WORLD);
    } else if (self.rank == last) {
        MOC_Recv(self.heap, SIZE, MOC_BYTE, first, 0, WORLD, IGNORE);
        MOC_Ssend(self.heap, SIZE, MOC_BYTE, cell->host, 1, WORLD);
    }
}

/* Rank 0 makes no call until the last host has heard from its cell, or only a blocked MPI call. */
static void host_is_elsewhere(struct setting *setting, int hosts, bool computes)
{
    MOC_Start_cells(talk, CELLS, 0, setting);
    struct self self = host_self(hosts, 0);
    int last = hosts - 1, total;
    if (self.rank == last) {
        MOC_Recv(self.heap, SIZE, MOC_BYTE, MOC_ANY_SOURCE, 1, WORLD, IGNORE);
        CHECK(holds(self.heap, SIZE, 1));
        FILE *sign = computes ? fopen("heard", "w") : NULL;
        CHECK(!computes || (sign && fclose(sign) == 0));
    }
    while (computes && access("heard", F_OK) != 0)
        usleep(1000);
    MPI_Allreduce(&self.size, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQ(total, hosts * self.size);
    MOC_Join_cells();
}

/* The first cell takes nothing of the flood until it has heard from a rank that the flood passes.
 */
static MOC_CELL void flood(const MOC_Cell *cell)
{
    struct self self = self_of(cell);
    int first = self.hosts, last = self.size - 1, number;
    for (int i = 0; self.rank == last && i < FLOOD; i++) {
        MOC_Send(&i, 1, MOC_INT, first, 0, WORLD);
        if (i == 200)
            MOC_Send(NULL, 0, MOC_INT, 0, 0, WORLD);
    }
    if (self.rank != first)
        return;
    MOC_Recv(NULL, 0, MOC_INT, MOC_ANY_SOURCE, 1, WORLD, IGNORE);
    for (int i = 0; i < FLOOD; i++) {
        MOC_Recv(&number, 1, MOC_INT, last, 0, WORLD, IGNORE);
        CHECK_EQ(number, i);
    }
}

static void a_flood_is_held_back(struct setting *setting, int hosts)
{
    MOC_Start_cells(flood, CELLS, 0, setting);
    if (host_self(hosts, 0).rank == 0) {
        MOC_Recv(NULL, 0, MOC_INT, MOC_ANY_SOURCE, 0, WORLD, IGNORE);
        MOC_Send(NULL, 0, MOC_INT, hosts, 1, WORLD);
    }
    MOC_Join_cells();
}

/* It returns while its message is still in the buffer. */
static MOC_CELL void leave_a_message(const MOC_Cell *cell)
{
    struct self self = self_of(cell);
    MOC_Buffer_attach(self.heap + SIZE, SIZE + MOC_BSEND_OVERHEAD);
    fill(self.heap, SIZE, cell->index);
    MOC_Bsend(self.heap, SIZE, MOC_BYTE, cell->host, cell->index, WORLD);
}

static void buffered_messages_outlive_their_cells(struct setting *setting, int hosts)
{
    MOC_Start_cells(leave_a_message, CELLS, 0, setting);
    struct self self = host_self(hosts, 0);
    for (int cell = 0; cell < CELLS; cell++) {
        MOC_Recv(self.heap, SIZE, MOC_BYTE, MOC_ANY_SOURCE, cell, WORLD, IGNORE);
        CHECK(holds(self.heap, SIZE, cell));
    }
    MOC_Join_cells();
}

static MOC_CELL void report(const MOC_Cell *cell)
{
    int rank;
    (void)cell;
    MOC_Comm_rank(WORLD, &rank);
    MOC_Send(&rank, 1, MOC_INT, 0, rank, WORLD);
}

/* So many that a cell keeps its table of peers in main memory. A small GPU may refuse them. */
static void ranks_and_tags_pass_255(int hosts)
{
    MOC_Status status;
    MOC_Comm_set_errhandler(WORLD, MOC_ERRORS_RETURN);
    int error = MOC_Start_cells(report, MANY / hosts, 0, NULL), number;
#ifdef __CUDACC__
    if (error == MOC_ERR_OTHER)
        return;
#endif
    CHECK_EQ(error, MOC_SUCCESS);
    struct self self = host_self(hosts, 0);
    for (int rank = self.size - 1; self.rank == 0 && rank >= hosts; rank--) {
        MOC_Recv(&number, 1, MOC_INT, rank, MOC_ANY_TAG, WORLD, &status);
        CHECK(number == rank && status.MOC_SOURCE == rank && status.MOC_TAG == rank);
    }
    MOC_Join_cells();
}

int main(int argc, char **argv)
{
    int hosts, rank, own_rank, ended;
    MPI_Init(&argc, &argv);
    MOC_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &hosts);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MOC_Comm_rank(WORLD, &own_rank);
    CHECK_EQ(own_rank, rank);
    struct setting *setting = make_setting(CELLS);
    host_is_elsewhere(setting, hosts, false);
    host_is_elsewhere(setting, hosts, true);
    a_flood_is_held_back(setting, hosts);
    buffered_messages_outlive_their_cells(setting, hosts);
#if !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
    ranks_and_tags_pass_255(hosts);
#else
    (void)ranks_and_tags_pass_255;
#endif
    MOC_Free_mem(setting);
    MOC_Finalize();
    MPI_Finalized(&ended);
    return ended || MPI_Barrier(MPI_COMM_WORLD) || MPI_Finalize();
}
