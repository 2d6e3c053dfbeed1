// ranks: 1
#include "check.h"

#include <stdint.h>

/* A predefined handle's integer is its own value, and no other handle's integer is so small. */
#define CHECK_PAIR(to, from, predefined, made)                                      \
    (CHECK_EQ(to(predefined), (intptr_t)(predefined)),                              \
     CHECK(from(to(predefined)) == (predefined)), CHECK((unsigned)to(made) > 4095), \
     CHECK(from(to(made)) == (made)))

static void combine(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)count, (void)type;
}

static void ignore(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
}

static void local_objects(void)
{
    MPI_Errhandler handler;
    MPI_Info info;
    MPI_Op op;
    MPI_Datatype type;
    MPI_Comm_create_errhandler(ignore, &handler);
    MPI_Info_create(&info);
    MPI_Op_create(combine, 1, &op);
    MPI_Type_dup(MPI_INT, &type);
    CHECK_PAIR(MPI_Errhandler_toint, MPI_Errhandler_fromint, MPI_ERRORS_RETURN, handler);
    CHECK_PAIR(MPI_Info_toint, MPI_Info_fromint, MPI_INFO_ENV, info);
    CHECK_PAIR(MPI_Op_toint, MPI_Op_fromint, MPI_SUM, op);
    CHECK_PAIR(MPI_Type_toint, MPI_Type_fromint, MPI_DOUBLE, type);
    MPI_Errhandler_free(&handler);
    MPI_Info_free(&info);
    MPI_Op_free(&op);
    MPI_Type_free(&type);
}

static void objects_on(MPI_Comm comm)
{
    MPI_Request request;
    MPI_Message message;
    MPI_Win win;
    MPI_File file;
    MPI_Isend(NULL, 0, MPI_INT, 0, 0, comm, &request);
    MPI_Mprobe(0, 0, comm, &message, MPI_STATUS_IGNORE);
    MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, comm, &win);
    MPI_File_open(comm, "file", MPI_MODE_RDWR | MPI_MODE_CREATE, MPI_INFO_NULL, &file);
    CHECK_PAIR(MPI_Request_toint, MPI_Request_fromint, MPI_REQUEST_NULL, request);
    CHECK_PAIR(MPI_Message_toint, MPI_Message_fromint, MPI_MESSAGE_NO_PROC, message);
    CHECK_PAIR(MPI_Win_toint, MPI_Win_fromint, MPI_WIN_NULL, win);
    CHECK_PAIR(MPI_File_toint, MPI_File_fromint, MPI_FILE_NULL, file);
    MPI_Mrecv(NULL, 0, MPI_INT, &message, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_free(&win);
    MPI_File_close(&file);
}

int main(void)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://SELF", &group);
    MPI_Comm_create_from_group(group, "self", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    CHECK_PAIR(MPI_Session_toint, MPI_Session_fromint, MPI_SESSION_NULL, session);
    CHECK_PAIR(MPI_Group_toint, MPI_Group_fromint, MPI_GROUP_EMPTY, group);
    CHECK_PAIR(MPI_Comm_toint, MPI_Comm_fromint, MPI_COMM_WORLD, comm);
    local_objects();
    objects_on(comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
}
