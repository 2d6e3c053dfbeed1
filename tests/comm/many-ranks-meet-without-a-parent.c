// ranks: 120
/* So many that the last round of their exchange needs more than one packet. */
#include "check.h"

int main(void)
{
    MPI_Session session;
    MPI_Group world, reversed;
    MPI_Comm comm;
    int size, rank, old_rank, sum;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &world);
    MPI_Group_size(world, &size);
    MPI_Group_rank(world, &old_rank);
    MPI_Group_range_incl(world, 1, (int[][3]){{size - 1, 0, -1}}, &reversed);

    /* So that no two ranks have the same context id, and any offer in a wrong place shows. */
    MPI_Group self;
    MPI_Group_from_session_pset(session, "mpi://SELF", &self);
    for (int i = 0; i < old_rank; i++) {
        MPI_Comm_create_from_group(self, "own", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
        MPI_Comm_free(&comm);
    }

    MPI_Comm_create_from_group(reversed, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_rank(comm, &rank);
    CHECK_EQ(rank, size - 1 - old_rank);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm);
    CHECK_EQ(sum, size * (size - 1) / 2);
    MPI_Sendrecv(&rank, 1, MPI_INT, (rank + 1) % size, 0, &sum, 1, MPI_INT, MPI_ANY_SOURCE, 0, comm,
                 MPI_STATUS_IGNORE);
    CHECK_EQ(sum, (rank + size - 1) % size);
    MPI_Comm_free(&comm);
    MPI_Group_free(&self);
    MPI_Group_free(&reversed);
    MPI_Group_free(&world);
    MPI_Session_finalize(&session);
    return 0;
}
