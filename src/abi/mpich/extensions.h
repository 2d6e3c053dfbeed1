/* The questions that MPICH's own extensions ask. */
#pragma once

#include "abi/entry.h"
#include "message/request.h"

/* Success, or "no". */
#define ABI_NOTHING(...) 0

static inline int abi_gpu_query_support(int gpu_type, bool *supported)
{
    (void)gpu_type;
    *supported = false;
    return 0;
}

static inline int abi_comm_test_threadcomm(const struct pc_comm *comm, bool *is_threadcomm)
{
    (void)comm;
    *is_threadcomm = false;
    return 0;
}

static inline bool abi_request_is_complete(MPI_Request handle)
{
    pc_lock();
    const struct pc_request *request = find_object(PC_KIND_REQUEST, handle);
    bool complete = !request || request->state != PC_REQUEST_ACTIVE;
    pc_unlock();
    return complete;
}
