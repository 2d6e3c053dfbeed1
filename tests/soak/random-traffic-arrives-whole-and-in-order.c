// ranks: 2 5
// env: PARCELL_SINGLE_COPY=on PARCELL_EAGER_LIMIT=8K
// env: PARCELL_SINGLE_COPY=off PARCELL_SPIN_MICROSECONDS=0
// env: PARCELL_PRETEND_HOSTS=3 SOAK_ROUNDS=15
#include "buffers.h"

#include <pthread.h>
#include <sched.h>

#ifndef THREADS
#define THREADS 1
#define ROUNDS 40
#endif

/* In each round all ranks draw the same plan of who sends what to whom, and each draws for itself
 * how it sends, receives and dawdles. Whatever a receive asks for, the standard leaves only the
 * source open, so the plan says which message it must have got.
 *
 * SOAK_SECONDS runs rounds for that long, in place of SOAK_ROUNDS of them. Each of
 * SOAK_THREADS threads has its own rounds and communicators.
 */
enum { MOST_MESSAGES = 1500, MOST_THREADS = 8, TAGS = 4, MOST_SUMS = 20000 };

/* How a rank asks for a round's messages. Each way leaves no receive without one. */
enum style { IN_ORDER, SHUFFLED, ANY_SOURCE, ANYTHING, ONE_BY_ONE, STYLES };

struct message {
    int from, to, tag, bytes, shift;
    bool is_taken;
    struct buffer out;
};

struct receive {
    int source, tag, error;
    struct buffer in;
    MPI_Status status;
};

struct round {
    int thread, number;
    MPI_Comm comm;
    struct random shared, own;
    bool receives_come_first; /* on every rank, so that a send may block */
    enum style style;
    int count, incoming, posted, longest;
    struct message messages[MOST_MESSAGES], *expected[MOST_MESSAGES];
    struct receive receives[MOST_MESSAGES];
    MPI_Request send_requests[MOST_MESSAGES], receive_requests[MOST_MESSAGES];
};

struct worker {
    pthread_t thread;
    int index;
    MPI_Comm comms[2]; /* taken in turn, since a rank may be a round ahead of another */
    long long totals[2];
};

static int rank, size;

static int setting(const char *name, int otherwise)
{
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

static bool one_in(struct random *random, int cases)
{
    return random_between(random, 1, cases) == 1;
}

static void dawdle(struct round *round)
{
    if (one_in(&round->own, 50))
        sched_yield();
    if (one_in(&round->own, 20))
        for (volatile int spins = random_between(&round->own, 0, 5000); spins > 0;)
            spins--;
    if (one_in(&round->own, round->count))
        usleep((unsigned)random_between(&round->own, 0, one_in(&round->own, 8) ? 8000 : 200));
}

static int random_size(struct random *random, int most)
{
    static const int edges[] = {0,    8,     40,    64,    256,    2048,   4096,
                                8192, 16384, 32768, 65536, 131072, 262144, 1 << 20};
    int bytes = one_in(random, 2) ? random_between(random, 0, 1 << random_between(random, 0, 22))
                                  : abs(edges[random_between(random, 0, COUNT_OF(edges) - 1)] +
                                        random_between(random, -1, 1));
    return bytes % (most + 1);
}

/* Floods fill rings and backlogs, and traffic between few ranks uses up chunks and credit. */
static void plan(struct round *round)
{
    static const struct {
        int count, bytes;
    } mixes[] = {{MOST_MESSAGES, 48}, {500, 2100}, {120, 65536}, {40, 300000}, {8, LONGEST}};
    struct random *random = &round->shared;
    int mix = random_between(random, 0, COUNT_OF(mixes) - 1);
    int from = one_in(random, 3) ? random_between(random, 0, size - 1) : -1;
    int to = one_in(random, 3) ? random_between(random, 0, size - 1) : -1;
    round->count = random_between(random, 1, mixes[mix].count);
    round->receives_come_first = one_in(random, 3);
    for (struct message *each = round->messages; each < round->messages + round->count; each++) {
        *each = (struct message){.from = from < 0 ? random_between(random, 0, size - 1) : from};
        each->to = to < 0 ? random_between(random, 0, size - 1) : to;
        each->tag = random_between(random, 0, TAGS - 1);
        each->bytes = random_size(random, mixes[mix].bytes);
        each->shift = random_between(random, 0, SHIFTS - 1);
        if (each->to == rank)
            round->expected[round->incoming++] = each;
        if (each->bytes > round->longest)
            round->longest = each->bytes;
    }
}

/* Returns true if the operation has not happened, and must be started again. */
static bool cancel(struct round *round, MPI_Request *request, MPI_Status *status, int *error)
{
    int is_cancelled;
    dawdle(round);
    CHECK_EQ(MPI_Cancel(request), MPI_SUCCESS);
    *error = MPI_Wait(request, status);
    MPI_Test_cancelled(status, &is_cancelled);
    return is_cancelled;
}

static void send_message(struct round *round, struct message *message, MPI_Request *request)
{
    enum { BUFFERED = 2, PERSISTENT };
    static int (*const blocking[])(const void *, int, MPI_Datatype, int, int,
                                   MPI_Comm) = {MPI_Send, MPI_Ssend, MPI_Bsend, MPI_Send};
    static int (*const starting[])(const void *, int, MPI_Datatype, int, int, MPI_Comm,
                                   MPI_Request *) = {MPI_Isend, MPI_Issend, MPI_Ibsend,
                                                     MPI_Send_init};
    int mode = one_in(&round->own, 2) ? 0 : random_between(&round->own, 0, PERSISTENT), error;
    bool blocks = (round->receives_come_first || mode == BUFFERED) && one_in(&round->own, 2);
    struct buffer *out = &message->out;
    struct description data = describe(out);
    if (blocks)
        error = blocking[mode](out->memory, data.count, data.type, message->to, message->tag,
                               round->comm);
    else
        error = starting[mode](out->memory, data.count, data.type, message->to, message->tag,
                               round->comm, request);
    CHECK_EQ(error, MPI_SUCCESS);
    forget(&data);
    if (blocks)
        memset(out->memory, 0, span_of(out));
    else if (mode == PERSISTENT)
        MPI_Start(request);
}

static void free_if_persistent(MPI_Request *request)
{
    if (*request != MPI_REQUEST_NULL)
        MPI_Request_free(request);
}

static void send_or_try_twice(struct round *round, struct message *message, MPI_Request *request)
{
    message->out = new_buffer(&round->own, message->bytes);
    fill(&message->out, message->shift, message->bytes);
    send_message(round, message, request);
    if (*request == MPI_REQUEST_NULL || !one_in(&round->own, 16))
        return;
    int error;
    bool is_cancelled = cancel(round, request, &(MPI_Status){0}, &error);
    CHECK_EQ(error, MPI_SUCCESS);
    free_if_persistent(request);
    if (is_cancelled)
        send_message(round, message, request);
    else
        memset(message->out.memory, 0, span_of(&message->out));
}

/* The oldest message of that source which the receive could match. */
static struct message *due(struct round *round, int source, int tag)
{
    for (int i = 0; i < round->count; i++) {
        struct message *message = &round->messages[i];
        if (message->to == rank && message->from == source && !message->is_taken &&
            (tag == MPI_ANY_TAG || tag == message->tag))
            return message;
    }
    FAIL("rank %d, thread %d, round %d: a message from rank %d was never sent, or came twice", rank,
         round->thread, round->number, source);
}

/* Receives are verified in the order in which they were posted. */
static void verify(struct round *round, struct receive *receive)
{
    struct message *message = due(round, receive->status.MPI_SOURCE, receive->tag);
    bool fits = message->bytes <= receive->in.bytes;
    int bytes, class, wanted = fits ? message->bytes : receive->in.bytes;
    MPI_Get_count(&receive->status, MPI_BYTE, &bytes);
    MPI_Error_class(receive->error, &class);
    if ((receive->source != MPI_ANY_SOURCE && receive->source != message->from) ||
        receive->status.MPI_TAG != message->tag || bytes != wanted ||
        class != (fits ? MPI_SUCCESS : MPI_ERR_TRUNCATE) ||
        !is_filled(&receive->in, message->shift, wanted))
        FAIL("rank %d, thread %d, round %d: the message from rank %d with tag %d and %d bytes "
             "came wrong: tag %d, %d bytes in room for %d, error class %d",
             rank, round->thread, round->number, message->from, message->tag, message->bytes,
             receive->status.MPI_TAG, bytes, receive->in.bytes, class);
    message->is_taken = true;
    free_buffer(&receive->in);
}

/* `likely` is a message that the receive could match. */
static struct receive new_receive(struct round *round, const struct message *likely,
                                  bool any_source, bool any_tag)
{
    int bytes = any_source || any_tag || round->style != IN_ORDER ? round->longest : likely->bytes;
    if (one_in(&round->own, 8))
        bytes = random_size(&round->own, round->longest);
    return (struct receive){.source = any_source ? MPI_ANY_SOURCE : likely->from,
                            .tag = any_tag ? MPI_ANY_TAG : likely->tag,
                            .in = new_buffer(&round->own, bytes)};
}

static void start_receive(struct round *round, struct receive *receive, MPI_Request *request)
{
    bool is_persistent = one_in(&round->own, 8);
    struct description data = describe(&receive->in);
    (is_persistent ? MPI_Recv_init : MPI_Irecv)(receive->in.memory, data.count, data.type,
                                                receive->source, receive->tag, round->comm,
                                                request);
    forget(&data);
    if (is_persistent)
        MPI_Start(request);
}

static void post_next(struct round *round)
{
    int at = round->posted++;
    struct receive *receive = &round->receives[at];
    MPI_Request *request = &round->receive_requests[at];
    if (round->style != IN_ORDER) {
        int other = random_between(&round->own, at, round->incoming - 1);
        struct message *chosen = round->expected[other];
        round->expected[other] = round->expected[at];
        round->expected[at] = chosen;
    }
    bool any_tag = round->style == ANYTHING || (round->style == IN_ORDER && one_in(&round->own, 2));
    *receive = new_receive(round, round->expected[at], round->style >= ANY_SOURCE, any_tag);
    start_receive(round, receive, request);
    if (one_in(&round->own, 16)) {
        bool is_cancelled = cancel(round, request, &receive->status, &receive->error);
        free_if_persistent(request);
        if (is_cancelled)
            start_receive(round, receive, request);
    }
}

static void finish_receives(struct round *round)
{
    bool backwards = one_in(&round->own, 2);
    for (int i = 0; i < round->posted; i++) {
        int at = backwards ? round->posted - 1 - i : i, is_done = 0;
        struct receive *receive = &round->receives[at];
        MPI_Request *request = &round->receive_requests[at];
        if (*request == MPI_REQUEST_NULL)
            continue;
        if (one_in(&round->own, 4))
            while (!is_done)
                receive->error = MPI_Test(request, &is_done, &receive->status);
        else
            receive->error = MPI_Wait(request, &receive->status);
        free_if_persistent(request);
        dawdle(round);
    }
    for (int i = 0; i < round->posted; i++)
        verify(round, &round->receives[i]);
}

static void check_probed(struct round *round, const struct receive *receive, MPI_Status *status)
{
    const struct message *message = due(round, status->MPI_SOURCE, receive->tag);
    int bytes;
    MPI_Get_count(status, MPI_BYTE, &bytes);
    CHECK_EQ(status->MPI_TAG, message->tag);
    CHECK_EQ(bytes, message->bytes);
}

static void receive_one(struct round *round, const struct message *likely)
{
    enum { PLAIN, PROBE, IPROBE, MPROBE, IMPROBE };
    struct receive it = new_receive(round, likely, one_in(&round->own, 2), one_in(&round->own, 2));
    int way = random_between(&round->own, PLAIN, IMPROBE), found = 0;
    MPI_Message matched = MPI_MESSAGE_NULL;
    if (way == PROBE)
        MPI_Probe(it.source, it.tag, round->comm, &it.status);
    if (way == MPROBE)
        MPI_Mprobe(it.source, it.tag, round->comm, &matched, &it.status);
    while (way == IPROBE && !found)
        MPI_Iprobe(it.source, it.tag, round->comm, &found, &it.status);
    while (way == IMPROBE && !found)
        MPI_Improbe(it.source, it.tag, round->comm, &found, &matched, &it.status);
    if (way != PLAIN)
        check_probed(round, &it, &it.status);
    dawdle(round);
    struct description data = describe(&it.in);
    it.error = way >= MPROBE ? MPI_Mrecv(it.in.memory, data.count, data.type, &matched, &it.status)
                             : MPI_Recv(it.in.memory, data.count, data.type, it.source, it.tag,
                                        round->comm, &it.status);
    forget(&data);
    verify(round, &it);
}

static void receive_one_by_one(struct round *round)
{
    for (int left = round->incoming; left > 0; left--) {
        int at = random_between(&round->own, 0, round->incoming - 1);
        while (round->expected[at]->is_taken)
            at = (at + 1) % round->incoming;
        receive_one(round, round->expected[at]);
    }
}

static void sum(struct round *round, int count)
{
    int *numbers = allocate((size_t)count * sizeof *numbers);
    for (int i = 0; i < count; i++)
        numbers[i] = noise[i] * (rank + 1);
    MPI_Allreduce(MPI_IN_PLACE, numbers, count, MPI_INT, MPI_SUM, round->comm);
    for (int i = 0; i < count; i++)
        CHECK_EQ(numbers[i], noise[i] * size * (size + 1) / 2);
    free(numbers);
}

static void run_a_collective(struct round *round)
{
    int count = random_size(&round->shared, one_in(&round->shared, 2) ? 16 : MOST_SUMS);
    int root = random_between(&round->shared, 0, size - 1);
    size_t bytes = (size_t)count;
    unsigned char *all = allocate((size_t)size * bytes);
    switch (random_between(&round->shared, 0, 3)) {
    case 0:
        sum(round, count);
        break;
    case 1:
        MPI_Bcast(rank == root ? noise : all, count, MPI_BYTE, root, round->comm);
        CHECK(rank == root || memcmp(all, noise, bytes) == 0);
        break;
    case 2:
        MPI_Allgather(noise + rank * bytes, count, MPI_BYTE, all, count, MPI_BYTE, round->comm);
        CHECK(memcmp(all, noise, (size_t)size * bytes) == 0);
        break;
    default:
        MPI_Alltoall(noise + rank, count, MPI_BYTE, all, count, MPI_BYTE, round->comm);
        for (int from = 0; from < size; from++)
            CHECK(memcmp(all + from * bytes, noise + from + rank * bytes, bytes) == 0);
    }
    free(all);
}

static void exchange(struct round *round)
{
    round->style =
        (enum style)random_between(&round->own, 0, STYLES - 1 - round->receives_come_first);
    int to_post = round->style == ONE_BY_ONE ? 0 : round->incoming, is_there;
    int early = round->receives_come_first ? to_post : random_between(&round->own, 0, to_post);
    while (round->posted < early)
        post_next(round);
    for (int i = 0; i < round->count; i++) {
        round->send_requests[i] = MPI_REQUEST_NULL;
        if (round->messages[i].from == rank) {
            send_or_try_twice(round, &round->messages[i], &round->send_requests[i]);
            dawdle(round);
        }
    }
    for (int left = random_between(&round->shared, 0, 3); left > 0; left--)
        run_a_collective(round);
    while (round->posted < to_post)
        post_next(round);
    if (round->style == ONE_BY_ONE)
        receive_one_by_one(round);
    finish_receives(round);
    CHECK_EQ(MPI_Waitall(round->count, round->send_requests, MPI_STATUSES_IGNORE), MPI_SUCCESS);
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, round->comm, &is_there, MPI_STATUS_IGNORE);
    CHECK(!is_there);
}

static void clear_away(struct round *round, long long totals[2])
{
    for (int i = 0; i < round->count; i++) {
        free_if_persistent(&round->send_requests[i]);
        if (round->messages[i].from == rank)
            free_buffer(&round->messages[i].out);
        totals[0]++;
        totals[1] += round->messages[i].bytes;
    }
    free(round);
}

/* Returns true if any rank wants this round to be the last. Nobody leaves it before all have
 * entered it. */
static bool run_round(struct worker *worker, int number, int is_last)
{
    struct round *round = allocate(sizeof *round);
    MPI_Comm *comm = &worker->comms[number % 2];
    uint64_t stream = (uint64_t)number << 24 | (uint64_t)worker->index << 16;
    MPI_Request vote;
    round->thread = worker->index;
    round->number = number;
    round->comm = *comm;
    round->shared = random_stream(stream);
    round->own = random_stream(stream + 1 + (uint64_t)rank);
    MPI_Iallreduce(MPI_IN_PLACE, &is_last, 1, MPI_INT, MPI_LOR, round->comm, &vote);
    plan(round);
    exchange(round);
    MPI_Wait(&vote, MPI_STATUS_IGNORE);
    if (one_in(&round->shared, 40)) {
        MPI_Comm_dup(round->comm, comm);
        MPI_Comm_free(&round->comm);
    }
    clear_away(round, worker->totals);
    return is_last;
}

static void *work(void *worker)
{
    int seconds = setting("SOAK_SECONDS", 0), rounds = setting("SOAK_ROUNDS", ROUNDS), number = 1;
    double end = MPI_Wtime() + seconds;
    while (!run_round(worker, number, seconds ? MPI_Wtime() > end : number >= rounds))
        number++;
    return NULL;
}

int main(void)
{
    struct worker workers[MOST_THREADS] = {0};
    int threads = setting("SOAK_THREADS", THREADS), provided;
    MPI_Init_thread(NULL, NULL, threads > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    rank = world_rank();
    size = world_size();
    CHECK(threads >= 1 && threads <= MOST_THREADS && size <= LONGEST / MOST_SUMS);
    return_errors();
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    make_noise();
    for (int i = 0; i < threads; i++) {
        workers[i].index = i;
        MPI_Comm_dup(MPI_COMM_WORLD, &workers[i].comms[0]);
        MPI_Comm_dup(MPI_COMM_WORLD, &workers[i].comms[1]);
        CHECK(i == 0 || pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
    }
    work(&workers[0]);
    long long messages = 0, bytes = 0;
    for (int i = 0; i < threads; i++) {
        CHECK(i == 0 || pthread_join(workers[i].thread, NULL) == 0);
        MPI_Comm_free(&workers[i].comms[0]);
        MPI_Comm_free(&workers[i].comms[1]);
        messages += workers[i].totals[0];
        bytes += workers[i].totals[1];
    }
    if (rank == 0)
        printf("%lld messages, %lld MiB\n", messages, bytes >> 20);
    MPI_Finalize();
    return 0;
}
