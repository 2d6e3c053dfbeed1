/* What is particular to the standard ABI, whose values are the core's own.
 *
 * The rest of src/abi is compiled once for each ABI, against that one's mpi.h and abi.h.
 */
#pragma once

#include "message/status.h"
#include "object/object.h"

#pragma GCC visibility push(default)
#include <mpi.h>
#pragma GCC visibility pop

#include <string.h>

static inline uint64_t abi_handle_in(enum pc_kind kind, intptr_t handle)
{
    (void)kind;
    return (uint64_t)handle;
}

static inline intptr_t abi_handle_out(enum pc_kind kind, uint32_t handle)
{
    (void)kind;
    return handle;
}

/* A status's private fields. */
static inline void abi_status_store(MPI_Status *status, const struct pc_status *core)
{
    memcpy(status->MPI_internal, &core->bytes, sizeof core->bytes);
    status->MPI_internal[2] = core->cancelled;
}

static inline void abi_status_load(const MPI_Status *status, struct pc_status *core)
{
    memcpy(&core->bytes, status->MPI_internal, sizeof core->bytes);
    core->cancelled = status->MPI_internal[2];
}
