// ranks: 1 2
// env: PARCELL_CHECK=1
#include "check.h"
#include "random.h"

#define WORLD MPI_COMM_WORLD

enum { SENT = 12, ROUNDS = 3 };

static void mark_ready(MPI_Request send, int round)
{
    if (round == 0)
        CHECK_EQ(MPI_Pready_range(1, SENT - 1, send), MPI_SUCCESS);
    else
        CHECK_EQ(MPI_Pready_list(SENT - 1, (int[]){7, 3, 11, 1, 2, 10, 9, 8, 4, 6, 5}, send),
                 MPI_SUCCESS);
}

/* The last partition can be read while the first is still held back. */
static void exchange(int received, int unit, MPI_Datatype type, size_t stride)
{
    size_t total = (size_t)SENT * (size_t)received * (size_t)unit;
    int peer = world_size() - 1 - world_rank(), arrived = 0;
    unsigned char *out = allocate(total), *in = allocate(total * stride);
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Psend_init(out, SENT, (MPI_Count)received * unit, MPI_BYTE, peer, 3, WORLD, MPI_INFO_NULL,
                   &requests[0]);
    MPI_Precv_init(in, received, (MPI_Count)SENT * unit, type, peer, 3, WORLD, MPI_INFO_NULL,
                   &requests[1]);
    for (int round = 0, count; round < ROUNDS; round++) {
        fill_pattern(out, total, (unsigned)round);
        MPI_Startall(2, requests);
        mark_ready(requests[0], round);
        while (total && received > 1 &&
               (MPI_Parrived(requests[1], received - 1, &arrived), !arrived))
            continue;
        CHECK(!arrived || !total || in[(total - 1) * stride] == out[total - 1]);
        MPI_Parrived(requests[1], 0, &arrived);
        CHECK(!arrived);
        MPI_Barrier(WORLD);
        MPI_Pready(0, requests[0]);
        CHECK_EQ(MPI_Waitall(2, requests, statuses), MPI_SUCCESS);
        MPI_Get_count(&statuses[1], MPI_BYTE, &count);
        CHECK((size_t)count == total && statuses[1].MPI_SOURCE == peer && statuses[1].MPI_TAG == 3);
        for (size_t at = 0; at < total; at++)
            CHECK_EQ(in[at * stride], out[at]);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    free(out);
    free(in);
}

static void mistakes_are_refused(void)
{
    int data[2], flag;
    MPI_Request send;
    MPI_Psend_init(data, 2, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_INFO_NULL, &send);
    CHECK_ERROR(MPI_Pready(0, send), MPI_ERR_REQUEST, "not been started");
    MPI_Start(&send);
    CHECK_ERROR(MPI_Pready(2, send), MPI_ERR_ARG, "partition 2 does not exist");
    CHECK_ERROR(MPI_Parrived(send, 0, &flag), MPI_ERR_REQUEST, "not a partitioned receive");
    MPI_Pready(1, send);
    CHECK_ERROR(MPI_Pready(1, send), MPI_ERR_ARG, "ready already");
    MPI_Pready(0, send);
    CHECK_EQ(MPI_Wait(&send, MPI_STATUS_IGNORE), MPI_SUCCESS);
    MPI_Request_free(&send);
    MPI_Parrived(MPI_REQUEST_NULL, 0, &flag);
    CHECK(flag);
}

/* Pairs meet in the order of their initialization, whatever the order of their starts. */
static void equal_envelopes_pair_up_in_order(void)
{
    int out[2] = {10, 20}, in[2] = {0, 0};
    MPI_Request requests[4];
    for (int i = 0; i < 2; i++) {
        MPI_Psend_init_c(&out[i], 1, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_INFO_NULL,
                         &requests[1 - i]);
        MPI_Precv_init_c(&in[i], 1, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_INFO_NULL,
                         &requests[2 + i]);
    }
    MPI_Startall(4, requests);
    MPI_Pready(0, requests[0]);
    MPI_Pready(0, requests[1]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    CHECK(in[0] == 10 && in[1] == 20);
    for (int i = 0; i < 4; i++)
        MPI_Request_free(&requests[i]);
}

int main(void)
{
    MPI_Datatype every_other;
    MPI_Init(NULL, NULL);
    return_errors();
    MPI_Type_create_resized(MPI_BYTE, 0, 2, &every_other);
    MPI_Type_commit(&every_other);
    struct random random = random_stream(0);
    for (int trial = 0; trial < 20; trial++) {
        int received = random_between(&random, 1, 30);
        int unit = trial ? random_between(&random, 1, 1 << trial % 12) : 0;
        exchange(received, unit, trial % 2 ? every_other : MPI_BYTE, 1 + (size_t)trial % 2);
    }
    mistakes_are_refused();
    equal_envelopes_pair_up_in_order();
    MPI_Type_free(&every_other);
    MPI_Finalize();
    return 0;
}
