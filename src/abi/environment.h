/* The calls that take no lock, because any thread may make them at any time. */
#pragma once

#include "abi/entry.h"
#include "runtime/environment.h"

static inline int give_stage(int *flag, bool reached, const char *call)
{
    if (!flag) {
        enter(call);
        return leave(in_pointer("flag", flag), NULL, call);
    }
    *flag = reached;
    return MPI_SUCCESS;
}

static inline int abi_initialized(int *flag)
{
    return give_stage(flag, pc_initialized(), "MPI_Initialized");
}

static inline int abi_finalized(int *flag)
{
    return give_stage(flag, pc_finalized(), "MPI_Finalized");
}

/* The whole job ends whatever the communicator is, even if it is no communicator at all. */
static inline int abi_abort(MPI_Comm comm, int code)
{
    (void)comm;
    pc_abort(code);
}

/* A library that does not have the standard ABI says -1. */
static inline int abi_version(int *major, int *minor)
{
#ifdef MPI_ABI_VERSION
    *major = MPI_ABI_VERSION;
    *minor = MPI_ABI_SUBVERSION;
#else
    *major = *minor = -1;
#endif
    return 0;
}

static inline int in_shown_info(const char *name, MPI_Info handle, struct pc_info **info)
{
    if (handle == MPI_INFO_ENV)
        pc_info_env_fill();
    return IN_OBJECT(name, PC_KIND_INFO, handle, *info);
}

/* MPICH's limit is one less than the core's, and it writes no more than that. */
static inline int abi_info_get_nthkey(const struct pc_info *info, int index, char *key)
{
    return pc_info_get_nthkey(info, index, key, MPI_MAX_INFO_KEY);
}

/* A buffer for a string, which may be NULL if there is no room in it. */
static inline int in_text_buffer(const char *name, const char *buffer, const char *length_name,
                                 int length)
{
    int error = in_not_negative(length_name, length, PC_ERR_ARG);
    return error ? error : in_array(name, buffer, length);
}
