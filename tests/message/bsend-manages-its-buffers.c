// ranks: 2
#include "check.h"

#define WORLD MPI_COMM_WORLD

/* Longer than anything that can leave before its receive is posted. */
enum { LONG = 200000, ONE = LONG + MPI_BSEND_OVERHEAD, GO = 99 };

static char data[3 * LONG], space[3 * ONE + 1];
static MPI_Comm comm;

static int bsend(int bytes, int tag)
{
    fill_pattern(data, (size_t)bytes, (unsigned)tag);
    int error = MPI_Bsend(data, bytes, MPI_CHAR, 1, tag, comm);
    memset(data, 0, (size_t)bytes);
    return error;
}

/* Rank 1 only receives what rank 0 tells it to, and says when it has. */
static void serve(void)
{
    for (int tag, bytes;;) {
        MPI_Status status;
        MPI_Recv(&tag, 1, MPI_INT, 0, GO, WORLD, MPI_STATUS_IGNORE);
        if (tag < 0)
            return;
        MPI_Recv(data, sizeof data, MPI_CHAR, 0, tag, comm, &status);
        MPI_Get_count(&status, MPI_CHAR, &bytes);
        CHECK(bytes >= LONG && has_pattern(data, (size_t)bytes, (unsigned)tag));
        MPI_Send(NULL, 0, MPI_INT, 0, GO, WORLD);
    }
}

static void release(int tag)
{
    MPI_Send(&tag, 1, MPI_INT, 1, GO, WORLD);
    if (tag >= 0)
        MPI_Recv(NULL, 0, MPI_INT, 1, GO, WORLD, MPI_STATUS_IGNORE);
}

static void freed_space_is_used_again_wherever_it_lies(void)
{
    void *detached;
    int size;
    CHECK_ERROR(bsend(4, 0), MPI_ERR_BUFFER, "no buffer is attached");
    CHECK_EQ(MPI_Bsend(data, 4, MPI_CHAR, MPI_PROC_NULL, 0, comm), MPI_SUCCESS);
    MPI_Buffer_attach(space + 1, 3 * ONE);
    CHECK_ERROR(MPI_Buffer_attach(data, 100), MPI_ERR_BUFFER, "attached already");
    for (int tag = 1; tag <= 3; tag++)
        CHECK_EQ(bsend(LONG, tag), MPI_SUCCESS);
    CHECK_ERROR(bsend(LONG, 4), MPI_ERR_BUFFER, "3 earlier messages");
    release(1), release(3);
    CHECK_EQ(bsend(2 * LONG, 4), MPI_SUCCESS);
    release(4), release(2);
    CHECK_EQ(bsend(3 * LONG, 5), MPI_SUCCESS);
    release(5);
    MPI_Buffer_detach(&detached, &size);
    CHECK(detached == space + 1 && size == 3 * ONE);
}

/* The receiver waits, but pauses at some point of every other message. */
static void a_waiting_receiver_gets_the_bytes_as_they_were(void)
{
    MPI_Request request;
    MPI_Buffer_attach(space, 3 * ONE);
    for (int tag = 0, done; tag < 20; tag++) {
        data[0] = 0;
        if (world_rank() == 1)
            MPI_Irecv(data, sizeof data, MPI_CHAR, 0, tag, comm, &request);
        MPI_Barrier(WORLD);
        if (world_rank() == 0) {
            CHECK_EQ(bsend(3 * LONG, tag), MPI_SUCCESS);
            MPI_Buffer_flush();
            continue;
        }
        for (done = 0; tag % 2 && !done && !data[0];)
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        usleep(tag % 2 * 1000);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(has_pattern(data, sizeof data, (unsigned)tag));
    }
    MPI_Buffer_detach(&(void *){NULL}, &(int){0});
}

static void check_flush(MPI_Request *flush)
{
    int done;
    CHECK_EQ(bsend(LONG, 2), MPI_SUCCESS);
    MPI_Test(flush, &done, MPI_STATUS_IGNORE);
    CHECK(!done);
    release(1);
    MPI_Wait(flush, MPI_STATUS_IGNORE);
    release(2);
}

/* Each buffer in turn is the only one large enough, so a send shows which was chosen. */
static void the_nearest_buffer_serves(MPI_Session session)
{
    static char tiny[2][MPI_BSEND_OVERHEAD];
    MPI_Request flush;
    MPI_Count large;
    void *detached;
    int size;
    MPI_Buffer_attach_c(MPI_BUFFER_AUTOMATIC, 0);
    bsend(LONG, 1), MPI_Buffer_iflush(&flush), check_flush(&flush);
    CHECK_EQ(MPI_Buffer_flush(), MPI_SUCCESS);

    MPI_Session_attach_buffer(session, tiny[0], sizeof tiny[0]);
    CHECK_EQ(bsend(LONG, 1), MPI_ERR_BUFFER);
    MPI_Session_detach_buffer(session, &detached, &size), CHECK(detached == tiny[0]);
    MPI_Session_attach_buffer_c(session, space, sizeof space);
    bsend(LONG, 1), MPI_Session_iflush_buffer(session, &flush), check_flush(&flush);
    CHECK_EQ(MPI_Session_flush_buffer(session), MPI_SUCCESS);

    MPI_Comm_attach_buffer(comm, tiny[1], sizeof tiny[1]);
    CHECK_EQ(bsend(LONG, 1), MPI_ERR_BUFFER);
    MPI_Comm_detach_buffer(comm, &detached, &size), CHECK(detached == tiny[1]);
    MPI_Comm_attach_buffer_c(comm, MPI_BUFFER_AUTOMATIC, 0);
    bsend(LONG, 1), MPI_Comm_iflush_buffer(comm, &flush), check_flush(&flush);
    CHECK_EQ(MPI_Comm_flush_buffer(comm), MPI_SUCCESS);

    MPI_Comm_detach_buffer_c(comm, &detached, &large), CHECK(detached == MPI_BUFFER_AUTOMATIC);
    MPI_Session_detach_buffer_c(session, &detached, &large), CHECK_EQ(large, sizeof space);
    MPI_Buffer_detach_c(&detached, &large), CHECK(detached == MPI_BUFFER_AUTOMATIC);
}

/* The first few go straight out, one only in part, and the rest from the buffer at finalize. */
static void finalize_delivers_the_rest(void)
{
    enum { EACH = 50000, MESSAGES = 11 };
    comm = WORLD;
    if (world_rank() == 0)
        MPI_Buffer_attach(space, sizeof space);
    else
        usleep(100000);
    for (int tag = 0; tag < MESSAGES; tag++) {
        if (world_rank() == 0) {
            CHECK_EQ(bsend(EACH, tag), MPI_SUCCESS);
        } else {
            MPI_Recv(data, EACH, MPI_CHAR, 0, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
            CHECK(has_pattern(data, EACH, (unsigned)tag));
        }
    }
    MPI_Finalize();
    memset(space, 0, sizeof space);
}

int main(void)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Init(NULL, NULL);
    return_errors();
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "buffers", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm);
    if (world_rank() == 0) {
        freed_space_is_used_again_wherever_it_lies();
        the_nearest_buffer_serves(session);
        release(-1);
    } else {
        serve();
    }
    a_waiting_receiver_gets_the_bytes_as_they_were();
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
    finalize_delivers_the_rest();
    return 0;
}
