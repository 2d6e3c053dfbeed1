// helper
/* Both ranks broadcast, after argv[1] barriers, on MPI_COMM_WORLD or with argv[2] on a copy. */
#include "check.h"

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm comm = MPI_COMM_WORLD;
    int value = 1;
    if (argc > 2)
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--)
        MPI_Barrier(comm);
    MPI_Bcast(&value, 1, MPI_INT, world_rank(), comm);
    MPI_Barrier(MPI_COMM_WORLD);
    if (argc > 2)
        MPI_Comm_free(&comm);
    return MPI_Finalize();
}
