// ranks: 2 24
// env: PARCELL_SPIN_MICROSECONDS=0
#include "check.h"

#define WORLD MPI_COMM_WORLD

/* More senders than a rank watches, taking turns to be the busy ones. */
static void changing_senders_are_all_heard(void)
{
    enum { PHASES = 6, EACH = 200 };
    for (int phase = 0; phase < PHASES; phase++) {
        for (int i = 0; i < EACH; i++) {
            for (int from = 1 + phase % 3, got; from < world_size(); from += 3) {
                if (world_rank() == from)
                    MPI_Ssend(&i, 1, MPI_INT, 0, phase, WORLD);
                if (world_rank() != 0)
                    continue;
                MPI_Recv(&got, 1, MPI_INT, from, phase, WORLD, MPI_STATUS_IGNORE);
                CHECK_EQ(got, i);
            }
        }
    }
}

/* Both ranks send far more than the receiver's allowance before either receives. */
static void short_sends_never_wait_for_a_receive(void)
{
    enum { COUNT = 1500, BYTES = 8192 };
    static char data[BYTES];
    int peer = 1 - world_rank();
    for (unsigned i = 0; peer >= 0 && i < COUNT; i++) {
        fill_pattern(data, BYTES >> i % 11, i);
        MPI_Send(data, BYTES >> i % 11, MPI_CHAR, peer, (int)i, WORLD);
    }
    for (unsigned i = COUNT; peer >= 0 && i-- > 0;) {
        MPI_Recv(data, BYTES, MPI_CHAR, peer, (int)i, WORLD, MPI_STATUS_IGNORE);
        CHECK(has_pattern(data, BYTES >> i % 11, i));
    }
}

/* Ranks that stay outside the library keep all of rank 0's chunks, and the last is still served. */
static void slow_receivers_do_not_block_a_quick_one(void)
{
    enum { EACH = 4, BYTES = 30000, LONG = 500000 };
    static char data[LONG];
    int last = world_size() - 1, started = 0;
    MPI_Request *requests = allocate((size_t)last * EACH * sizeof *requests);
    fill_pattern(data, LONG, (unsigned)world_rank());
    MPI_Barrier(WORLD);
    if (world_rank() == 0) {
        for (int to = 1; to < last; to++)
            for (int i = 0; i < EACH; i++)
                MPI_Isend(data, BYTES, MPI_CHAR, to, 0, WORLD, &requests[started++]);
        MPI_Bsend(data, LONG, MPI_CHAR, last, 0, WORLD);
        MPI_Buffer_flush();
        MPI_Waitall(started, requests, MPI_STATUSES_IGNORE);
    } else if (world_rank() == last) {
        MPI_Recv(data, LONG, MPI_CHAR, 0, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK(has_pattern(data, LONG, 0));
        fclose(fopen("served", "w"));
    }
    while (access("served", F_OK) != 0)
        usleep(2000);
    for (int i = 0; world_rank() % last != 0 && i < EACH; i++) {
        MPI_Recv(data, BYTES, MPI_CHAR, 0, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK(has_pattern(data, BYTES, 0));
    }
    free(requests);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    changing_senders_are_all_heard();
    short_sends_never_wait_for_a_receive();
    slow_receivers_do_not_block_a_quick_one();
    MPI_Finalize();
    return 0;
}
