// ranks: 2
#include "check.h"

#define WORLD MPI_COMM_WORLD

static int data[4];

static void envelopes_and_buffers(void)
{
    const char *who =
        world_rank() ? "rank 1: MPI_Send: dest is 99" : "rank 0: MPI_Send: dest is 99";
    CHECK_ERROR(MPI_Send(data, 1, MPI_INT, 99, 0, WORLD), MPI_ERR_RANK, who);
    CHECK_ERROR(MPI_Send(data, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD), MPI_ERR_RANK, "ANY_SOURCE");
    CHECK_ERROR(MPI_Send(data, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD), MPI_ERR_TAG, "ANY_TAG");
    CHECK_ERROR(MPI_Probe(0, -9, WORLD, MPI_STATUS_IGNORE), MPI_ERR_TAG, "tag is -9");
    CHECK_ERROR(MPI_Probe(2, 0, WORLD, MPI_STATUS_IGNORE), MPI_ERR_RANK, "source is 2");
    CHECK_ERROR(MPI_Send(data, -5, MPI_INT, 0, 0, WORLD), MPI_ERR_COUNT, "count is -5");
    CHECK_ERROR(MPI_Send_c(data, INT64_MAX / 2, MPI_INT, 0, 0, WORLD), MPI_ERR_COUNT, "overflow");
    CHECK_ERROR(MPI_Send(NULL, 1, MPI_INT, 0, 0, WORLD), MPI_ERR_BUFFER, "buf is NULL");
    CHECK_ERROR(MPI_Send(MPI_IN_PLACE, 1, MPI_INT, 0, 0, WORLD), MPI_ERR_BUFFER, "MPI_IN_PLACE");
    CHECK_ERROR(MPI_Isend(data, 1, MPI_INT, 0, 0, WORLD, NULL), MPI_ERR_ARG, "request is NULL");
}

static void handles(void)
{
    MPI_Datatype type, stale;
    CHECK_ERROR(MPI_Send(data, 1, MPI_INT, 0, 0, MPI_COMM_NULL), MPI_ERR_COMM, "is MPI_COMM_NULL");
    CHECK_ERROR(MPI_Send(data, 1, (MPI_Datatype)WORLD, 0, 0, WORLD), MPI_ERR_TYPE,
                "not the handle");
    MPI_Type_contiguous(2, MPI_INT, &type);
    CHECK_ERROR(MPI_Send(data, 1, type, 0, 0, WORLD), MPI_ERR_TYPE, "not committed");
    stale = type;
    MPI_Type_free(&type);
    MPI_Type_dup(MPI_INT, &type);
    CHECK_ERROR(MPI_Send(data, 1, stale, 0, 0, WORLD), MPI_ERR_TYPE, "has been freed");
    MPI_Type_free(&type);
}

static void requests(void)
{
    MPI_Request pair[2], none = MPI_REQUEST_NULL;
    CHECK_ERROR(MPI_Request_free(&none), MPI_ERR_REQUEST, "MPI_REQUEST_NULL");
    CHECK_ERROR(MPI_Cancel(&none), MPI_ERR_REQUEST, "MPI_REQUEST_NULL");
    CHECK_ERROR(MPI_Waitall(-1, pair, MPI_STATUSES_IGNORE), MPI_ERR_COUNT, "count is -1");
    MPI_Isend(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &pair[0]);
    pair[1] = pair[0];
    CHECK_ERROR(MPI_Start(pair), MPI_ERR_REQUEST, "not persistent");
    CHECK_ERROR(MPI_Waitall(2, pair, MPI_STATUSES_IGNORE), MPI_ERR_REQUEST, "array_of_requests[1]");
    CHECK_EQ(MPI_Wait(&pair[0], MPI_STATUS_IGNORE), MPI_SUCCESS);
    CHECK_ERROR(MPI_Wait(&pair[1], MPI_STATUS_IGNORE), MPI_ERR_REQUEST, "has been freed");

    MPI_Bsend_init(data, 1, MPI_INT, 0, 0, WORLD, pair);
    CHECK_ERROR(MPI_Start(pair), MPI_ERR_BUFFER, "no buffer");
    CHECK_EQ(MPI_Wait(pair, MPI_STATUS_IGNORE), MPI_SUCCESS);
    MPI_Request_free(pair);
    MPI_Recv_init(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, pair);
    MPI_Start(pair);
    CHECK_ERROR(MPI_Start(pair), MPI_ERR_REQUEST, "still active");
    MPI_Request_free(pair);
}

/* Were the error raised on MPI_COMM_SELF, it would end the job. */
static void truncation_goes_to_the_handler_of_its_communicator(void)
{
    MPI_Request request;
    MPI_Message message;
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
    MPI_Send(data, 4, MPI_INT, 1 - world_rank(), 8, WORLD);
    MPI_Send(data, 3, MPI_INT, 1 - world_rank(), 8, WORLD);
    MPI_Irecv(data, 1, MPI_INT, MPI_ANY_SOURCE, 8, WORLD, &request);
    CHECK_ERROR(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE, "tag 8 has 16 bytes");
    MPI_Mprobe(MPI_ANY_SOURCE, 8, WORLD, &message, MPI_STATUS_IGNORE);
    CHECK_ERROR(MPI_Mrecv(data, -1, MPI_INT, &message, MPI_STATUS_IGNORE), MPI_ERR_COUNT, "-1");
    CHECK_ERROR(MPI_Mrecv(data, 1, MPI_INT, &message, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE,
                "has 12 bytes");
}

int main(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    envelopes_and_buffers();
    handles();
    requests();
    truncation_goes_to_the_handler_of_its_communicator();
    MPI_Finalize();
    return 0;
}
