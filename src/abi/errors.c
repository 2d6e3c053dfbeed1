#include "abi/errors.h"

#include "base/memory.h"

static void call_handler(void *context, uint32_t core_handle, int error)
{
    const struct user_handler *user = context;
    intptr_t handle = abi_handle_out(user->kind, core_handle);
    int code = abi_code_out(error);
    if (user->kind == PC_KIND_COMM)
        ((MPI_Comm_errhandler_function *)user->function)(&(MPI_Comm){(MPI_Comm)handle}, &code);
    else if (user->kind == PC_KIND_WIN)
        ((MPI_Win_errhandler_function *)user->function)(&(MPI_Win){(MPI_Win)handle}, &code);
    else if (user->kind == PC_KIND_FILE)
        ((MPI_File_errhandler_function *)user->function)(&(MPI_File){(MPI_File)handle}, &code);
    else
        ((MPI_Session_errhandler_function *)user->function)(&(MPI_Session){(MPI_Session)handle},
                                                            &code);
}

struct pc_errhandler_callback abi_errhandler_callback(enum pc_kind kind, void (*function)(void))
{
    struct user_handler user = {kind, function};
    return (struct pc_errhandler_callback){call_handler, {pc_clone(&user, sizeof user), free}};
}
