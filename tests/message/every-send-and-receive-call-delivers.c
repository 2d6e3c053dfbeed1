// ranks: 2 3
// env: PARCELL_CHECK=1
#include "check.h"

#define WORLD MPI_COMM_WORLD

enum { TAG = 7, LONGEST = 100000 };

/* Each call sends to the right around a ring, and receives from the left. */
static int left, right, length;
static unsigned turn;
static char out[LONGEST], in[LONGEST + 1];
static MPI_Request sending, receiving;
static MPI_Status status;

static void prepare(void)
{
    turn++;
    fill_pattern(out, (size_t)length, turn * 8 + (unsigned)world_rank());
    memset(in, 0, (size_t)length + 1);
    status = (MPI_Status){.MPI_SOURCE = -77, .MPI_ERROR = 1234};
}

static void check_arrival(const char *buffer)
{
    int count;
    MPI_Count large;
    MPI_Get_count(&status, MPI_CHAR, &count);
    MPI_Get_count_c(&status, MPI_CHAR, &large);
    CHECK_EQ(count, length);
    CHECK_EQ(large, length);
    CHECK_EQ(status.MPI_SOURCE, left);
    CHECK_EQ(status.MPI_TAG, TAG);
    CHECK_EQ(status.MPI_ERROR, 1234);
    CHECK(has_pattern(buffer, (size_t)length, turn * 8 + (unsigned)left));
    CHECK_EQ(in[length], 0);
}

static void post(void)
{
    prepare();
    MPI_Irecv(in, LONGEST, MPI_CHAR, left, TAG, WORLD, &receiving);
    MPI_Barrier(WORLD);
}

static void finish(void)
{
    MPI_Wait(&receiving, &status);
    MPI_Wait(&sending, MPI_STATUS_IGNORE);
    check_arrival(in);
}

static void restart_twice(void)
{
    for (int round = 0; round < 2; round++) {
        post();
        MPI_Start(&sending);
        finish();
    }
    MPI_Request_free(&sending);
    CHECK(sending == MPI_REQUEST_NULL);
}

#define MESSAGE out, length, MPI_CHAR, right, TAG, WORLD
#define BLOCKING(call) (post(), call(MESSAGE), finish())
#define NONBLOCKING(call) (post(), call(MESSAGE, &sending), finish())
#define PERSISTENT(call) (call(MESSAGE, &sending), restart_twice())

static void every_send(void)
{
    BLOCKING(MPI_Send), BLOCKING(MPI_Ssend), BLOCKING(MPI_Rsend), BLOCKING(MPI_Bsend);
    BLOCKING(MPI_Send_c), BLOCKING(MPI_Ssend_c), BLOCKING(MPI_Rsend_c), BLOCKING(MPI_Bsend_c);
    NONBLOCKING(MPI_Isend), NONBLOCKING(MPI_Issend), NONBLOCKING(MPI_Irsend);
    NONBLOCKING(MPI_Isend_c), NONBLOCKING(MPI_Issend_c), NONBLOCKING(MPI_Irsend_c);
    NONBLOCKING(MPI_Ibsend), NONBLOCKING(MPI_Ibsend_c);
    PERSISTENT(MPI_Send_init), PERSISTENT(MPI_Ssend_init), PERSISTENT(MPI_Rsend_init);
    PERSISTENT(MPI_Send_init_c), PERSISTENT(MPI_Ssend_init_c), PERSISTENT(MPI_Rsend_init_c);
    PERSISTENT(MPI_Bsend_init), PERSISTENT(MPI_Bsend_init_c);
}

static void receive_by(int way)
{
    MPI_Message message;
    int flag = 0;
    if (way < 4 && way % 2)
        MPI_Mprobe(MPI_ANY_SOURCE, TAG, WORLD, &message, MPI_STATUS_IGNORE);
    while (way < 4 && way % 2 == 0 && !flag)
        MPI_Improbe(left, MPI_ANY_TAG, WORLD, &flag, &message, MPI_STATUS_IGNORE);
    switch (way) {
    case 0:
        MPI_Mrecv(in, length, MPI_CHAR, &message, &status);
        break;
    case 1:
        MPI_Mrecv_c(in, length, MPI_CHAR, &message, &status);
        break;
    case 2:
        MPI_Imrecv(in, length, MPI_CHAR, &message, &receiving);
        break;
    case 3:
        MPI_Imrecv_c(in, length, MPI_CHAR, &message, &receiving);
        break;
    case 4:
        MPI_Recv(in, length, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
        break;
    case 5:
        MPI_Recv_c(in, length, MPI_CHAR, left, TAG, WORLD, &status);
        break;
    case 6:
        MPI_Irecv_c(in, length, MPI_CHAR, left, TAG, WORLD, &receiving);
        break;
    case 7:
        MPI_Recv_init(in, length, MPI_CHAR, left, TAG, WORLD, &receiving);
        break;
    default:
        MPI_Recv_init_c(in, length, MPI_CHAR, left, TAG, WORLD, &receiving);
    }
    CHECK(way >= 4 || message == MPI_MESSAGE_NULL);
    if (way >= 7)
        MPI_Startall(1, &receiving);
    if (receiving != MPI_REQUEST_NULL)
        MPI_Wait(&receiving, &status);
    if (way >= 7)
        MPI_Request_free(&receiving);
}

static void every_receive(void)
{
    for (int way = 0; way < 9; way++) {
        MPI_Status probed;
        int count, flag;
        prepare();
        MPI_Isend(MESSAGE, &sending);
        MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &probed);
        MPI_Get_count(&probed, MPI_CHAR, &count);
        CHECK(count == length && probed.MPI_SOURCE == left && probed.MPI_TAG == TAG);
        MPI_Iprobe(left, TAG + 1, WORLD, &flag, &probed);
        CHECK(!flag);
        receive_by(way);
        MPI_Wait(&sending, MPI_STATUS_IGNORE);
        check_arrival(in);
    }
}

#define BOTH out, length, MPI_CHAR, right, TAG, in, LONGEST, MPI_CHAR, left, TAG, WORLD
#define REPLACING out, length, MPI_CHAR, right, TAG, left, TAG, WORLD
#define AND_WAIT(call, ...) (call(__VA_ARGS__, &receiving), MPI_Wait(&receiving, &status))

static void every_exchange(void)
{
    prepare(), MPI_Sendrecv(BOTH, &status), check_arrival(in);
    prepare(), MPI_Sendrecv_c(BOTH, &status), check_arrival(in);
    prepare(), AND_WAIT(MPI_Isendrecv, BOTH), check_arrival(in);
    prepare(), AND_WAIT(MPI_Isendrecv_c, BOTH), check_arrival(in);
    prepare(), MPI_Sendrecv_replace(REPLACING, &status), check_arrival(out);
    prepare(), MPI_Sendrecv_replace_c(REPLACING, &status), check_arrival(out);
    prepare(), AND_WAIT(MPI_Isendrecv_replace, REPLACING), check_arrival(out);
    prepare(), AND_WAIT(MPI_Isendrecv_replace_c, REPLACING), check_arrival(out);
}

static void check_nobody(void)
{
    int count;
    MPI_Get_count(&status, MPI_INT, &count);
    CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG && count == 0);
    status.MPI_SOURCE = 0;
}

static void the_null_process_is_always_ready(void)
{
    MPI_Message message;
    int flag;
    MPI_Ssend(out, 5, MPI_CHAR, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(in, 5, MPI_CHAR, MPI_PROC_NULL, 0, WORLD, &status), check_nobody();
    MPI_Iprobe(MPI_PROC_NULL, 0, WORLD, &flag, &status), check_nobody();
    CHECK(flag);
    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, &status), check_nobody();
    CHECK(message == MPI_MESSAGE_NO_PROC);
    MPI_Mrecv(in, 5, MPI_CHAR, &message, &status), check_nobody();
    CHECK(message == MPI_MESSAGE_NULL);
    AND_WAIT(MPI_Isendrecv_replace, in, 5, MPI_CHAR, MPI_PROC_NULL, 0, MPI_PROC_NULL, 0, WORLD);
    check_nobody();
}

int main(void)
{
    static const int lengths[] = {0, 13, 5000, LONGEST};
    static char space[4 * LONGEST];
    MPI_Init(NULL, NULL);
    MPI_Buffer_attach(space, sizeof space);
    right = (world_rank() + 1) % world_size();
    left = (world_rank() + world_size() - 1) % world_size();
    sending = receiving = MPI_REQUEST_NULL;
    for (int i = 0; i < COUNT_OF(lengths); i++) {
        length = lengths[i];
        every_send();
        every_receive();
        every_exchange();
    }
    the_null_process_is_always_ready();
    MPI_Finalize();
    return 0;
}
