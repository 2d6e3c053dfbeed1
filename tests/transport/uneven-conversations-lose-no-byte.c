// ranks: 1 2 7
// env: PARCELL_SINGLE_COPY=off
// Pairs send unequal amounts each way, so shuttles pile up at one end. Seven ranks run out of them.
#include "check.h"
#include "random.h"

enum { LONGEST = 600000, MOST_RANKS = 7, ROUNDS = 24 };

static int length_of(int round, int from, int to)
{
    struct random random = random_stream(round * 100UL + from * 10UL + to);
    return random_between(&random, 0, LONGEST) >> random_between(&random, 0, 7);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    int rank = world_rank(), size = world_size();
    CHECK(size <= MOST_RANKS);
    char(*out)[LONGEST] = allocate((size_t)size * LONGEST);
    char(*in)[LONGEST] = allocate((size_t)size * LONGEST);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request requests[2 * MOST_RANKS];
        for (int peer = 0; peer < size; peer++) {
            int bytes = length_of(round, rank, peer);
            fill_pattern(out[peer], (size_t)bytes, (unsigned)(round + rank * size + peer));
            MPI_Isend(out[peer], bytes, MPI_CHAR, peer, 0, MPI_COMM_WORLD, &requests[peer]);
            MPI_Irecv(in[peer], LONGEST, MPI_CHAR, peer, 0, MPI_COMM_WORLD, &requests[size + peer]);
        }
        MPI_Waitall(2 * size, requests, MPI_STATUSES_IGNORE);
        for (int peer = 0; peer < size; peer++)
            CHECK(has_pattern(in[peer], (size_t)length_of(round, peer, rank),
                              (unsigned)(round + peer * size + rank)));
    }
    free(out);
    free(in);
    MPI_Finalize();
    return 0;
}
