// ranks: 2 4 8
// The last rank comes late, so its barrier is over at once, with all the messages still in a ring.
#include "check.h"

enum { MESSAGES = 6, BYTES = 20000 };

static char data[MESSAGES][BYTES];
static int rank, last;

static void pass_messages(MPI_Comm comm, unsigned seed)
{
    for (unsigned i = 0; rank == last && i < MESSAGES; i++) {
        MPI_Request request;
        MPI_Irecv(data[i], BYTES, MPI_CHAR, 0, 0, comm, &request);
        MPI_Request_free(&request);
    }
    for (int i = 0; i < 100; i++)
        MPI_Barrier(comm); /* so that it has a board */
    usleep(rank == last ? 100000 : 20000);
    for (unsigned i = 0; rank == 0 && i < MESSAGES; i++) {
        fill_pattern(data[i], BYTES, seed + i);
        MPI_Send(data[i], BYTES, MPI_CHAR, last, 0, comm);
    }
}

static void check_messages(unsigned seed)
{
    for (unsigned i = 0; rank == last && i < MESSAGES; i++)
        CHECK(has_pattern(data[i], BYTES, seed + i));
}

/* Without a network, one test finds all that was sent before a barrier. */
static void test_once(int bytes)
{
    MPI_Request requests[MESSAGES];
    for (int i = 0; rank == last && i < MESSAGES; i++)
        MPI_Irecv(data[i], bytes, MPI_CHAR, 0, 1, MPI_COMM_WORLD, &requests[i]);
    usleep(rank == last ? 100000 : 0);
    for (int i = 0; rank == 0 && i < MESSAGES; i++)
        MPI_Send(data[i], bytes, MPI_CHAR, last, 1, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank != last)
        return;
    int flag;
    MPI_Testall(MESSAGES, requests, &flag, MPI_STATUSES_IGNORE);
    CHECK(flag || getenv("PARCELL_TRANSPORT"));
    MPI_Waitall(MESSAGES, requests, MPI_STATUSES_IGNORE);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    rank = world_rank();
    MPI_Comm_size(MPI_COMM_WORLD, &last);
    last--;
    for (int i = 0; i < 100; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    if (last == 1)
        test_once(BYTES);
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    pass_messages(comm, 10);
    MPI_Comm_disconnect(&comm);
    check_messages(10);
    pass_messages(MPI_COMM_WORLD, 20);
    MPI_Finalize();
    check_messages(20);
    return 0;
}
