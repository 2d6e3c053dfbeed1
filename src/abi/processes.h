/* Arguments of the calls that start and connect processes. */
#pragma once

#include "abi/entry.h"
#include "base/memory.h"
#include "object/info.h"

/* The caller frees the list, whether or not this succeeds. */
static inline int in_infos(const char *name, const MPI_Info *handles, int count,
                           struct pc_info ***infos)
{
    int error = in_array(name, handles, count);
    if (error || count <= 0)
        return error;
    *infos = pc_alloc_array((size_t)count, sizeof **infos);
    for (int i = 0; !error && i < count; i++)
        if (handles[i] != MPI_INFO_NULL)
            error = IN_OBJECT(name, PC_KIND_INFO, handles[i], (*infos)[i]);
    return error;
}

/* A spawn starts all its processes or none, so they share one code. */
static inline void out_errcodes(int *codes, int count, int error)
{
    for (int i = 0; codes != MPI_ERRCODES_IGNORE && i < count; i++)
        codes[i] = abi_error_out(error);
}
