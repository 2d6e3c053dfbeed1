/* Statuses, between the core's form and the user's. */
#pragma once

#include "abi/entry.h"

static inline int in_status_to_fill(const char *name, const MPI_Status *status)
{
    return status == MPI_STATUS_IGNORE ? 0 : in_pointer(name, status);
}

static inline void out_status(MPI_Status *status, const struct pc_status *core)
{
    if (!core->filled)
        return;
    status->MPI_SOURCE = abi_rank_out(core->source);
    status->MPI_TAG = core->tag == PC_ANY_TAG ? MPI_ANY_TAG : core->tag;
    if (core->sets_error)
        status->MPI_ERROR = abi_error_out(core->error);
    abi_status_store(status, core);
}

static inline int in_real_status(const char *name, const MPI_Status *status)
{
    if (pc_likely(status && status != MPI_STATUS_IGNORE))
        return 0;
    return pc_fail(PC_ERR_ARG, "%s is NULL or MPI_STATUS_IGNORE, not a status.", name);
}

static inline int in_status(const char *name, const MPI_Status *status, struct pc_status *core)
{
    int error = in_real_status(name, status);
    if (error)
        return error;
    *core = (struct pc_status){
        .source = abi_rank_in(status->MPI_SOURCE),
        .tag = status->MPI_TAG == MPI_ANY_TAG ? PC_ANY_TAG : status->MPI_TAG,
        .filled = true,
    };
    abi_status_load(status, core);
    return 0;
}
