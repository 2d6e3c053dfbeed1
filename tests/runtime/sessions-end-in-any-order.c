// ranks: 3
// threads
#include "check.h"

#include <pthread.h>

enum { LONG = 1 << 20, THREADS = 3 };

static int rank;

static MPI_Session open_session(void)
{
    MPI_Session session;
    CHECK_EQ(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session), MPI_SUCCESS);
    return session;
}

static void close_session(MPI_Session session)
{
    CHECK_EQ(MPI_Session_finalize(&session), MPI_SUCCESS);
    CHECK(session == MPI_SESSION_NULL);
}

static MPI_Comm everyone(MPI_Session session, const char *tag)
{
    MPI_Group group;
    MPI_Comm comm;
    int one = 1, sum;
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, comm);
    CHECK_EQ(sum, 3);
    return comm;
}

static void check_value(MPI_Info info, const char *key, const char *expected)
{
    char value[MPI_MAX_INFO_VAL] = "";
    int length = sizeof value, found;
    MPI_Info_get_string(info, key, &length, value, &found);
    CHECK_TEXT(value, expected);
}

static void check_pset(MPI_Session session, int n, const char *expected, const char *size)
{
    char name[MPI_MAX_PSET_NAME_LEN];
    int length = 0;
    MPI_Info info;
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, n, &length, NULL);
    CHECK_EQ(length, strlen(expected) + 1);
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, n, &length, name);
    CHECK_TEXT(name, expected);
    MPI_Session_get_pset_info(session, name, &info);
    check_value(info, "mpi_size", size);
    MPI_Info_free(&info);
}

static void process_sets_are_listed(void)
{
    MPI_Session session = open_session();
    MPI_Group group;
    int count, length = 0;
    MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count);
    CHECK_EQ(count, 2);
    check_pset(session, 0, "mpi://WORLD", "3");
    check_pset(session, 1, "mpi://SELF", "1");
    CHECK_ERROR(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 2, &length, NULL), MPI_ERR_ARG,
                "n is 2");
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Group_rank(group, &rank);
    MPI_Group_free(&group);
    close_session(session);
}

static void hints_come_back(void)
{
    MPI_Info asked, used;
    MPI_Session session;
    MPI_Info_create(&asked);
    MPI_Info_set(asked, "thread_level", "many");
    CHECK_ERROR(MPI_Session_init(asked, MPI_ERRORS_RETURN, &session), MPI_ERR_ARG, "\"many\"");
    MPI_Info_set(asked, "thread_level", "MPI_THREAD_FUNNELED");
    MPI_Info_set(asked, "mpi_memory_alloc_kinds", "cuda:device,,mpi:win_allocate_shared,system");
    MPI_Session_init(asked, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Session_get_info(session, &used);
    check_value(used, "thread_level", "MPI_THREAD_FUNNELED");
    check_value(used, "mpi_memory_alloc_kinds", "mpi,system,mpi:win_allocate_shared");
    MPI_Info_free(&asked);
    MPI_Info_free(&used);
    close_session(session);
}

/* Rank 0 has in one session what the others have in two, made in the other order than they end. */
static void communicators_may_be_spread_over_sessions(void)
{
    MPI_Session first = open_session(), second = rank ? open_session() : first;
    everyone(second, "b");
    everyone(first, "a");
    close_session(first);
    if (rank)
        close_session(second);
}

static void ending_one_spares_the_messages_of_another(void)
{
    MPI_Session lasting = open_session(), brief = open_session();
    MPI_Comm comm = everyone(lasting, "lasting");
    MPI_Request request;
    char *out = allocate(LONG), *in = allocate(LONG);
    fill_pattern(out, LONG, (unsigned)rank);
    MPI_Isend(out, LONG, MPI_BYTE, (rank + 1) % 3, 0, comm, &request);
    close_session(brief);
    MPI_Recv(in, LONG, MPI_BYTE, (rank + 2) % 3, 0, comm, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(has_pattern(in, LONG, (unsigned)(rank + 2) % 3));
    MPI_Comm_free(&comm);
    close_session(lasting);
    free(out);
    free(in);
}

static void ending_empties_the_buffer(void)
{
    MPI_Session lasting = open_session(), session = open_session();
    MPI_Comm comm = everyone(session, "buffered");
    char *data = allocate(LONG), *buffer = allocate(LONG + MPI_BSEND_OVERHEAD);
    MPI_Session_attach_buffer(session, buffer, LONG + MPI_BSEND_OVERHEAD);
    if (rank == 0) {
        fill_pattern(data, LONG, 7);
        MPI_Bsend(data, LONG, MPI_BYTE, 1, 0, comm);
    } else if (rank == 1) {
        MPI_Recv(data, LONG, MPI_BYTE, 0, 0, comm, MPI_STATUS_IGNORE);
        CHECK(has_pattern(data, LONG, 7));
    }
    close_session(session);
    free(memset(buffer, 0, LONG));
    free(data);
    close_session(lasting);
}

static void *use_own_sessions(void *tag)
{
    for (int round = 0; round < 20; round++) {
        MPI_Session session = open_session();
        MPI_Comm comm = everyone(session, tag);
        if (round % 2)
            MPI_Comm_free(&comm);
        close_session(session);
    }
    return NULL;
}

static void threads_start_and_end_sessions_at_once(void)
{
    static char tags[THREADS][2] = {"x", "y", "z"};
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        CHECK_EQ(pthread_create(&threads[i], NULL, use_own_sessions, tags[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void session_outlives_the_world(void)
{
    MPI_Init(NULL, NULL);
    threads_start_and_end_sessions_at_once();
    MPI_Session session = open_session();
    MPI_Comm comm = everyone(session, "survivor");
    MPI_Finalize();
    CHECK_EQ(MPI_Barrier(comm), MPI_SUCCESS);
    MPI_Comm_free(&comm);
    close_session(session);
}

int main(void)
{
    process_sets_are_listed();
    hints_come_back();
    communicators_may_be_spread_over_sessions();
    ending_one_spares_the_messages_of_another();
    ending_empties_the_buffer();
    session_outlives_the_world();
    threads_start_and_end_sessions_at_once();
}
