// ranks: 1
#include "check.h"

#include <pthread.h>
#include <stdint.h>

static struct {
    int calls, code;
    intptr_t object;
} seen;

static void note(intptr_t object, int code)
{
    int class;
    CHECK_EQ(MPI_Error_class(code, &class), MPI_SUCCESS);
    seen.calls++;
    seen.object = object;
    seen.code = code;
}

static void on_comm(MPI_Comm *comm, int *code, ...)
{
    note((intptr_t)*comm, *code);
}

static void on_window(MPI_Win *win, int *code, ...)
{
    note((intptr_t)*win, *code);
}

static void on_file(MPI_File *file, int *code, ...)
{
    note((intptr_t)*file, *code);
}

static void on_session(MPI_Session *session, int *code, ...)
{
    note((intptr_t)*session, *code);
}

static void check_seen(int line, intptr_t object, int code)
{
    if (seen.calls != 1 || seen.object != object || seen.code != code)
        check_failed(__FILE__, line, "%d calls, the last with object 0x%lx and code %d", seen.calls,
                     (long)seen.object, seen.code);
    seen.calls = 0;
}

#define CHECK_SEEN(object, code) check_seen(__LINE__, (intptr_t)(object), code)

static MPI_Comm comm_with(MPI_Errhandler handler)
{
    MPI_Comm parent, comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &parent);
    MPI_Comm_set_errhandler(parent, handler);
    MPI_Comm_dup(parent, &comm);
    MPI_Comm_free(&parent);
    return comm;
}

static void failed_request_reaches_its_communicator(MPI_Comm comm)
{
    int sent[2] = {0}, received;
    MPI_Request request;
    MPI_Status status;
    MPI_Irecv(&received, 1, MPI_INT, 0, 0, comm, &request);
    MPI_Send(sent, 2, MPI_INT, 0, 0, comm);
    CHECK_ERROR(MPI_Waitall(1, &request, &status), MPI_ERR_IN_STATUS, "MPI_Waitall");
    CHECK_SEEN(comm, MPI_ERR_TRUNCATE);
    CHECK_ERROR(status.MPI_ERROR, MPI_ERR_TRUNCATE, "MPI_Waitall");
}

static void communicators(MPI_Errhandler handler)
{
    MPI_Errhandler got;
    MPI_Comm comm = comm_with(handler);
    CHECK_ERROR(MPI_Send(NULL, 0, MPI_INT, 99, 0, comm), MPI_ERR_RANK,
                "rank 0: MPI_Send: dest is 99");
    CHECK_SEEN(comm, MPI_ERR_RANK);
    CHECK_EQ(MPI_Comm_call_errhandler(comm, MPI_ERR_IO), MPI_SUCCESS);
    CHECK_SEEN(comm, MPI_ERR_IO);
    failed_request_reaches_its_communicator(comm);
    MPI_Comm_get_errhandler(comm, &got);
    CHECK(got == handler);
    MPI_Errhandler_free(&got);
    MPI_Comm_free(&comm);
    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &got);
    CHECK(got == MPI_ERRORS_ARE_FATAL);
    MPI_Errhandler_free(&got);
    CHECK(got == MPI_ERRHANDLER_NULL);
}

static void errors_of_no_object_reach_self(MPI_Errhandler handler)
{
    int size;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Type_size(MPI_DATATYPE_NULL, &size);
    CHECK_SEEN(MPI_COMM_WORLD, MPI_ERR_TYPE); /* only while the program has set none on SELF */
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Errhandler_free(&handler);
    CHECK_ERROR(MPI_Type_size(MPI_DATATYPE_NULL, &size), MPI_ERR_TYPE, "MPI_DATATYPE_NULL");
    CHECK_SEEN(MPI_COMM_SELF, MPI_ERR_TYPE);
    CHECK_ERROR(MPI_Comm_size(MPI_COMM_NULL, &size), MPI_ERR_COMM, "MPI_COMM_NULL");
    CHECK_SEEN(MPI_COMM_SELF, MPI_ERR_COMM);
    CHECK_ERROR(MPI_Comm_create_errhandler(NULL, &handler), MPI_ERR_ARG, "comm_errhandler_fn");
    CHECK_SEEN(MPI_COMM_SELF, MPI_ERR_ARG);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
}

static void windows(MPI_Errhandler wrong_kind)
{
    MPI_Errhandler handler, got;
    MPI_Win win;
    MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, MPI_COMM_SELF, &win);
    MPI_Win_create_errhandler(on_window, &handler);
    MPI_Win_set_errhandler(win, handler);
    CHECK_ERROR(MPI_Win_set_errhandler(win, wrong_kind), MPI_ERR_ERRHANDLER, "for a communicator");
    CHECK_SEEN(win, MPI_ERR_ERRHANDLER);
    CHECK_EQ(MPI_Win_call_errhandler(win, MPI_ERR_DISP), MPI_SUCCESS);
    CHECK_SEEN(win, MPI_ERR_DISP);
    MPI_Win_get_errhandler(win, &got);
    CHECK(got == handler);
    MPI_Errhandler_free(&got);
    MPI_Errhandler_free(&handler);
    MPI_Win_free(&win);
}

static void files(void)
{
    MPI_Errhandler handler;
    MPI_File file;
    MPI_File_get_errhandler(MPI_FILE_NULL, &handler);
    CHECK(handler == MPI_ERRORS_RETURN);
    MPI_File_create_errhandler(on_file, &handler);
    MPI_File_set_errhandler(MPI_FILE_NULL, handler);
    MPI_Errhandler_free(&handler);
    MPI_File_open(MPI_COMM_WORLD, "absent", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    CHECK_SEEN(MPI_FILE_NULL, MPI_ERR_NO_SUCH_FILE);
    MPI_File_sync(MPI_FILE_NULL);
    CHECK_SEEN(MPI_FILE_NULL, MPI_ERR_FILE);
    MPI_File_open(MPI_COMM_WORLD, "new", MPI_MODE_RDWR | MPI_MODE_CREATE, MPI_INFO_NULL, &file);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    CHECK_EQ(MPI_File_call_errhandler(file, MPI_ERR_QUOTA), MPI_SUCCESS);
    CHECK_SEEN(file, MPI_ERR_QUOTA);
    MPI_File_close(&file);
}

static void sessions(MPI_Errhandler for_comms)
{
    MPI_Errhandler handler, got;
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_create_errhandler(on_session, &handler);
    MPI_Session_init((MPI_Info)12345, handler, &session);
    CHECK_SEEN(MPI_SESSION_NULL, MPI_ERR_INFO);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    MPI_Session_set_errhandler(session, handler);
    CHECK_ERROR(MPI_Group_from_session_pset(session, "mpi://NONE", &group), MPI_ERR_ARG, "NONE");
    CHECK_SEEN(session, MPI_ERR_ARG);
    CHECK_EQ(MPI_Session_call_errhandler(session, MPI_ERR_NAME), MPI_SUCCESS);
    CHECK_SEEN(session, MPI_ERR_NAME);
    MPI_Comm_create_from_group(MPI_GROUP_NULL, "tag", MPI_INFO_NULL, for_comms, &comm);
    CHECK_SEEN(MPI_COMM_NULL, MPI_ERR_GROUP);
    MPI_Session_get_errhandler(session, &got);
    CHECK(got == handler);
    MPI_Errhandler_free(&got);
    MPI_Errhandler_free(&handler);
    MPI_Session_finalize(&session);
}

static void *check_plain_text(void *unused)
{
    char text[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(MPI_ERR_TAG, text, &length);
    CHECK_TEXT(text, "Invalid tag");
    return unused;
}

static void details_belong_to_the_latest_error_of_a_thread(void)
{
    pthread_t thread;
    CHECK_ERROR(MPI_Send(NULL, 0, MPI_INT, 0, -9, MPI_COMM_SELF), MPI_ERR_TAG,
                "Invalid tag: rank 0");
    CHECK_EQ(pthread_create(&thread, NULL, check_plain_text, NULL), 0);
    pthread_join(thread, NULL);
    CHECK_ERROR(MPI_Send(NULL, -1, MPI_INT, 0, 0, MPI_COMM_SELF), MPI_ERR_COUNT, "count is -1");
    check_plain_text(NULL);
}

int main(void)
{
    int provided;
    MPI_Errhandler handler;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided); /* a handler left locked hangs */
    MPI_Comm_create_errhandler(on_comm, &handler);
    communicators(handler);
    windows(handler);
    files();
    sessions(handler);
    errors_of_no_object_reach_self(handler);
    details_belong_to_the_latest_error_of_a_thread();
    MPI_Finalize();
}
