// ranks: 1 4
// env: PARCELL_CHECK=1
/* Things that are allowed, but come near to what the checker looks for. */
#include "check.h"
#include "random.h"

#define WORLD MPI_COMM_WORLD

enum { ELEMENTS = 24, MANY = 20000 };

static int next, previous;

static MPI_Datatype committed(MPI_Datatype type)
{
    MPI_Type_commit(&type);
    return type;
}

/* A random tree of structs over `count` elements, each in eight bytes. */
static MPI_Datatype nested(struct random *random, const MPI_Datatype *elements, int count)
{
    MPI_Datatype type, halves[2];
    if (count == 1) {
        MPI_Type_dup(*elements, &type);
        return type;
    }
    int cut = random_between(random, 1, count - 1);
    halves[0] = nested(random, elements, cut);
    halves[1] = nested(random, elements + cut, count - cut);
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, (MPI_Aint)8 * cut}, halves, &type);
    MPI_Type_free(&halves[0]);
    MPI_Type_free(&halves[1]);
    return type;
}

static void any_prefix_matches_however_it_is_built(void)
{
    const MPI_Datatype choices[] = {MPI_INT, MPI_DOUBLE, MPI_CHAR, MPI_2INT};
    struct random random = random_stream(0);
    for (int trial = 0; trial < 300; trial++) {
        MPI_Datatype elements[ELEMENTS];
        int period = random_between(&random, 1, 6), sent = random_between(&random, 1, ELEMENTS);
        for (int i = 0; i < ELEMENTS; i++)
            elements[i] =
                i < period ? choices[random_between(&random, 0, 3)] : elements[i - period];
        MPI_Datatype from = committed(nested(&random, elements, sent));
        MPI_Datatype to = committed(nested(&random, elements, period));
        char out[8 * ELEMENTS] = {7}, in[64 * ELEMENTS] = {0};
        MPI_Sendrecv(out, 1, from, next, 0, in, ELEMENTS, to, previous, 0, WORLD,
                     MPI_STATUS_IGNORE);
        CHECK_EQ(in[0], 7);
        MPI_Type_free(&from);
        MPI_Type_free(&to);
    }
}

static void packed_and_empty_messages_match_anything(void)
{
    double value = 1.5, got = 0;
    char packed[sizeof value];
    MPI_Sendrecv(&value, 1, MPI_DOUBLE, next, 0, packed, sizeof packed, MPI_PACKED, previous, 0,
                 WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(packed, sizeof packed, MPI_PACKED, next, 0, &got, 1, MPI_DOUBLE, previous, 0,
                 WORLD, MPI_STATUS_IGNORE);
    CHECK(got == value);
    MPI_Sendrecv(&got, 0, MPI_INT, next, 0, &got, 1, MPI_DOUBLE, previous, 0, WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(&got, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, &got, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD,
                 MPI_STATUS_IGNORE);
    if (world_rank() == 0)
        MPI_Gather(&value, 1, MPI_DOUBLE, (double[4]){0}, 8, MPI_PACKED, 0, WORLD);
    else
        MPI_Gather((int[2]){0}, world_rank() % 2 + 1, world_rank() % 2 ? MPI_INT : MPI_DOUBLE, NULL,
                   0, MPI_INT, 0, WORLD);
}

static void buffers_with_gaps_may_interleave(void)
{
    int grid[50][4];
    MPI_Datatype column;
    MPI_Request requests[3];
    MPI_Type_vector(50, 1, 4, MPI_INT, &column);
    MPI_Type_commit(&column);
    for (int row = 0; row < 50; row++)
        grid[row][1] = row;
    MPI_Irecv(&grid[0][0], 1, column, previous, 0, WORLD, &requests[0]);
    MPI_Irecv(&grid[0][2], 1, column, previous, 0, WORLD, &requests[1]);
    MPI_Isend(&grid[0][1], 1, column, next, 0, WORLD, &requests[2]);
    MPI_Send(&grid[0][1], 1, column, next, 0, WORLD);
    MPI_Type_free(&column);
    grid[7][3] = 1;
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    CHECK(grid[49][0] == 49 && grid[49][2] == 49);
}

static void many_requests_may_be_pending(void)
{
    static int in[MANY], out = 5;
    static MPI_Request requests[2 * MANY];
    for (int i = 0; i < MANY; i++) {
        MPI_Irecv(&in[i * 7919 % MANY], 1, MPI_INT, previous, 0, WORLD, &requests[i]);
        MPI_Isend(&out, 1, MPI_INT, next, 0, WORLD, &requests[MANY + i]);
    }
    MPI_Waitall(2 * MANY, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < MANY; i++)
        CHECK_EQ(in[i], 5);
}

static void every_size_arrives_whether_early_or_late(void)
{
    for (int size = 1; size < 200000; size = size * 3 + 1) {
        char *out = allocate((size_t)size), *in = allocate((size_t)size);
        MPI_Request request;
        fill_pattern(out, (size_t)size, 1);
        MPI_Irecv(in, size, MPI_BYTE, previous, 0, WORLD, &request);
        MPI_Send(out, size, MPI_BYTE, next, 0, WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Sendrecv_replace(in, size, MPI_BYTE, next, 1, previous, 1, WORLD, MPI_STATUS_IGNORE);
        CHECK(has_pattern(in, (size_t)size, 1));
        free(out);
        free(in);
    }
}

static void a_buffer_is_free_once_its_end_is_known(void)
{
    int out = 0, in, done = false;
    MPI_Request receive, send;
    MPI_Recv_init(&in, 1, MPI_INT, previous, 0, WORLD, &receive);
    MPI_Rsend_init(&out, 1, MPI_INT, next, 0, WORLD, &send);
    for (int round = 0; round < 3; round++, done = false) {
        MPI_Start(&receive);
        MPI_Barrier(WORLD);
        MPI_Start(&send);
        while (!done)
            MPI_Request_get_status(send, &done, MPI_STATUS_IGNORE);
        out++;
        MPI_Waitall(2, (MPI_Request[]){send, receive}, MPI_STATUSES_IGNORE);
        CHECK_EQ(in, round);
    }
    MPI_Request_free(&send);
    MPI_Request_free(&receive);
    MPI_Isend(&out, 1, MPI_INT, next, 0, WORLD, &send);
    MPI_Request_free(&send);
    MPI_Recv(&in, 1, MPI_INT, previous, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    MPI_Irecv(&out, 1, MPI_INT, previous, 9, WORLD, &receive);
    MPI_Cancel(&receive);
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    next = (world_rank() + 1) % world_size();
    previous = (world_rank() + world_size() - 1) % world_size();
    any_prefix_matches_however_it_is_built();
    packed_and_empty_messages_match_anything();
    buffers_with_gaps_may_interleave();
    many_requests_may_be_pending();
    every_size_arrives_whether_early_or_late();
    a_buffer_is_free_once_its_end_is_known();
    MPI_Finalize();
    return 0;
}
