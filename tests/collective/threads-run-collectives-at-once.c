// ranks: 3
// env: PARCELL_CHECK=1
// threads
/* Each thread has a communicator. The operation calls back into the library, so that while it
 * runs, the engine is entered again by its own thread and by others. */
#include "check.h"

#include <pthread.h>
#include <sched.h>

enum { THREADS = 3, ROUNDS = 60, LONGEST = 20000 };

static MPI_Op append;

/* Writes the right number's decimal digits after the left's. */
static void append_digits(void *in, void *inout, int *count, MPI_Datatype *type)
{
    int found;
    CHECK(*type == MPI_INT);
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    sched_yield();
    for (int i = 0; i < *count; i++) {
        int *right = (int *)inout + i;
        *right += ((int *)in)[i] * (*right < 10 ? 10 : 100);
    }
}

static void *work(void *argument)
{
    MPI_Comm comm = *(MPI_Comm *)argument;
    int *digits = allocate(3 * sizeof(int[LONGEST]));
    int *first = digits + LONGEST, *second = first + LONGEST;
    for (int round = 0; round < ROUNDS; round++) {
        int count = round % 10 ? round : LONGEST;
        MPI_Request request;
        for (int i = 0; i < count; i++)
            digits[i] = 1 + world_rank() + (i + round) % 7;
        MPI_Iallreduce(digits, first, count, MPI_INT, append, comm, &request);
        MPI_Allreduce(digits, second, count, MPI_INT, append, comm);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        for (int i = 0; i < count; i++) {
            CHECK_EQ(first[i], 123 + 111 * ((i + round) % 7));
            CHECK_EQ(second[i], first[i]);
        }
    }
    free(digits);
    return NULL;
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Op_create(append_digits, false, &append);
    pthread_t threads[THREADS];
    MPI_Comm comms[THREADS];
    for (int i = 0; i < THREADS; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        CHECK_EQ(pthread_create(&threads[i], NULL, work, &comms[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        MPI_Comm_free(&comms[i]);
    }
    MPI_Op_free(&append);
    return MPI_Finalize();
}
