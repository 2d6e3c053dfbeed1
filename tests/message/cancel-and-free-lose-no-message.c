// ranks: 2
#include "check.h"

#include <fcntl.h>

#define WORLD MPI_COMM_WORLD

enum { LONG = 300000, MARK = 9 };

static char data[LONG];

static bool cancel(MPI_Request *request)
{
    MPI_Status status;
    int cancelled;
    MPI_Cancel(request);
    MPI_Wait(request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    return cancelled;
}

/* Rank 1 stays outside the library until rank 0 calls this too. */
static void meet_outside(const char *name)
{
    if (world_rank() == 0)
        close(open(name, O_CREAT | O_WRONLY, 0600));
    while (access(name, F_OK) != 0)
        usleep(1000);
}

static void a_cancelled_receive_takes_nothing(void)
{
    int never = -1, got = -1, peer = 1 - world_rank();
    MPI_Request request;
    MPI_Recv_init(&never, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &request);
    MPI_Start(&request);
    CHECK(cancel(&request));
    MPI_Barrier(WORLD);
    MPI_Sendrecv(&peer, 1, MPI_INT, peer, 0, &got, 1, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE);
    CHECK(never == -1 && got == world_rank());
    MPI_Start(&request);
    MPI_Ssend(&peer, 1, MPI_INT, peer, 0, WORLD);
    MPI_Barrier(WORLD);
    CHECK(!cancel(&request) && never == world_rank());
    MPI_Request_free(&request);
    MPI_Barrier(WORLD);
}

static void an_unmatched_send_is_cancelled_without_the_receiver(void)
{
    MPI_Request seen, unseen;
    MPI_Status status;
    if (world_rank() == 0)
        MPI_Isend(data, LONG, MPI_CHAR, 1, 1, WORLD, &seen);
    else
        MPI_Probe(0, 1, WORLD, &status);
    MPI_Barrier(WORLD);
    if (world_rank() == 0) {
        MPI_Issend(data, 4, MPI_CHAR, 1, 2, WORLD, &unseen);
        CHECK(cancel(&seen) && cancel(&unseen));
        MPI_Send(NULL, 0, MPI_CHAR, 1, MARK, WORLD);
    }
    meet_outside("cancelled");
    if (world_rank() == 1) {
        MPI_Recv(data, LONG, MPI_CHAR, 0, MPI_ANY_TAG, WORLD, &status);
        CHECK_EQ(status.MPI_TAG, MARK);
    }
}

/* Far more than a ring holds, so that most wait in the backlog. */
static void each_send_is_either_cancelled_or_received(void)
{
    enum { COUNT = 5000 };
    static MPI_Request requests[COUNT];
    static int numbers[COUNT];
    int sent = 0, received = 0;
    for (int i = 0; world_rank() == 0 && i < COUNT; i++) {
        numbers[i] = i;
        MPI_Isend(&numbers[i], 1, MPI_INT, 1, 0, WORLD, &requests[i]);
    }
    for (int i = 0; world_rank() == 0 && i < COUNT; i++)
        sent += !cancel(&requests[i]);
    meet_outside("flooded");
    if (world_rank() == 0) {
        CHECK(sent < COUNT);
        MPI_Send(&sent, 1, MPI_INT, 1, MARK, WORLD);
        return;
    }
    for (MPI_Status status = {0}; status.MPI_TAG != MARK; received++) {
        MPI_Recv(&sent, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD, &status);
        CHECK_EQ(sent, received);
    }
}

/* Sooner or later one of these is only partly in the ring. */
static void a_wait_after_cancel_never_needs_the_receiver(void)
{
    enum { COUNT = 40, BYTES = 20000 };
    unsigned sent = 0;
    MPI_Barrier(WORLD);
    for (int i = 0; world_rank() == 0 && i < COUNT; i++) {
        MPI_Request request;
        fill_pattern(data, BYTES, sent);
        MPI_Isend(data, BYTES, MPI_CHAR, 1, 0, WORLD, &request);
        sent += !cancel(&request);
    }
    meet_outside("waited");
    MPI_Bcast(&sent, 1, MPI_UNSIGNED, 0, WORLD);
    for (unsigned i = 0; world_rank() == 1 && i < sent; i++) {
        MPI_Recv(data, BYTES, MPI_CHAR, 0, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK(has_pattern(data, BYTES, i));
    }
}

static void a_probed_out_send_cannot_be_cancelled(void)
{
    MPI_Request request;
    MPI_Message message;
    fill_pattern(data, LONG, (unsigned)world_rank());
    if (world_rank() == 0) {
        MPI_Isend(data, LONG, MPI_CHAR, 1, 0, WORLD, &request);
        MPI_Barrier(WORLD);
        CHECK(!cancel(&request));
    } else {
        MPI_Mprobe(0, 0, WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Barrier(WORLD);
        MPI_Mrecv(data, LONG, MPI_CHAR, &message, MPI_STATUS_IGNORE);
        CHECK(has_pattern(data, LONG, 0));
    }
}

/* The request, its type and its communicator are all freed, and then the sender finalizes. */
static void a_freed_send_still_arrives(void)
{
    MPI_Comm comm;
    MPI_Datatype type;
    MPI_Request request;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Type_vector(LONG / 4, 2, 4, MPI_CHAR, &type);
    MPI_Type_commit(&type);
    if (world_rank() == 0) {
        MPI_Isend(data, 1, type, 1, 0, comm, &request);
        MPI_Request_free(&request);
    } else {
        memset(data, 0, LONG);
        usleep(50000);
        MPI_Irecv(data, 1, type, 0, 0, comm, &request);
    }
    MPI_Type_free(&type);
    MPI_Comm_free(&comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (size_t at = 0; world_rank() == 1 && at < LONG; at++)
        CHECK_EQ((unsigned char)data[at], at % 4 < 2 ? pattern_byte(0, at) : 0);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    a_cancelled_receive_takes_nothing();
    an_unmatched_send_is_cancelled_without_the_receiver();
    MPI_Barrier(WORLD);
    each_send_is_either_cancelled_or_received();
    a_wait_after_cancel_never_needs_the_receiver();
    a_probed_out_send_cannot_be_cancelled();
    a_freed_send_still_arrives();
    MPI_Finalize();
    return 0;
}
