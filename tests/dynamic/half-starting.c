// helper
/* Spawns two of itself, of which the second has a session and never calls MPI_Init. */
#include "check.h"

int main(int argc, char **argv)
{
    if (argc > 1) {
        MPI_Session session;
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        return MPI_Session_finalize(&session);
    }
    MPI_Comm other;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL)
        MPI_Comm_spawn_multiple(2, (char *[]){argv[0], argv[0]},
                                (char **[]){(char *[]){NULL}, (char *[]){"session", NULL}},
                                (int[]){1, 1}, (MPI_Info[]){MPI_INFO_NULL, MPI_INFO_NULL}, 0,
                                MPI_COMM_WORLD, &other, MPI_ERRCODES_IGNORE);
    return MPI_Finalize();
}
