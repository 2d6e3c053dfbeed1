/* What is particular to MPICH's ABI.
 *
 * A handle that the core made has its top bit set, and is the same on both sides. A predefined one
 * is found in a table by a hash that has no collisions, which the compiler checks.
 */
#pragma once

#include "message/status.h"
#include "object/object.h"

#pragma GCC visibility push(default)
#include <mpi.h>
#pragma GCC visibility pop

#include <string.h>

enum { ABI_SLOTS = 256 };

/* The top six bits tell MPICH's kinds apart, and the low eight the objects of a kind. */
#define ABI_SLOT(handle) (((uint32_t)(handle) + ((uint32_t)(handle) >> 26) * 42) % ABI_SLOTS)

struct abi_predefined {
    uint32_t handle, core;
};

PC_GLOBAL const struct abi_predefined abi_predefined_in[ABI_SLOTS];
PC_GLOBAL const uint32_t abi_predefined_out[PC_PREDEFINED_HANDLES];

/* Makes the handle of MPI::ERRORS_THROW_EXCEPTIONS, which the core does not have, usable. */
PC_COLD void abi_define_throwing_handler(void);

/* A null handle, or a value that is no handle at all, becomes 0, which finds nothing. */
static inline uint32_t abi_handle_in(enum pc_kind kind, intptr_t handle)
{
    if (kind == PC_KIND_FILE && (uintptr_t)handle > UINT32_MAX)
        return 0;
    const struct abi_predefined *predefined = &abi_predefined_in[ABI_SLOT(handle)];
    if (kind == PC_KIND_REQUEST || kind == PC_KIND_WIN || predefined->handle != (uint32_t)handle)
        return (int32_t)handle < 0 ? (uint32_t)handle : 0;
    if (kind == PC_KIND_ERRHANDLER && predefined->core == PC_ERRORS_THROW_EXCEPTIONS)
        abi_define_throwing_handler();
    return predefined->core;
}

/* Only a file's handle is a pointer. */
static inline intptr_t abi_handle_out(enum pc_kind kind, uint32_t core)
{
    if (kind == PC_KIND_KEYVAL && core == PC_KEYVAL_INVALID)
        return MPI_KEYVAL_INVALID;
    uint32_t handle = core < PC_PREDEFINED_HANDLES ? abi_predefined_out[core] : core;
    return kind == PC_KIND_FILE ? (intptr_t)handle : (int32_t)handle;
}

/* A status's private fields: the low half of the size, then the rest above the cancelled bit. */
static inline void abi_status_store(MPI_Status *status, const struct pc_status *core)
{
    status->MPI_internal[0] = (int)(uint32_t)core->bytes;
    status->MPI_internal[1] = (int)((uint32_t)(core->bytes >> 32) << 1 | core->cancelled);
}

static inline void abi_status_load(const MPI_Status *status, struct pc_status *core)
{
    uint32_t low = (uint32_t)status->MPI_internal[0], high = (uint32_t)status->MPI_internal[1];
    core->bytes = (int64_t)(high >> 1) << 32 | low;
    core->cancelled = high & 1;
}
