// ranks: 2 4
// env: PARCELL_PRETEND_HOSTS=2
/* Ranks that disagree get an error that names both, by schedule and on a board. Nobody hangs, and
 * nothing is written past a buffer. */
#include "placement.h"

enum { ROOM = 40000, LONG_COUNT = 30000 };

static int sent[ROOM], got[ROOM], zeros[4], rank;

static MPI_Comm new_comm(bool with_board)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    for (int i = 0; with_board && i < 100; i++)
        MPI_Barrier(comm);
    memset(got, 0, sizeof got);
    return comm;
}

static void still_works(MPI_Comm comm)
{
    int one = 1, ranks;
    CHECK_EQ(MPI_Allreduce(&one, &ranks, 1, MPI_INT, MPI_SUM, comm), MPI_SUCCESS);
    CHECK_EQ(ranks, world_size());
    MPI_Comm_free(&comm);
}

static void bcast_of_another_size(bool with_board, int root_count, int count, int class)
{
    MPI_Comm comm = new_comm(with_board);
    int error = MPI_Bcast(rank ? got : sent, rank == 1 ? count : root_count, MPI_INT, 0, comm);
    if (rank == 1) {
        CHECK_ERROR(error, class, "rank 1 of the communicator expects");
        CHECK_ERROR(error, class, "in MPI_Bcast with root 0, but rank 0 has");
        CHECK_EQ(got[count], 0);
    } else {
        CHECK_EQ(error, MPI_SUCCESS);
    }
    still_works(comm);
}

static void wrong_data_is_not_passed_on_in_silence(void)
{
    MPI_Comm comm = new_comm(false);
    int error = MPI_Bcast(rank ? got : sent, rank == 2 ? 4 : 8, MPI_INT, 0, comm);
    if (rank == 3)
        CHECK(error != MPI_SUCCESS);
    error = MPI_Reduce(sent, got, rank == 3 ? 4 : 8, MPI_INT, MPI_SUM, 0, comm);
    if (rank == 0)
        CHECK_ERROR(error, MPI_ERR_OTHER, "needs data from rank 2, where MPI_Reduce");
    still_works(comm);
}

static void sizes_differ(bool with_board)
{
    MPI_Comm comm = new_comm(with_board);
    CHECK(MPI_Allreduce(sent, got, rank ? 8 : 4, MPI_INT, MPI_SUM, comm) != MPI_SUCCESS);
    CHECK_EQ(got[rank ? 8 : 4], 0);
    int error = MPI_Gather(sent, rank == 1 ? 3 : 2, MPI_INT, got, 2, MPI_INT, 0, comm);
    if (rank == 0)
        CHECK_ERROR(error, MPI_ERR_TRUNCATE, "expects 8 bytes in MPI_Gather");
    error = MPI_Scatter(sent, 2, MPI_INT, got, rank == 1 ? 1 : 2, MPI_INT, 0, comm);
    if (rank == 1)
        CHECK_ERROR(error, MPI_ERR_TRUNCATE, "expects 4 bytes in MPI_Scatter");
    CHECK(MPI_Allgather(sent, 3, MPI_INT, got, 2, MPI_INT, comm) != MPI_SUCCESS);
    CHECK(MPI_Alltoall(sent, rank ? 2 : 3, MPI_INT, got, 2, MPI_INT, comm) != MPI_SUCCESS);
    CHECK_EQ(got[8], 0);
    still_works(comm);
}

static void listed_sizes_differ(bool with_board)
{
    MPI_Comm comm = new_comm(with_board);
    const int twos[] = {2, 2, 2, 2}, places[] = {0, 2, 4, 6}, tilted[] = {1, 3, 2, 2};
    int odd_one = rank == 1 ? 3 : 2;
    int error = MPI_Gatherv(sent, odd_one, MPI_INT, got, twos, places, MPI_INT, 0, comm);
    if (rank == 0)
        CHECK_ERROR(error, MPI_ERR_TRUNCATE,
                    "expects 8 bytes in MPI_Gatherv with root 0, but rank 1");
    error = MPI_Gatherv(sent, rank == 1 ? ROOM : 2, MPI_INT, got, twos, places, MPI_INT, 0, comm);
    if (rank == 0)
        CHECK_ERROR(error, MPI_ERR_TRUNCATE, "but rank 1 has more");
    error = MPI_Scatterv(sent, twos, places, MPI_INT, got, odd_one, MPI_INT, 0, comm);
    if (rank == 1)
        CHECK_ERROR(error, MPI_ERR_COUNT, "expects 12 bytes in MPI_Scatterv");
    CHECK(MPI_Allgatherv(sent, odd_one, MPI_INT, got, twos, places, MPI_INT, comm) != MPI_SUCCESS);
    error = MPI_Alltoallv(sent, rank == 1 ? tilted : twos, places, MPI_INT, got, twos, places,
                          MPI_INT, comm);
    if (rank == 0)
        CHECK_ERROR(error, MPI_ERR_COUNT, "but rank 1 has 4 in MPI_Alltoallv");
    error = MPI_Scan(sent, got, odd_one, MPI_INT, MPI_SUM, comm);
    if (rank == 1)
        CHECK_ERROR(error, MPI_ERR_COUNT, "expects 12 bytes in MPI_Scan");
    if (with_board && !world_is_networked())
        CHECK_ERROR(MPI_Reduce_scatter(sent, got, rank ? twos : tilted, MPI_INT, MPI_SUM, comm),
                    MPI_ERR_COUNT, "different recvcounts");
    CHECK_EQ(got[8], 0);
    still_works(comm);
}

static void calls_differ(bool with_board)
{
    MPI_Comm comm = new_comm(with_board);
    if (rank == 0)
        CHECK_ERROR(MPI_Allgather(sent, 1, MPI_INT, got, 1, MPI_INT, comm), MPI_ERR_OTHER,
                    "rank 0 of the communicator called MPI_Allgather, but rank");
    else
        CHECK_ERROR(MPI_Alltoall(sent, 1, MPI_INT, got, 1, MPI_INT, comm), MPI_ERR_OTHER,
                    "but rank 0 called MPI_Allgather");
    still_works(comm);
}

static void only_a_board_sees_these(void)
{
    MPI_Comm comm = new_comm(true);
    CHECK(MPI_Allreduce(sent, got, rank ? ROOM : 4, MPI_INT, MPI_SUM, comm) != MPI_SUCCESS);
    int error = MPI_Bcast(got, 1, MPI_INT, rank == 0, comm);
    if (rank < 2)
        CHECK_ERROR(error, MPI_ERR_ROOT, rank ? "rank 0 called MPI_Bcast with root 1" : "root 0");

    MPI_Datatype five;
    MPI_Type_contiguous(5, MPI_INT, &five);
    MPI_Type_commit(&five);
    CHECK_ERROR(
        MPI_Allreduce(sent, got, rank ? ROOM : ROOM / 5, rank ? MPI_INT : five, MPI_SUM, comm),
        MPI_ERR_TYPE, "same count and datatype");
    MPI_Type_free(&five);
    MPI_Comm_free(&comm);
}

static void one_rank_makes_a_call_more(void)
{
    MPI_Comm lonely;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 0, zeros, zeros, 0, zeros, zeros, MPI_INFO_NULL,
                                   false, &lonely);
    for (int i = 0; i < 100; i++)
        MPI_Barrier(lonely);
    if (rank == 0)
        MPI_Neighbor_alltoall(sent, 1, MPI_INT, got, 1, MPI_INT, lonely);
    CHECK_ERROR(MPI_Barrier(lonely), MPI_ERR_OTHER, "different numbers of collectives");
    MPI_Comm_free(&lonely);
}

static void a_posted_block_is_blamed_on_its_sender(void)
{
    MPI_Comm comm = new_comm(true);
    const int counts[] = {2, 2, LONG_COUNT, 2}, places[] = {0, 2, 6, 4};
    int count = rank == 1 ? 3 : counts[rank];
    int error = MPI_Gatherv(sent, count, MPI_INT, got, counts, places, MPI_INT, 0, comm);
    if (rank == 0)
        CHECK_ERROR(error, MPI_ERR_TRUNCATE, "but rank 1 has 12");
    still_works(comm);
}

static void a_request_reports_its_error(void)
{
    MPI_Comm comm = new_comm(false);
    MPI_Request request;
    MPI_Ibcast(rank ? got : sent, rank == 1 ? 1 : 2, MPI_INT, 0, comm, &request);
    int error = MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (rank == 1)
        CHECK_ERROR(error, MPI_ERR_TRUNCATE, "MPI_Ibcast with root 0");
    still_works(comm);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    return_errors();
    rank = world_rank();
    for (int i = 0; i < ROOM; i++)
        sent[i] = i + 1;
    for (int with_board = 0; with_board < 2; with_board++) {
        bcast_of_another_size(with_board, 10, 1, MPI_ERR_TRUNCATE);
        bcast_of_another_size(with_board, 0, 10, MPI_ERR_COUNT);
        bcast_of_another_size(with_board, ROOM, 1, MPI_ERR_TRUNCATE);
        bcast_of_another_size(with_board, 1, ROOM - 1, MPI_ERR_COUNT);
        sizes_differ(with_board);
        listed_sizes_differ(with_board);
        /* In two levels, these calls go on to wait for each other. */
        if (world_size() == 2 || placement_of(MPI_COMM_WORLD).hosts == 1)
            calls_differ(with_board);
    }
    if (world_size() == 4)
        wrong_data_is_not_passed_on_in_silence();
    if (!world_is_networked()) {
        only_a_board_sees_these();
        one_rank_makes_a_call_more();
        if (world_size() == 4)
            a_posted_block_is_blamed_on_its_sender();
    }
    a_request_reports_its_error();
    return MPI_Finalize();
}
