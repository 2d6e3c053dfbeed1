// ranks: 2
/* Plays the part of MPICH's Fortran and C++ libraries. */
#include "check.h"

enum { POINTER = 0, AINT = 1, INT = 3 };

static int destroyed, seen_code, seen_kind;
static intptr_t seen_handle, erased;

static void count_destruction(void *state)
{
    CHECK_EQ(*(int *)state, 100);
    destroyed++;
}

static void add_with_state(void *in, void *inout, MPI_Count length, MPI_Datatype type, void *state)
{
    CHECK_EQ(type, MPI_INT);
    for (MPI_Count i = 0; i < length; i++)
        ((int *)inout)[i] += ((int *)in)[i] + *(int *)state;
}

static void only_by_proxy(void)
{
    FAIL("a function was called without its proxy");
}

static void op_proxy(const void *in, void *inout, int length, MPI_Datatype type,
                     MPI_User_function *function)
{
    CHECK(function == (MPI_User_function *)only_by_proxy);
    add_with_state((void *)in, inout, length, type, &(int){1000});
}

static int reduced_by(MPI_Op op)
{
    int sum;
    MPI_Allreduce(&(int){1}, &sum, 1, MPI_INT, op, MPI_COMM_WORLD);
    MPI_Op_free(&op);
    return sum;
}

static void operations(void)
{
    int state = 100;
    MPI_Op op;
    MPIX_Op_create_x(add_with_state, count_destruction, 1, &state, &op);
    CHECK_EQ(MPII_Op_set_fc(op), MPI_SUCCESS);
    CHECK_EQ(reduced_by(op), 102);
    CHECK_EQ(destroyed, 1);
    MPI_Op_create((MPI_User_function *)only_by_proxy, 1, &op);
    MPII_Op_set_cxx(op, op_proxy);
    CHECK_EQ(reduced_by(op), 1002);
    CHECK_ERROR(MPII_Op_set_cxx(MPI_SUM, op_proxy), MPI_ERR_OP, "MPI_Op_create");
}

static void note_error(int handle, int code, void *state)
{
    CHECK_EQ(*(int *)state, 100);
    seen_handle = handle;
    seen_code = code;
}

static void note_file_error(MPI_File file, int code, void *state)
{
    note_error(MPI_File_c2f(file), code, state);
}

static void handler_proxy(int kind, void *handle, int *code, void (*function)(void))
{
    CHECK(function == only_by_proxy);
    seen_kind = kind;
    note_error(*(int *)handle, *code, &(int){100});
}

static void handlers_with_state(MPI_Comm comm, MPI_Win win)
{
    static int state = 100;
    MPI_Errhandler handlers[4];
    MPI_Session session;
    MPIX_Comm_create_errhandler_x(note_error, count_destruction, &state, &handlers[0]);
    MPIX_Win_create_errhandler_x(note_error, count_destruction, &state, &handlers[1]);
    MPIX_Session_create_errhandler_x(note_error, count_destruction, &state, &handlers[2]);
    MPIX_File_create_errhandler_x(note_file_error, count_destruction, &state, &handlers[3]);
    CHECK_EQ(MPII_Errhandler_set_fc(handlers[0]), MPI_SUCCESS);

    MPI_Comm_set_errhandler(comm, handlers[0]);
    MPI_Bcast(&state, 1, MPI_INT, 9, comm);
    CHECK(seen_handle == comm && seen_code == MPI_ERR_ROOT);
    MPI_Win_set_errhandler(win, handlers[1]);
    MPI_Win_call_errhandler(win, MPI_ERR_DISP);
    CHECK(seen_handle == win && seen_code == MPI_ERR_DISP);
    MPI_Session_init(MPI_INFO_NULL, handlers[2], &session);
    MPI_Session_call_errhandler(session, MPI_ERR_OTHER);
    CHECK(seen_handle == session && seen_code == MPI_ERR_OTHER);
    MPI_File_set_errhandler(MPI_FILE_NULL, handlers[3]);
    MPI_File_delete("missing", MPI_INFO_NULL);
    CHECK(seen_handle == 0 && seen_code == MPI_ERR_NO_SUCH_FILE);

    destroyed = 0;
    for (int i = 0; i < COUNT_OF(handlers); i++)
        MPI_Errhandler_free(&handlers[i]);
    CHECK_EQ(destroyed, 0);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    MPI_Session_finalize(&session);
    CHECK_EQ(destroyed, 4);
}

static void handlers_of_cxx(MPI_Comm comm, MPI_Win win)
{
    enum { THROW_EXCEPTIONS = 0x54000002 };
    MPI_Errhandler handler;
    MPI_Win_create_errhandler((MPI_Win_errhandler_function *)only_by_proxy, &handler);
    MPII_Errhandler_set_cxx(handler, handler_proxy);
    MPI_Win_set_errhandler(win, handler);
    MPI_Errhandler_free(&handler);
    MPI_Win_call_errhandler(win, MPI_ERR_BASE);
    CHECK(seen_kind == 2 && seen_handle == win && seen_code == MPI_ERR_BASE);

    MPI_Comm_set_errhandler(comm, THROW_EXCEPTIONS);
    CHECK_EQ(MPI_Bcast(&handler, 1, MPI_INT, 9, comm), MPI_ERR_ROOT);
    MPI_Comm_get_errhandler(comm, &handler);
    CHECK_EQ(handler, THROW_EXCEPTIONS);
    MPI_Errhandler_free(&handler);
}

static int copy_proxy(void (*function)(void), int handle, int keyval, void *state, int form,
                      void *value, void **copy, int *keep)
{
    (void)keyval;
    CHECK(function == only_by_proxy && form == INT && *(int *)state == 100);
    seen_handle = handle;
    *copy = (void *)((intptr_t)value - 1);
    *keep = 1;
    return MPI_SUCCESS;
}

static int delete_proxy(void (*function)(void), int handle, int keyval, int form, void *value,
                        void *state)
{
    (void)handle, (void)keyval;
    CHECK(function == only_by_proxy && form == INT && *(int *)state == 100);
    erased = (intptr_t)value;
    return MPI_SUCCESS;
}

static void attributes_by_proxy(MPI_Comm comm)
{
    int key, found, state = 100, *in_c;
    MPI_Aint in_fortran;
    MPI_Comm twin;
    MPI_Comm_create_keyval((MPI_Comm_copy_attr_function *)only_by_proxy,
                           (MPI_Comm_delete_attr_function *)only_by_proxy, &key, &state);
    MPII_Keyval_set_proxy(key, copy_proxy, delete_proxy);
    MPII_Comm_set_attr(comm, key, (void *)-5, INT);
    MPI_Comm_dup(comm, &twin);
    MPII_Comm_get_attr(twin, key, &in_fortran, &found, AINT);
    MPI_Comm_get_attr(twin, key, &in_c, &found);
    CHECK(seen_handle == comm && found && in_fortran == -6 && *in_c == -6);
    MPI_Comm_free(&twin);
    CHECK_EQ(erased, -6);
    MPI_Comm_delete_attr(comm, key);
    CHECK_EQ(erased, -5);
    MPI_Comm_free_keyval(&key);
}

static void attributes_in_each_form(MPI_Win win, void *base)
{
    int key, found;
    MPI_Aint value, *in_c;
    MPI_Datatype twin;
    MPI_Type_create_keyval(MPI_TYPE_DUP_FN, MPI_TYPE_NULL_DELETE_FN, &key, NULL);
    MPII_Type_set_attr(MPI_INT, key, (void *)(1LL << 40), AINT);
    MPI_Type_dup(MPI_INT, &twin);
    MPII_Type_get_attr(twin, key, &in_c, &found, POINTER);
    CHECK(found && *in_c == 1LL << 40);
    MPI_Type_free(&twin);
    MPI_Type_delete_attr(MPI_INT, key);
    MPI_Type_free_keyval(&key);
    CHECK(MPIR_Dup_fn(0, 0, NULL, &key, &in_c, &found) == 0 && found && in_c == (void *)&key);

    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, MPI_WIN_NULL_DELETE_FN, &key, NULL);
    MPII_Win_set_attr(win, key, &key, POINTER);
    MPII_Win_get_attr(win, key, &value, &found, AINT);
    CHECK_EQ(value, (MPI_Aint)&key);
    MPI_Win_free_keyval(&key);

    const MPI_Aint facts[][2] = {{MPI_WIN_BASE, (MPI_Aint)base},
                                 {MPI_WIN_SIZE, 64},
                                 {MPI_WIN_DISP_UNIT, 8},
                                 {MPI_WIN_CREATE_FLAVOR, MPI_WIN_FLAVOR_ALLOCATE},
                                 {MPI_WIN_MODEL, MPI_WIN_UNIFIED}};
    for (int i = 0; i < COUNT_OF(facts); i++) {
        MPII_Win_get_attr(win, (int)facts[i][0] + 1, &value, &found, AINT);
        CHECK(found && value == facts[i][1]);
    }
    MPII_Comm_get_attr(MPI_COMM_WORLD, MPI_IO + 1, &value, &found, INT);
    CHECK(found && value == MPI_ANY_SOURCE);
}

static void query(void *state, MPI_Status *status, MPI_Fint *code)
{
    MPI_Status_set_elements(status, MPI_INT, 3);
    *(int *)state += 1;
    *code = MPI_SUCCESS;
}

static void cancel(void *state, const MPI_Fint *complete, MPI_Fint *code)
{
    *(int *)state += *complete ? 0 : 10;
    *code = MPI_SUCCESS;
}

static void release(void *state, MPI_Fint *code)
{
    *(int *)state += 100;
    *code = MPI_ERR_IO;
}

static void generalized_requests(void)
{
    int calls = 0, count;
    MPI_Request request;
    MPI_Status status;
    MPI_Grequest_start((void *)query, (void *)release, (void *)cancel, &calls, &request);
    MPII_Grequest_set_lang_f77(request);
    MPI_Cancel(&request);
    CHECK(!MPIX_Request_is_complete(request));
    MPI_Grequest_complete(request);
    CHECK(MPIX_Request_is_complete(request));
    CHECK_EQ(MPI_Wait(&request, &status), MPI_ERR_IO);
    MPI_Get_count(&status, MPI_INT, &count);
    CHECK(calls == 111 && count == 3);
}

int main(void)
{
    MPI_Comm comm;
    MPI_Win win;
    void *base;
    MPI_Init(NULL, NULL);
    return_errors();
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Win_allocate(64, 8, MPI_INFO_NULL, comm, &base, &win);
    operations();
    handlers_with_state(comm, win);
    handlers_of_cxx(comm, win);
    attributes_by_proxy(comm);
    attributes_in_each_form(win, base);
    generalized_requests();
    MPI_Win_free(&win);
    MPI_Comm_free(&comm);
    return MPI_Finalize();
}
