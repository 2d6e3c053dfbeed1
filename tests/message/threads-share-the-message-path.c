// ranks: 1 2 3
// env: PARCELL_SPIN_MICROSECONDS=0 PARCELL_SINGLE_COPY=on
// threads
#include "check.h"
#include "random.h"

#include <pthread.h>
#include <stdatomic.h>

#define WORLD MPI_COMM_WORLD

enum { THREADS = 4, ROUNDS = 150, LONGEST = 1 << 17, SHARED_TAG = 100 };

static atomic_int probed_sum, queries, frees, cancels;

static void in_threads(void *(*work)(void *))
{
    static int ids[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        ids[i] = i;
        CHECK_EQ(pthread_create(&threads[i], NULL, work, &ids[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

/* Each thread sends to the next thread of the next rank, so threads wait for one another. */
static void *pass_around(void *argument)
{
    int id = *(int *)argument, size = world_size();
    char *out = allocate(LONGEST), *in = allocate(LONGEST);
    struct random random = random_stream(0);
    for (unsigned round = 0; round < ROUNDS; round++) {
        int bytes = random_between(&random, 0, 1 << random_between(&random, 0, 17));
        int to = (id + 1) % THREADS;
        MPI_Request request;
        fill_pattern(out, (size_t)bytes, round * THREADS + (unsigned)to);
        (round % 2 ? MPI_Issend : MPI_Isend)(out, bytes, MPI_CHAR, (world_rank() + 1) % size, to,
                                             WORLD, &request);
        MPI_Recv(in, LONGEST, MPI_CHAR, MPI_ANY_SOURCE, id, WORLD, MPI_STATUS_IGNORE);
        CHECK(has_pattern(in, (size_t)bytes, round * THREADS + (unsigned)id));
        for (int done = 0; !done && round % 3 == 0;)
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    free(out);
    free(in);
    return NULL;
}

static void *race_for_messages(void *unused)
{
    for (int round = 1; round <= ROUNDS; round++) {
        MPI_Message message;
        int value;
        MPI_Send(&round, 1, MPI_INT, (world_rank() + 1) % world_size(), SHARED_TAG, WORLD);
        MPI_Mprobe(MPI_ANY_SOURCE, SHARED_TAG, WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(&value, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
        probed_sum += value;
    }
    return unused;
}

static int query(void *error, MPI_Status *status)
{
    queries++;
    status->MPI_SOURCE = 5;
    MPI_Status_set_elements(status, MPI_INT, 3);
    MPI_Status_set_cancelled(status, cancels);
    return *(int *)error;
}

static int release(void *error)
{
    (void)error;
    frees++;
    return MPI_SUCCESS;
}

static int cancel(void *error, int complete)
{
    (void)error;
    cancels += !complete;
    return MPI_SUCCESS;
}

static void *complete_later(void *request)
{
    usleep(20000);
    MPI_Grequest_complete(*(MPI_Request *)request);
    return NULL;
}

static void *cancel_later(void *request)
{
    usleep(20000);
    MPI_Cancel(request);
    return NULL;
}

static int wait_while(void *(*other)(void *), MPI_Request request, MPI_Status *status)
{
    pthread_t thread;
    MPI_Request copy = request;
    CHECK_EQ(pthread_create(&thread, NULL, other, &copy), 0);
    int error = MPI_Wait(&request, status);
    pthread_join(thread, NULL);
    return error;
}

static void another_thread_wakes_a_sleeper(void)
{
    int error = MPI_ERR_IO, count, cancelled;
    MPI_Request request;
    MPI_Status status;
    MPI_Grequest_start(query, release, cancel, &error, &request);
    MPI_Cancel(&request);
    CHECK_EQ(wait_while(complete_later, request, &status), MPI_ERR_IO);
    MPI_Get_count(&status, MPI_INT, &count);
    MPI_Test_cancelled(&status, &cancelled);
    CHECK(status.MPI_SOURCE == 5 && count == 3 && cancelled && queries == 1 && frees == 1);

    MPI_Irecv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
    CHECK_EQ(wait_while(cancel_later, request, &status), MPI_SUCCESS);
    MPI_Test_cancelled(&status, &cancelled);
    CHECK(cancelled);
}

static void a_freed_generalized_request_is_released_when_complete(void)
{
    int error = MPI_SUCCESS;
    MPI_Request request;
    MPI_Grequest_start(query, release, cancel, &error, &request);
    MPI_Request copy = request;
    MPI_Request_free(&request);
    CHECK_EQ(frees, 1);
    MPI_Grequest_complete(copy);
    CHECK(frees == 2 && queries == 1);
    CHECK_ERROR(MPI_Grequest_complete(copy), MPI_ERR_REQUEST, "freed");
}

int main(void)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    CHECK_EQ(provided, MPI_THREAD_MULTIPLE);
    return_errors();
    in_threads(pass_around);
    in_threads(race_for_messages);
    CHECK_EQ(probed_sum, THREADS * ROUNDS * (ROUNDS + 1) / 2);
    another_thread_wakes_a_sleeper();
    a_freed_generalized_request_is_released_when_complete();
    MPI_Finalize();
    return 0;
}
