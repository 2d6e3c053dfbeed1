#include "abi/mpich/callbacks.h"

#include "base/memory.h"

/* A function, and either its context or the proxy that calls it. */
struct foreign {
    enum pc_kind kind;
    void (*function)(void), (*proxy)(void);
    MPIX_Destructor_function *destructor;
    void *state;
};

static void destroy_foreign(void *context)
{
    struct foreign *foreign = context;
    if (foreign->destructor)
        foreign->destructor(foreign->state);
    free(foreign);
}

static struct pc_closure closure_of(struct foreign foreign)
{
    return (struct pc_closure){pc_clone(&foreign, sizeof foreign), destroy_foreign};
}

static void call_for_piece(void *context, void *in, void *inout, int length, MPI_Datatype type)
{
    const struct foreign *user = context;
    if (user->proxy)
        ((MPII_Op_proxy *)user->proxy)(in, inout, length, type,
                                       (MPI_User_function *)user->function);
    else
        ((MPIX_User_function_x *)user->function)(in, inout, length, type, user->state);
}

/* The functions behind these narrow the count to an int. */
static void call_reduction(void *context, const void *in, void *inout, int64_t count,
                           struct pc_type *type)
{
    abi_reduce_in_pieces(call_for_piece, context, in, inout, count, type);
}

int abi_op_create_x(MPIX_User_function_x *function, MPIX_Destructor_function *destructor,
                    bool commutes, void *state, struct pc_op **op)
{
    struct foreign user = {
        .function = (void (*)(void))function, .destructor = destructor, .state = state};
    int error = in_function("user_fn", user.function);
    if (error)
        return error;
    return pc_op_create(&(struct pc_op_callback){call_reduction, closure_of(user)}, commutes, op);
}

int abi_op_set_proxy(struct pc_op *op, MPII_Op_proxy *proxy)
{
    if (op->function != abi_call_reduction)
        return pc_fail(PC_ERR_OP, "op was not made by MPI_Op_create.");
    op->function = call_reduction;
    op->closure = closure_of((struct foreign){.function = (void (*)(void))op->closure.context,
                                              .proxy = (void (*)(void))proxy});
    return 0;
}

static void call_handler(void *context, uint32_t core_handle, int error)
{
    const struct foreign *user = context;
    intptr_t handle = abi_handle_out(user->kind, core_handle);
    if (user->kind == PC_KIND_FILE)
        ((MPIX_File_errhandler_function_x *)user->function)((MPI_File)handle, abi_code_out(error),
                                                            user->state);
    else
        ((MPIX_Errhandler_function_x *)user->function)((int)handle, abi_code_out(error),
                                                       user->state);
}

int abi_create_errhandler_x(enum pc_kind kind, void (*function)(void),
                            MPIX_Destructor_function *destructor, void *state,
                            struct pc_errhandler **handler)
{
    struct foreign user = {
        .kind = kind, .function = function, .destructor = destructor, .state = state};
    struct pc_errhandler_callback callback = {call_handler, closure_of(user)};
    return pc_create_errhandler(kind, &callback, handler);
}

static void call_handler_by_proxy(void *context, uint32_t core_handle, int error)
{
    enum { PROXY_COMM, PROXY_FILE, PROXY_WIN };
    const struct foreign *user = context;
    MPII_Errhandler_proxy *proxy = (MPII_Errhandler_proxy *)user->proxy;
    intptr_t handle = abi_handle_out(user->kind, core_handle);
    int code = abi_code_out(error);
    if (user->kind == PC_KIND_FILE)
        proxy(PROXY_FILE, &(MPI_File){(MPI_File)handle}, &code, user->function);
    else
        proxy(user->kind == PC_KIND_WIN ? PROXY_WIN : PROXY_COMM, &(int){(int)handle}, &code,
              user->function);
}

int abi_errhandler_set_proxy(struct pc_errhandler *handler, MPII_Errhandler_proxy *proxy)
{
    struct pc_errhandler_callback *callback = &handler->callback;
    if (callback->closure.destroy != free)
        return pc_fail(PC_ERR_ERRHANDLER, "errhandler was not made from a function of C's kind.");
    const struct user_handler *made = callback->closure.context;
    struct foreign user = {
        .kind = made->kind, .function = made->function, .proxy = (void (*)(void))proxy};
    pc_closure_drop(&callback->closure);
    *callback = (struct pc_errhandler_callback){call_handler_by_proxy, closure_of(user)};
    return 0;
}

/* The call returns its error, and the C++ library throws it. */
static void leave_to_caller(void *context, uint32_t handle, int error)
{
    (void)context, (void)handle, (void)error;
}

void abi_define_throwing_handler(void)
{
    static struct pc_errhandler throwing = {
        .object = PC_PREDEFINED_OBJECT(PC_KIND_ERRHANDLER, PC_ERRORS_THROW_EXCEPTIONS),
        .callback = {.call = leave_to_caller}};
    pc_object_predefine(&throwing.object);
}

/* Fortran takes every argument by address, and gives its error in the last. */
typedef void fortran_query(void *state, MPI_Status *status, MPI_Fint *error);
typedef void fortran_free(void *state, MPI_Fint *error);
typedef void fortran_cancel(void *state, MPI_Fint *complete, MPI_Fint *error);

static int query_in_fortran(void *context, struct pc_status *core)
{
    const struct grequest_functions *user = context;
    MPI_Status status = {0};
    MPI_Fint code = MPI_SUCCESS;
    out_status(&status, core);
    ((fortran_query *)(void (*)(void))user->query)(user->state, &status, &code);
    in_status("status", &status, core);
    return abi_code_in(code);
}

static int free_in_fortran(void *context)
{
    const struct grequest_functions *user = context;
    MPI_Fint code = MPI_SUCCESS;
    ((fortran_free *)(void (*)(void))user->release)(user->state, &code);
    return abi_code_in(code);
}

static int cancel_in_fortran(void *context, bool complete)
{
    const struct grequest_functions *user = context;
    MPI_Fint code = MPI_SUCCESS, logical = complete ? MPIR_fortran_true : MPIR_fortran_false;
    ((fortran_cancel *)(void (*)(void))user->cancel)(user->state, &logical, &code);
    return abi_code_in(code);
}

int abi_grequest_set_fortran(struct pc_request *request)
{
    struct pc_grequest_callbacks *callbacks = pc_grequest_callbacks(request);
    if (!callbacks)
        return pc_fail(PC_ERR_REQUEST, "request is not a generalized request.");
    callbacks->query = query_in_fortran;
    callbacks->free = free_in_fortran;
    callbacks->cancel = cancel_in_fortran;
    return 0;
}
