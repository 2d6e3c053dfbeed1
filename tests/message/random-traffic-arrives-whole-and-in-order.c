// ranks: 1 2 5
// env: PARCELL_SINGLE_COPY=on PARCELL_EAGER_LIMIT=8K
// env: PARCELL_SINGLE_COPY=off PARCELL_SPIN_MICROSECONDS=0
#include "check.h"
#include "random.h"

/* Every rank draws the same plan: who sends what to whom, and how. Messages between two ranks are
 * received in the order sent, some with a wildcard tag, so any overtaking shows as wrong data. */
enum { ROUNDS = 30, MESSAGES = 60, GUARD = 8 };
enum { STANDARD, SYNCHRONOUS, BUFFERED, PERSISTENT, MODES };

struct message {
    int from, to, tag, bytes, capacity, mode;
    bool strided_send, strided_receive, any_tag;
    unsigned char *out, *in;
};

static MPI_Datatype every_other;

static int random_size(struct random *random)
{
    static const int edges[] = {0, 40, 256, 2048, 4096, 8192, 16384, 65536, 131072, 262144};
    if (random_between(random, 0, 1))
        return random_between(random, 0, 1 << random_between(random, 0, 19));
    return abs(edges[random_between(random, 0, COUNT_OF(edges) - 1)] +
               random_between(random, -1, 1));
}

static struct message plan(struct random *random)
{
    struct message message = {0};
    message.from = random_between(random, 0, world_size() - 1);
    message.to = random_between(random, 0, world_size() - 1);
    message.tag = random_between(random, 0, 3);
    message.bytes = random_size(random);
    message.capacity = random_between(random, 0, 7) ? message.bytes : random_size(random);
    message.mode = random_between(random, 0, MODES - 1);
    message.strided_send = random_between(random, 0, 4) == 0;
    message.strided_receive = random_between(random, 0, 4) == 0;
    message.any_tag = random_between(random, 0, 1);
    return message;
}

static void start_send(struct message *message, unsigned seed, MPI_Request *request)
{
    static int (*const calls[MODES])(const void *, int, MPI_Datatype, int, int, MPI_Comm,
                                     MPI_Request *) = {MPI_Isend, MPI_Issend, MPI_Ibsend,
                                                       MPI_Send_init};
    size_t stride = 1 + message->strided_send;
    message->out = allocate(stride * (size_t)message->bytes);
    for (size_t at = 0; at < (size_t)message->bytes; at++)
        message->out[stride * at] = pattern_byte(seed, at);
    calls[message->mode](message->out, message->bytes, stride == 2 ? every_other : MPI_BYTE,
                         message->to, message->tag, MPI_COMM_WORLD, request);
    if (message->mode == PERSISTENT)
        MPI_Start(request);
    if (message->mode == BUFFERED)
        memset(message->out, 0, stride * (size_t)message->bytes);
}

static void start_receive(struct message *message, MPI_Request *request)
{
    message->in =
        allocate((size_t)(1 + message->strided_receive) * (size_t)message->capacity + GUARD);
    MPI_Irecv(message->in, message->capacity, message->strided_receive ? every_other : MPI_BYTE,
              message->from, message->any_tag ? MPI_ANY_TAG : message->tag, MPI_COMM_WORLD,
              request);
}

static void finish_receive(struct message *message, unsigned seed, MPI_Request *request)
{
    MPI_Status status;
    int count, wanted = message->bytes < message->capacity ? message->bytes : message->capacity;
    size_t stride = 1 + message->strided_receive;
    CHECK_EQ(MPI_Wait(request, &status), wanted < message->bytes ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
    MPI_Get_count(&status, MPI_BYTE, &count);
    CHECK_EQ(count, wanted);
    CHECK_EQ(status.MPI_SOURCE, message->from);
    CHECK_EQ(status.MPI_TAG, message->tag);
    for (size_t at = 0; at < stride * (size_t)message->capacity + GUARD; at++) {
        bool is_data = at % stride == 0 && at / stride < (size_t)wanted;
        if (message->in[at] != (is_data ? pattern_byte(seed, at / stride) : 0))
            FAIL("byte %zu of a message of %d is wrong", at, message->bytes);
    }
}

static void run_round(struct random *random, unsigned seed)
{
    struct message messages[MESSAGES];
    MPI_Request sends[MESSAGES], receives[MESSAGES];
    int rank = world_rank(), early = random_between(random, 0, MESSAGES), flag;
    for (int i = 0; i < MESSAGES; i++) {
        messages[i] = plan(random);
        if (messages[i].to == rank && i < early)
            start_receive(&messages[i], &receives[i]);
    }
    for (int i = 0; i < MESSAGES; i++) {
        sends[i] = MPI_REQUEST_NULL;
        if (messages[i].from == rank)
            start_send(&messages[i], seed + (unsigned)i, &sends[i]);
        if (random_between(random, 0, 3) == 0)
            MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    }
    for (int i = early; i < MESSAGES; i++)
        if (messages[i].to == rank)
            start_receive(&messages[i], &receives[i]);
    for (int i = MESSAGES - 1; i >= 0; i--)
        if (messages[i].to == rank)
            finish_receive(&messages[i], seed + (unsigned)i, &receives[i]);
    CHECK_EQ(MPI_Waitall(MESSAGES, sends, MPI_STATUSES_IGNORE), MPI_SUCCESS);
    for (int i = 0; i < MESSAGES; i++) {
        if (sends[i] != MPI_REQUEST_NULL)
            MPI_Request_free(&sends[i]);
        free(messages[i].in);
        free(messages[i].out);
    }
}

int main(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    MPI_Type_create_resized(MPI_BYTE, 0, 2, &every_other);
    MPI_Type_commit(&every_other);
    struct random random = random_stream(0);
    for (unsigned round = 0; round < ROUNDS; round++)
        run_round(&random, round * MESSAGES);
    MPI_Type_free(&every_other);
    MPI_Finalize();
    return 0;
}
