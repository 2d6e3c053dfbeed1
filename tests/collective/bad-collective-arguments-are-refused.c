// ranks: 2
/* A refused call does nothing, so the ranks stay in step. */
#include "check.h"

#include <stdint.h>

static int a[8], b[8], ones[] = {1, 1}, places[] = {0, 1};

static void roots_and_counts(MPI_Comm comm)
{
    int negative[] = {1, -2};
    CHECK_ERROR(MPI_Bcast(a, 1, MPI_INT, 2, comm), MPI_ERR_ROOT, "root is 2");
    CHECK_ERROR(MPI_Bcast(a, 1, MPI_INT, MPI_ROOT, comm), MPI_ERR_ROOT, "from 0 to 1");
    CHECK_ERROR(MPI_Bcast(a, 1, MPI_INT, MPI_PROC_NULL, comm), MPI_ERR_ROOT, "root is");
    CHECK_ERROR(MPI_Barrier(MPI_COMM_NULL), MPI_ERR_COMM, "MPI_COMM_NULL");
    CHECK_ERROR(MPI_Alltoall(a, 1, MPI_INT, b, -1, MPI_INT, comm), MPI_ERR_COUNT,
                "recvcount is -1");
    CHECK_ERROR(MPI_Allgatherv(a, 1, MPI_INT, b, negative, places, MPI_INT, comm), MPI_ERR_COUNT,
                "recvcounts[1] is -2");
    CHECK_ERROR(MPI_Reduce_scatter(a, b, negative, MPI_INT, MPI_SUM, comm), MPI_ERR_COUNT,
                "recvcounts[1] is -2");
    CHECK_ERROR(MPI_Allgatherv(a, 1, MPI_INT, b, ones, NULL, MPI_INT, comm), MPI_ERR_ARG,
                "displs is NULL");
}

static void overflows(MPI_Comm comm)
{
    MPI_Count huge[] = {INT64_MAX / 6, INT64_MAX / 6}, wide_ones[] = {1, 1};
    MPI_Aint near[] = {0, 1}, far[] = {0, INT64_MAX / 2};
    CHECK_ERROR(MPI_Allgather_c(MPI_IN_PLACE, 0, MPI_INT, b, huge[0], MPI_INT, comm), MPI_ERR_COUNT,
                "overflow");
    CHECK_ERROR(MPI_Allgatherv_c(a, 1, MPI_INT, b, huge, near, MPI_INT, comm), MPI_ERR_COUNT,
                "overflow");
    CHECK_ERROR(MPI_Allgatherv_c(a, 1, MPI_INT, b, wide_ones, far, MPI_INT, comm), MPI_ERR_ARG,
                "displs[1]");
#ifndef __SANITIZE_ADDRESS__
    MPI_Request request;
    CHECK_ERROR(MPI_Alltoall_init_c(MPI_IN_PLACE, 0, MPI_INT, b, huge[0], MPI_BYTE, comm,
                                    MPI_INFO_NULL, &request),
                MPI_ERR_NO_MEM, "temporary");
#endif
}

static void types_and_operations(MPI_Comm comm)
{
    MPI_Datatype types[] = {MPI_INT, MPI_DATATYPE_NULL};
    int bytes[] = {0, 4};
    CHECK_ERROR(MPI_Alltoallw(a, ones, bytes, types, b, ones, bytes, types, comm), MPI_ERR_TYPE,
                "sendtypes[1] is MPI_DATATYPE_NULL");
    CHECK_ERROR(MPI_Allreduce(a, b, 1, MPI_INT, MPI_OP_NULL, comm), MPI_ERR_OP, "MPI_OP_NULL");
    CHECK_ERROR(MPI_Scan(a, b, 1, MPI_FLOAT, MPI_BAND, comm), MPI_ERR_OP, "MPI_BAND");
    CHECK_ERROR(MPI_Neighbor_allgather(a, 1, MPI_INT, b, 1, MPI_INT, comm), MPI_ERR_TOPOLOGY,
                "no topology");
}

static void buffers(MPI_Comm comm)
{
    int rank = world_rank();
    CHECK_ERROR(MPI_Allreduce(a, a, 1, MPI_INT, MPI_SUM, comm), MPI_ERR_BUFFER, "overlap");
    CHECK_ERROR(MPI_Exscan(a, a, 1, MPI_INT, MPI_SUM, comm), MPI_ERR_BUFFER, "overlap");
    CHECK_ERROR(MPI_Allreduce(a + 1, a, 2, MPI_INT, MPI_SUM, comm), MPI_ERR_BUFFER, "overlap");
    CHECK_ERROR(MPI_Allgather(a + rank, 1, MPI_INT, a, 1, MPI_INT, comm), MPI_ERR_BUFFER,
                "MPI_IN_PLACE");
    CHECK_ERROR(MPI_Scatterv(a, ones, places, MPI_INT, a + 1, 1, MPI_INT, rank, comm),
                MPI_ERR_BUFFER, "overlap");
    CHECK_ERROR(MPI_Alltoallv(a, ones, places, MPI_INT, a, ones, places, MPI_INT, comm),
                MPI_ERR_BUFFER, "overlap");
    CHECK_ERROR(MPI_Reduce(MPI_IN_PLACE, b, 1, MPI_INT, MPI_SUM, 1 - rank, comm), MPI_ERR_BUFFER,
                "sendbuf is MPI_IN_PLACE");
    CHECK_ERROR(MPI_Allgatherv(a, 1, MPI_INT, MPI_IN_PLACE, ones, places, MPI_INT, comm),
                MPI_ERR_BUFFER, "recvbuf is MPI_IN_PLACE");
    CHECK_ERROR(MPI_Allgatherv(a, 1, MPI_INT, NULL, ones, places, MPI_INT, comm), MPI_ERR_BUFFER,
                "recvbuf is NULL");
}

static void intercommunicators(void)
{
    MPI_Comm inter;
    MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - world_rank(), 0, &inter);
    CHECK_ERROR(MPI_Scan(a, b, 1, MPI_INT, MPI_SUM, inter), MPI_ERR_COMM, "intercommunicator");
    CHECK_ERROR(MPI_Allreduce(MPI_IN_PLACE, b, 1, MPI_INT, MPI_SUM, inter), MPI_ERR_BUFFER,
                "MPI_IN_PLACE");
    CHECK_ERROR(MPI_Bcast(a, 1, MPI_INT, 1, inter), MPI_ERR_ROOT, "MPI_ROOT, MPI_PROC_NULL or");
    MPI_Comm_free(&inter);
}

static void one_array_may_hold_both_buffers(MPI_Comm comm)
{
    int rank = world_rank(), later[] = {2, 3}, both[] = {rank, rank + 10, -1, -1};
    CHECK_EQ(MPI_Alltoallv(both, ones, places, MPI_INT, both, ones, later, MPI_INT, comm), 0);
    CHECK(both[2] == 10 * rank && both[3] == 10 * rank + 1);

    MPI_Datatype every_other;
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &every_other);
    MPI_Type_commit(&every_other);
    int woven[] = {1, 0, 2, 0};
    CHECK_EQ(MPI_Allreduce(woven, woven + 1, 2, every_other, MPI_SUM, comm), 0);
    CHECK(woven[0] == 1 && woven[1] == 2 && woven[2] == 2 && woven[3] == 4);
    MPI_Type_free(&every_other);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    return_errors();
    roots_and_counts(MPI_COMM_WORLD);
    overflows(MPI_COMM_WORLD);
    types_and_operations(MPI_COMM_WORLD);
    buffers(MPI_COMM_WORLD);
    intercommunicators();
    one_array_may_hold_both_buffers(MPI_COMM_WORLD);
    return MPI_Finalize();
}
