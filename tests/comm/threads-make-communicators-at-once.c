// ranks: 3
// threads
/* Threads make communicators of the same group at once, told apart only by parent or by tag. */
#include "members.h"

#include <pthread.h>

enum { THREADS = 3, PENDING = 3, ROUNDS = 15 };

static MPI_Comm parents[THREADS];
static MPI_Group everyone;

/* All that meet on the communicator made it for the same purpose. */
static void check_purpose(MPI_Comm *comm, int purpose)
{
    int heard[MOST_RANKS];
    MPI_Allgather(&purpose, 1, MPI_INT, heard, 1, MPI_INT, *comm);
    for (int rank = 0; rank < world_size(); rank++)
        CHECK_EQ(heard[rank], purpose);
    MPI_Comm_free(comm);
}

static void duplicate_several(int thread)
{
    MPI_Comm copies[PENDING];
    MPI_Request requests[PENDING];
    for (int i = 0; i < PENDING; i++)
        MPI_Comm_idup(parents[thread], &copies[i], &requests[i]);
    for (int i = PENDING - 1; i >= 0; i--) {
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        check_purpose(&copies[i], 100 + thread * PENDING + i);
    }
}

static void create_from_the_group(int thread)
{
    MPI_Comm comm;
    MPI_Comm_create_group(MPI_COMM_WORLD, everyone, thread, &comm);
    check_purpose(&comm, 200 + thread);
    MPI_Comm_create_group(parents[thread], everyone, 0, &comm);
    check_purpose(&comm, 300 + thread);

    /* The longest tags, which differ only at their ends. */
    char tag[MPI_MAX_STRINGTAG_LEN] = "";
    memset(tag, 'x', sizeof tag - 1);
    tag[sizeof tag - 2] = (char)('a' + thread);
    MPI_Comm_create_from_group(everyone, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    check_purpose(&comm, 400 + thread);
}

static void *work(void *parent)
{
    int thread = (int)((MPI_Comm *)parent - parents);
    for (int round = 0; round < ROUNDS; round++) {
        duplicate_several(thread);
        create_from_the_group(thread);
    }
    return NULL;
}

int main(void)
{
    int provided;
    pthread_t threads[THREADS];
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_group(MPI_COMM_WORLD, &everyone);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &parents[i]);
    for (int i = 0; i < THREADS; i++)
        CHECK_EQ(pthread_create(&threads[i], NULL, work, &parents[(i + world_rank()) % THREADS]),
                 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_free(&parents[i]);
    MPI_Group_free(&everyone);
    MPI_Finalize();
    return 0;
}
