// helper
// threads
/* Programs whose calls, messages and waits are known. The first argument names one. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

enum { LONG = 1 << 20, THREADS = 3, ROUNDS = 200, LATE_MICROSECONDS = 30000 };

static int rank, size, number;
static char *program, out[LONG], in[LONG];

/* Each message has a size of its own, by which both ends of its arrow can be known. */
static void send_every_way(MPI_Comm twin)
{
    MPI_Request request;
    MPI_Buffer_attach(malloc(LONG), LONG);
    MPI_Send(out, 1, MPI_BYTE, 1, 0, WORLD);
    MPI_Send(out, 2, MPI_BYTE, 1, 0, twin);
    MPI_Send(out, 3, MPI_BYTE, 1, 7, WORLD);
    MPI_Bsend(out, 20000, MPI_BYTE, 1, 0, WORLD);
    MPI_Send(out, 99, MPI_BYTE, MPI_PROC_NULL, 0, WORLD);
    MPI_Issend(out, 98, MPI_BYTE, 1, 5, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, IGNORE);
    MPI_Barrier(WORLD);
    MPI_Ssend(out, 4, MPI_BYTE, 1, 5, WORLD);
    MPI_Send(out, LONG, MPI_BYTE, 1, 0, WORLD);
    MPI_Send_init(out, 5, MPI_BYTE, 1, 0, WORLD, &request);
    MPI_Start(&request);
    MPI_Wait(&request, IGNORE);
    MPI_Request_free(&request);
    MPI_Sendrecv(out, 6, MPI_BYTE, 0, 0, in, 6, MPI_BYTE, 0, 0, MPI_COMM_SELF, IGNORE);
    void *space;
    MPI_Buffer_detach(&space, &(int){0});
    free(space);
}

static void receive_every_way(MPI_Comm twin)
{
    MPI_Request request;
    MPI_Message message;
    MPI_Barrier(WORLD);
    MPI_Recv(in, LONG, MPI_BYTE, 0, 7, WORLD, IGNORE);
    MPI_Recv(in, LONG, MPI_BYTE, 0, 0, twin, IGNORE);
    MPI_Recv(in, LONG, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, IGNORE);
    MPI_Mprobe(0, 0, WORLD, &message, IGNORE);
    MPI_Mrecv(in, LONG, MPI_BYTE, &message, IGNORE);
    MPI_Irecv(in, LONG, MPI_BYTE, 0, 5, WORLD, &request);
    MPI_Wait(&request, IGNORE);
    MPI_Recv_init(in, LONG, MPI_BYTE, 0, 0, WORLD, &request);
    for (int i = 0; i < 2; i++) {
        MPI_Start(&request);
        MPI_Wait(&request, IGNORE);
    }
    MPI_Request_free(&request);
}

static void every_way(void)
{
    MPI_Comm twin;
    MPI_Comm_dup(WORLD, &twin);
    MPI_Comm_set_name(twin, "a \"b\"\\\n%s \xc3\xa9\xff\xed\xa0\x80");
    (rank == 0 ? send_every_way : receive_every_way)(twin);
    MPI_Comm_free(&twin);
}

static int call_back(MPI_Comm comm, int key, void *value, void *state)
{
    (void)key, (void)value, (void)state;
    return MPI_Comm_test_inter(comm, &(int){0});
}

static void buffers(void)
{
    MPI_Win win;
    MPI_File file;
    int key;
    MPI_Allreduce(out, in, 10, MPI_INT, MPI_BOR, WORLD);
    MPI_Gatherv(out, 3 + rank, MPI_BYTE, in, (int[]){3, 4}, (int[]){0, 3}, MPI_BYTE, 0, WORLD);
    MPI_Win_create(in, LONG, 1, MPI_INFO_NULL, WORLD, &win);
    MPI_Win_fence(0, win);
    MPI_Put(out, 100, MPI_BYTE, 1 - rank, 0, 100, MPI_BYTE, win);
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, (MPI_Offset)rank * 500, out, 500, MPI_BYTE, IGNORE);
    MPI_File_close(&file);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, call_back, &key, NULL);
    MPI_Comm_set_attr(WORLD, key, NULL);
    MPI_Comm_delete_attr(WORLD, key);
    MPI_Comm_free_keyval(&key);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Send(out, 1, MPI_BYTE, size, 0, WORLD);
}

/* Rank 2 is late for calls of the kind that the number gives. */
static void late(void)
{
    for (int i = 0; i < 100; i++)
        MPI_Barrier(WORLD);
    for (int i = 0; i < 10; i++) {
        MPI_Request requests[2];
        if (rank == 2)
            usleep(LATE_MICROSECONDS);
        if (number == 0) {
            MPI_Barrier(WORLD);
        } else if (rank == 0) {
            MPI_Irecv(in, 1, MPI_BYTE, 2, 0, WORLD, &requests[0]);
            MPI_Irecv(in + 1, 1, MPI_BYTE, 1, 0, WORLD, &requests[1]);
            MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        } else {
            MPI_Send(out, 1, MPI_BYTE, 0, 0, WORLD);
        }
    }
}

/* Every message has a tag of its own, which must not cost memory for ever. */
static void flood(void)
{
    for (int i = 0; i < number; i++)
        MPI_Sendrecv(out, i % 100, MPI_BYTE, (rank + 1) % size, i, in, 100, MPI_BYTE,
                     (rank + size - 1) % size, i, WORLD, IGNORE);
}

static void poll_in_vain(void)
{
    for (int i = 0; i < 2 * number; i++) {
        if (i < number || i % 2)
            MPI_Iprobe(0, 0, WORLD, &(int){0}, IGNORE);
        else
            MPI_Test(&(MPI_Request){MPI_REQUEST_NULL}, &(int){0}, IGNORE);
        if (i == number - 1)
            MPI_Barrier(WORLD);
    }
}

static void *talk(void *tag)
{
    char byte = 0;
    prctl(PR_SET_NAME, "\"talker\"", 0, 0, 0);
    for (int i = 0; i < ROUNDS; i++)
        MPI_Sendrecv_replace(&byte, 1, MPI_BYTE, 1 - rank, *(int *)tag, 1 - rank, *(int *)tag,
                             WORLD, IGNORE);
    return NULL;
}

static void threads(void)
{
    pthread_t ids[THREADS];
    int tags[THREADS] = {0, 1, 2};
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&ids[i], NULL, talk, &tags[i]) != 0)
            abort();
    for (int i = 0; i < THREADS; i++)
        pthread_join(ids[i], NULL);
}

static void spawn(void)
{
    MPI_Comm other;
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL)
        MPI_Comm_spawn(program, (char *[]){"spawn", NULL}, 1, MPI_INFO_NULL, 0, WORLD, &other,
                       MPI_ERRCODES_IGNORE);
    MPI_Sendrecv(out, 1, MPI_BYTE, 0, 0, in, 1, MPI_BYTE, 0, 0, other, IGNORE);
    MPI_Comm_disconnect(&other);
}

/* Rank 0 is sure to be in its last call, whose send has arrived, when rank 1 makes the end. */
static void end_badly(const char *how)
{
    if (rank == 0)
        MPI_Sendrecv(out, 1, MPI_BYTE, 1, 0, in, 1, MPI_BYTE, 1, 0, WORLD, IGNORE);
    MPI_Recv(in, 1, MPI_BYTE, 0, 0, WORLD, IGNORE);
    if (strcmp(how, "abort") == 0)
        MPI_Abort(WORLD, 3);
    if (strcmp(how, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(how, "deadlock") == 0)
        MPI_Recv(in, 1, MPI_BYTE, 0, 0, WORLD, IGNORE);
    puts("ready");
    pause();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"every-way", every_way}, {"buffers", buffers}, {"late", late},
                  {"flood", flood},         {"threads", threads}, {"spawn", spawn},
                  {"poll", poll_in_vain}};
    bool threaded = strcmp(argv[1], "threads") == 0, played = false;
    program = argv[0];
    number = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
    MPI_Init_thread(NULL, NULL, threaded ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &(int){0});
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0) {
            scenes[i].play();
            played = true;
        }
    if (!played)
        end_badly(argv[1]);
    return MPI_Finalize();
}
