/* Arguments of the tools interface, which has error classes of its own. */
#pragma once

#include "abi/entry.h"
#include "runtime/cvar.h"
#include "runtime/pvar.h"

static inline int in_tool_pointer(const void *pointer)
{
    return pointer ? 0 : PC_T_ERR_INVALID;
}

static inline int in_tool_array(const void *array, int length)
{
    return length == 0 || (length > 0 && array) ? 0 : PC_T_ERR_INVALID;
}

/* These handles are pointers in either ABI. One that is no handle becomes 0, the null handle. */
static inline uint32_t in_tool_handle(const void *handle)
{
    if (handle == MPI_T_PVAR_ALL_HANDLES)
        return PC_ALL_PVAR_HANDLES;
    return (uintptr_t)handle <= UINT32_MAX ? (uint32_t)(uintptr_t)handle : 0;
}

/* A class that is none at all has no variables. */
static inline int in_pvar_class(int class)
{
    int core = 0;
    abi_pvar_class_in(class, &core);
    return core;
}

/* The library has no event types and no sources, so nothing can name one. */
static inline int abi_no_events(int *count)
{
    *count = 0;
    return 0;
}

#define NO_SUCH_INDEX(...) PC_T_ERR_INVALID_INDEX
#define NO_SUCH_NAME(...) PC_T_ERR_INVALID_NAME
#define NO_SUCH_HANDLE(...) PC_T_ERR_INVALID_HANDLE

/* It exists for profilers to intercept. */
static inline int abi_pcontrol(int level)
{
    (void)level;
    return MPI_SUCCESS;
}
