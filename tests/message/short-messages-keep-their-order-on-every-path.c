// ranks: 2 8
// env: PARCELL_EAGER_LIMIT=8K
// A short message may lie in a slot, in lines of a ring, in a shuttle or in chunks, and may be
// taken with or without a request. Ranks work in pairs, and each pair starts with another of those.
#include "check.h"

enum { LONGEST = 16385, BURST = 40, TURNS = 50 };

static const int sizes[] = {768, 2049, 41, 16384, 0, 1, 40, 767, 2048, 8192, 8193, LONGEST};
static int rank, peer;
static char out[BURST][LONGEST], in[BURST][LONGEST + 1];

static void send_one(int bytes, int tag, MPI_Comm comm, unsigned seed)
{
    fill_pattern(out[0], (size_t)bytes, seed);
    MPI_Send(out[0], bytes, MPI_CHAR, peer, tag, comm);
}

static void check_one(const char *got, const MPI_Status *status, int bytes, unsigned seed)
{
    int count;
    MPI_Get_count(status, MPI_CHAR, &count);
    CHECK_EQ(count, bytes);
    CHECK_EQ(status->MPI_SOURCE, peer);
    CHECK(has_pattern(got, (size_t)bytes, seed));
}

static void receive_one(int bytes, int tag, MPI_Comm comm, unsigned seed)
{
    MPI_Status status;
    MPI_Recv(in[0], bytes, MPI_CHAR, MPI_ANY_SOURCE, tag, comm, &status);
    check_one(in[0], &status, bytes, seed);
}

static void converse(int bytes, MPI_Comm comm)
{
    for (int turn = 0; turn < TURNS; turn++)
        if (turn % 2 == rank % 2)
            send_one(bytes, turn, comm, (unsigned)turn);
        else
            receive_one(bytes, MPI_ANY_TAG, comm, (unsigned)turn);
}

/* It uses up the sender's shuttles. The receiver has freed the communicator by then. */
static void burst(int bytes, MPI_Comm pair)
{
    MPI_Comm comm;
    MPI_Request requests[BURST];
    MPI_Status statuses[BURST];
    MPI_Comm_dup(pair, &comm);
    for (int i = 0; i < BURST; i++) {
        fill_pattern(out[i], (size_t)bytes, (unsigned)i);
        if (rank % 2)
            MPI_Irecv(in[i], LONGEST, MPI_CHAR, peer, i % 3, comm, &requests[i]);
        else
            MPI_Isend(out[i], bytes, MPI_CHAR, peer, i % 3, comm, &requests[i]);
    }
    MPI_Comm_free(&comm);
    MPI_Waitall(BURST, requests, statuses);
    for (int i = 0; rank % 2 && i < BURST; i++)
        check_one(in[i], &statuses[i], bytes, (unsigned)i);
}

/* The blocking receive is waiting when three messages come that are not for it. */
static void wait_behind_others(int bytes, MPI_Comm comm, MPI_Comm other)
{
    enum { GO = 9 };
    if (rank % 2 == 0) {
        MPI_Request requests[4];
        for (int i = 0; i < 4; i++)
            fill_pattern(out[i], (size_t)bytes, (unsigned)i);
        MPI_Recv(NULL, 0, MPI_CHAR, peer, GO, comm, MPI_STATUS_IGNORE);
        for (int i = 0; i < 4; i++)
            MPI_Isend(out[i], bytes, MPI_CHAR, peer, i == 2, i == 1 ? other : comm, &requests[i]);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        return;
    }
    MPI_Request earlier;
    MPI_Status status;
    MPI_Irecv(in[1], bytes, MPI_CHAR, MPI_ANY_SOURCE, 0, comm, &earlier);
    MPI_Sendrecv(NULL, 0, MPI_CHAR, peer, GO, in[0], bytes, MPI_CHAR, peer, 0, comm, &status);
    check_one(in[0], &status, bytes, 3);
    MPI_Wait(&earlier, &status);
    check_one(in[1], &status, bytes, 0);
    receive_one(bytes, 1, comm, 2);
    receive_one(bytes, 0, other, 1);
}

static void truncate_one(int bytes, MPI_Comm comm)
{
    MPI_Barrier(comm);
    if (rank % 2 == 0) {
        send_one(bytes, 0, comm, 5);
        return;
    }
    int room = bytes - 1;
    memset(in[0], 0, sizeof in[0]);
    CHECK_ERROR(MPI_Recv(in[0], room, MPI_CHAR, peer, 0, comm, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE,
                "the receive buffer");
    CHECK(has_pattern(in[0], (size_t)room, 5));
    CHECK_EQ(in[0][room], 0);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    int first = world_rank() / 2;
    MPI_Comm pair, other;
    MPI_Comm_split(MPI_COMM_WORLD, first, 0, &pair);
    MPI_Comm_dup(pair, &other);
    MPI_Comm_set_errhandler(pair, MPI_ERRORS_RETURN);
    MPI_Comm_rank(pair, &rank);
    peer = rank ^ 1;
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        int bytes = sizes[(first + i) % COUNT_OF(sizes)];
        converse(bytes, pair);
        burst(sizes[(first + i + 3) % COUNT_OF(sizes)], pair);
        wait_behind_others(bytes, pair, other);
        if (bytes)
            truncate_one(bytes, pair);
    }
    MPI_Comm_free(&other);
    MPI_Comm_free(&pair);
    MPI_Finalize();
    return 0;
}
