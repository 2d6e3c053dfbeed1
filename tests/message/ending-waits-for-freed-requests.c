// ranks: 2
// env: PARCELL_SINGLE_COPY=off
/* After each call that ends something, the sender overwrites its buffer at once. */
#include "check.h"

enum { BYTES = 4 << 20 };

static char data[BYTES];

static void start_and_free(MPI_Comm comm, unsigned seed)
{
    MPI_Request request;
    fill_pattern(data, BYTES, world_rank() == 0 ? seed : 0);
    if (world_rank() == 0)
        MPI_Isend(data, BYTES, MPI_CHAR, 1, 0, comm, &request);
    else
        MPI_Irecv(data, BYTES, MPI_CHAR, 0, 0, comm, &request);
    MPI_Request_free(&request);
}

static void check_ended(int rank, unsigned seed)
{
    CHECK(has_pattern(data, BYTES, seed));
    if (rank == 0)
        memset(data, 0, BYTES);
}

/* The communicator is gone before its session ends. */
static void end_a_session(int rank)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Request request;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "ending", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    if (rank == 0) {
        fill_pattern(data, BYTES, 3);
        MPI_Isend(data, BYTES, MPI_CHAR, 1, 0, comm, &request);
        MPI_Request_free(&request);
    } else {
        usleep(50000);
        MPI_Recv(data, BYTES, MPI_CHAR, 0, 0, comm, MPI_STATUS_IGNORE);
    }
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
    check_ended(rank, 3);
}

/* The receiver says, outside MPI, when it has everything that once overflowed the ring. */
static void a_rank_that_only_sends_empties_its_backlog(int rank)
{
    enum { BURST = 200, EACH = 1000 };
    MPI_Request request;
    int count = 0;
    if (rank == 1)
        usleep(50000);
    for (; rank == 0 && (count < BURST || access("received", F_OK) != 0); count++) {
        MPI_Isend(data, EACH, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
        MPI_Request_free(&request);
        usleep(count < BURST ? 0 : 1000);
    }
    for (int i = 0; rank == 1 && i < BURST; i++)
        MPI_Recv(data, EACH, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        fclose(fopen("received", "w"));
    MPI_Bcast(&count, 1, MPI_INT, 0, MPI_COMM_WORLD);
    for (int i = BURST; rank == 1 && i < count; i++)
        MPI_Recv(data, EACH, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(void)
{
    MPI_Comm comm;
    MPI_Init(NULL, NULL);
    int rank = world_rank();
    a_rank_that_only_sends_empties_its_backlog(rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    start_and_free(comm, 1);
    MPI_Comm_disconnect(&comm);
    check_ended(rank, 1);
    start_and_free(MPI_COMM_WORLD, 2);
    MPI_Finalize();
    check_ended(rank, 2);
    end_a_session(rank);
    return 0;
}
