// helper
#include "check.h"

#include <pthread.h>
#include <signal.h>

#define WORLD MPI_COMM_WORLD

/* The argument names a function here. The script finds the lines by the comments on them. */
static int rank, size, data[100000];

static void receive(int from, int tag, MPI_Comm comm)
{
    MPI_Recv(data, 1, MPI_INT, from, tag, comm, MPI_STATUS_IGNORE); /* receive */
}

static void ring(void)
{
    receive((rank + size - 1) % size, 0, WORLD);
}

static void wrong_tag(void)
{
    if (rank == 0)
        MPI_Send(data, 1, MPI_INT, 1, 7, WORLD);
    else
        receive(0, 8, WORLD);
}

static void wrong_comm(void)
{
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_set_name(copy, "halo\n%s");
    if (rank == 0)
        MPI_Send(data, 1, MPI_INT, 1, 7, copy);
    else
        MPI_Probe(0, 7, WORLD, MPI_STATUS_IGNORE);
}

static void both_send(void)
{
    MPI_Request requests[2];
    MPI_Irecv(data, 0, MPI_INT, MPI_ANY_SOURCE, 99, WORLD, &requests[0]);
    MPI_Isend(data, COUNT_OF(data), MPI_INT, 1 - rank, 3, WORLD, &requests[1]);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
}

static void skipped_collective(void)
{
    for (int round = 0; round < 100 + (rank != 2); round++)
        MPI_Allreduce(MPI_IN_PLACE, data, 1, MPI_INT, MPI_SUM, WORLD);
    receive(0, 0, WORLD);
}

static void held_lock(void)
{
    MPI_Win win;
    MPI_Win_allocate(4, 1, MPI_INFO_NULL, WORLD, &(void *){NULL}, &win);
    MPI_Win_set_name(win, "counters");
    if (rank == 0)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    MPI_Barrier(WORLD);
    if (rank == 0)
        receive(1, 0, WORLD);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    /* Over a network, a lock is waited for only when it is needed. */
    MPI_Get(&(int){0}, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    MPI_Win_unlock(0, win);
}

static void lone_file_call(void)
{
    MPI_File file;
    MPI_File_open(WORLD, "file", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    if (rank == 0)
        MPI_File_close(&file);
    else
        receive(0, 0, WORLD);
}

static void *receive_in_thread(void *unused)
{
    MPI_Probe(1 - rank, 5, WORLD, MPI_STATUS_IGNORE);
    return unused;
}

static void threads_all_wait(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, receive_in_thread, NULL);
    ring();
}

static void endless_polling(void)
{
    MPI_Request request;
    MPI_Irecv(data, 1, MPI_INT, 1, 4, WORLD, &request);
    if (rank == 0) {
        puts("polling");
        for (int done = 0; !done;)
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        return;
    }
    while (access("go-on", F_OK) != 0)
        usleep(10000);
    MPI_Send(data, 1, MPI_INT, 0, 4, WORLD);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void *send_late(void *unused)
{
    sleep(1);
    MPI_Send(data, 1, MPI_INT, 1, 0, WORLD);
    return unused;
}

/* The rest are correct, and slow. */
static void late_rank(void)
{
    if (rank == 0)
        send_late(NULL);
    if (rank == 1)
        receive(0, 0, WORLD);
}

static void threads_one_works(void)
{
    pthread_t thread;
    if (rank == 0) {
        pthread_create(&thread, NULL, send_late, NULL);
        receive(1, 0, WORLD);
        pthread_join(thread, NULL);
    } else {
        receive(0, 0, WORLD);
        MPI_Send(data, 1, MPI_INT, 0, 0, WORLD);
    }
}

static void dawdle(int signal)
{
    (void)signal;
    sleep(1);
}

static void *relay(void *unused)
{
    MPI_Recv(NULL, 0, MPI_INT, 0, 1, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Send(NULL, 0, MPI_INT, 0, 2, MPI_COMM_SELF);
    return unused;
}

/* A thread is woken, and a signal handler keeps it from noticing. */
static void threads_one_is_slow_to_wake(void)
{
    pthread_t thread;
    signal(SIGUSR1, dawdle);
    pthread_create(&thread, NULL, relay, NULL);
    usleep(100000);
    pthread_kill(thread, SIGUSR1);
    MPI_Sendrecv(NULL, 0, MPI_INT, 0, 1, NULL, 0, MPI_INT, 0, 2, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    pthread_join(thread, NULL);
}

#define CASE(function)      \
    {                       \
#function, function \
    }

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(ring),           CASE(wrong_tag),          CASE(wrong_comm),
                 CASE(both_send),      CASE(skipped_collective), CASE(held_lock),
                 CASE(lone_file_call), CASE(threads_all_wait),   CASE(endless_polling),
                 CASE(late_rank),      CASE(threads_one_works),  CASE(threads_one_is_slow_to_wake)};
    int provided, at = 0;
    CHECK_EQ(argc, 2);
    MPI_Init_thread(NULL, NULL,
                    strstr(argv[1], "threads") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                    &provided);
    rank = world_rank();
    size = world_size();
    while (strcmp(cases[at].name, argv[1]) != 0)
        CHECK(++at < COUNT_OF(cases));
    cases[at].run();
    MPI_Finalize();
    return 0;
}
