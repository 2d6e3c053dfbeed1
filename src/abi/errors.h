/* Error codes and the user's error handlers, between the ABI and the core. */
#pragma once

#include "abi/entry.h"
#include "object/errcode.h"

/* A code that the user added, or made up, is the same on both sides. */
static inline int abi_code_in(int code)
{
    int core = code == MPI_ERR_LASTCODE ? PC_ERR_LASTCODE : code;
    abi_error_in(code, &core);
    return core;
}

static inline int abi_code_out(int core)
{
    return core == PC_ERR_LASTCODE ? MPI_ERR_LASTCODE : abi_error_out(core);
}

/* The context of a callback that abi_errhandler_callback made. */
struct user_handler {
    enum pc_kind kind;
    void (*function)(void);
};

/* `function` is the MPI_X_errhandler_function for that kind of object. */
struct pc_errhandler_callback abi_errhandler_callback(enum pc_kind kind, void (*function)(void));

static inline int in_function(const char *name, void (*function)(void))
{
    return function ? 0 : pc_fail(PC_ERR_ARG, "%s is NULL.", name);
}

/* A handler that the call is to set on a new object, and that gets the call's own errors. */
static inline int in_handler_for(enum pc_kind kind, const char *name, MPI_Errhandler handle,
                                 struct pc_errhandler **handler)
{
    struct pc_errhandler *found;
    int error = IN_OBJECT(name, PC_KIND_ERRHANDLER, handle, found);
    if (!error && !(error = pc_errhandler_check(found, kind)))
        *handler = found;
    return error;
}
