// ranks: 1
#include "check.h"

#define SELF MPI_COMM_SELF

/* Request 0 is null, 1 is persistent and inactive, and the others receive their own index. */
enum { COUNT = 100, FIRST = 2 };

static MPI_Request requests[COUNT];
static MPI_Status statuses[COUNT];
static int values[COUNT], indices[COUNT], flag, done, which;

static void post_all(void)
{
    for (int i = FIRST; i < COUNT; i++) {
        values[i] = -1;
        statuses[i].MPI_ERROR = 1234;
        MPI_Irecv(&values[i], 1, MPI_INT, 0, i, SELF, &requests[i]);
    }
}

static void deliver(int index)
{
    MPI_Ssend(&index, 1, MPI_INT, 0, index, SELF);
}

static void check_empty(const MPI_Status *status)
{
    int count, cancelled;
    MPI_Get_count(status, MPI_INT, &count);
    MPI_Test_cancelled(status, &cancelled);
    CHECK(status->MPI_SOURCE == MPI_ANY_SOURCE && status->MPI_TAG == MPI_ANY_TAG);
    CHECK(status->MPI_ERROR == MPI_SUCCESS && count == 0 && !cancelled);
}

static void check_finished(int index, const MPI_Status *status)
{
    CHECK(values[index] == index && status->MPI_TAG == index);
    CHECK(requests[index] == MPI_REQUEST_NULL);
}

static void nothing_is_complete_too_soon(void)
{
    MPI_Test(&requests[FIRST], &flag, statuses), CHECK(!flag);
    MPI_Testall(COUNT, requests, &flag, statuses), CHECK(!flag);
    MPI_Testany(COUNT, requests, &which, &flag, statuses), CHECK(!flag && which == MPI_UNDEFINED);
    MPI_Testsome(COUNT, requests, &done, indices, statuses), CHECK_EQ(done, 0);
    MPI_Request_get_status(requests[FIRST], &flag, statuses), CHECK(!flag);
    MPI_Request_get_status_any(COUNT, requests, &which, &flag, statuses), CHECK(!flag);
    MPI_Request_get_status_all(COUNT, requests, &flag, statuses), CHECK(!flag);
    MPI_Request_get_status_some(COUNT, requests, &done, indices, statuses), CHECK_EQ(done, 0);
}

static void looking_leaves_a_request_alive(void)
{
    deliver(9);
    MPI_Request_get_status(requests[9], &flag, statuses);
    CHECK(flag && statuses[0].MPI_TAG == 9);
    MPI_Request_get_status_any(COUNT, requests, &which, &flag, statuses);
    CHECK(flag && which == 9);
    MPI_Request_get_status_some(COUNT, requests, &done, indices, statuses);
    CHECK(done == 1 && indices[0] == 9);
    MPI_Testall(COUNT, requests, &flag, statuses);
    CHECK(!flag && requests[9] != MPI_REQUEST_NULL);
    MPI_Test(&requests[9], &flag, statuses), check_finished(9, statuses);
}

static void any_and_some_finish_what_is_complete(void)
{
    deliver(70), MPI_Waitany(COUNT, requests, &which, statuses);
    CHECK_EQ(which, 70), check_finished(70, statuses);
    deliver(3), MPI_Testany(COUNT, requests, &which, &flag, statuses);
    CHECK(flag && which == 3), check_finished(3, statuses);
    deliver(99), deliver(5), MPI_Waitsome(COUNT, requests, &done, indices, statuses);
    CHECK(done == 2 && indices[0] == 5 && indices[1] == 99);
    check_finished(5, &statuses[0]), check_finished(99, &statuses[1]);
    deliver(6), MPI_Testsome(COUNT, requests, &done, indices, statuses);
    CHECK(done == 1 && indices[0] == 6), check_finished(6, statuses);
}

static void all_finishes_the_rest(void)
{
    for (int i = FIRST; i < COUNT; i++)
        if (requests[i] != MPI_REQUEST_NULL)
            deliver(i);
    MPI_Request_get_status_all(COUNT, requests, &flag, statuses);
    CHECK(flag && statuses[50].MPI_TAG == 50);
    MPI_Testall(COUNT, requests, &flag, statuses);
    CHECK(flag), check_empty(&statuses[0]), check_empty(&statuses[1]);
    check_finished(50, &statuses[50]);
    CHECK_EQ(statuses[50].MPI_ERROR, 1234);
}

static void with_nothing_active_every_call_returns(void)
{
    MPI_Waitany(COUNT, requests, &which, statuses);
    CHECK_EQ(which, MPI_UNDEFINED), check_empty(statuses);
    MPI_Testany(COUNT, requests, &which, &flag, statuses), CHECK(flag && which == MPI_UNDEFINED);
    MPI_Waitsome(COUNT, requests, &done, indices, statuses), CHECK_EQ(done, MPI_UNDEFINED);
    MPI_Testsome(0, NULL, &done, NULL, MPI_STATUSES_IGNORE), CHECK_EQ(done, MPI_UNDEFINED);
    MPI_Wait(&requests[1], statuses), check_empty(statuses);
    MPI_Request_get_status(MPI_REQUEST_NULL, &flag, statuses), CHECK(flag), check_empty(statuses);
    CHECK(requests[1] != MPI_REQUEST_NULL);
}

static void one_failure_is_reported_in_its_status(void)
{
    post_all();
    for (int i = FIRST; i < COUNT; i++)
        MPI_Send((int[]){i, 0}, i == 40 ? 2 : 1, MPI_INT, 0, i, SELF);
    CHECK_ERROR(MPI_Waitall(COUNT, requests, statuses), MPI_ERR_IN_STATUS, "request 40");
    for (int i = FIRST; i < COUNT; i++) {
        CHECK_EQ(statuses[i].MPI_ERROR, i == 40 ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
        check_finished(i, &statuses[i]);
    }
}

static void a_status_keeps_what_is_set(void)
{
    const MPI_Count huge = 5000000001;
    MPI_Status status = {0};
    MPI_Count large;
    int value;
    MPI_Status_set_source(&status, 3), MPI_Status_set_tag(&status, 4);
    MPI_Status_set_error(&status, MPI_ERR_IO), MPI_Status_set_cancelled(&status, 7);
    MPI_Status_set_elements(&status, MPI_SHORT, 3);
    MPI_Status_get_source(&status, &value), CHECK_EQ(value, 3);
    MPI_Status_get_tag(&status, &value), CHECK_EQ(value, 4);
    MPI_Status_get_error(&status, &value), CHECK_EQ(value, MPI_ERR_IO);
    MPI_Test_cancelled(&status, &value), CHECK_EQ(value, 1);
    MPI_Get_elements(&status, MPI_SHORT, &value), CHECK_EQ(value, 3);
    MPI_Get_count(&status, MPI_INT, &value), CHECK_EQ(value, MPI_UNDEFINED);
    MPI_Status_set_elements_x(&status, MPI_SHORT, huge);
    MPI_Get_count(&status, MPI_SHORT, &value), CHECK_EQ(value, MPI_UNDEFINED);
    MPI_Get_elements_x(&status, MPI_SHORT, &large), CHECK_EQ(large, huge);
    MPI_Status_set_elements_c(&status, MPI_2INT, huge);
    MPI_Get_elements_c(&status, MPI_2INT, &large), CHECK_EQ(large, huge);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    requests[0] = MPI_REQUEST_NULL;
    MPI_Recv_init(NULL, 0, MPI_INT, 0, 0, SELF, &requests[1]);
    post_all();
    nothing_is_complete_too_soon();
    looking_leaves_a_request_alive();
    any_and_some_finish_what_is_complete();
    all_finishes_the_rest();
    with_nothing_active_every_call_returns();
    one_failure_is_reported_in_its_status();
    a_status_keeps_what_is_set();
    MPI_Request_free(&requests[1]);
    MPI_Finalize();
    return 0;
}
