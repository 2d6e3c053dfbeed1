/* The arguments of point-to-point calls. */
#pragma once

#include "abi/status.h"
#include "context/comm.h"
#include "message/buffer.h"
#include "message/generalized.h"

#include <stdlib.h>

/* Arrays up to this long are converted on the stack. */
enum { FEW = 64 };

struct requests {
    struct pc_request **items, *few[FEW];
};

struct statuses {
    struct pc_status *items, few[FEW];
};

static inline void free_if_large(void *items, const void *few)
{
    if (pc_unlikely(items && items != few))
        free(items);
}

PC_COLD void describe_bad_rank(const char *name, int rank, const struct pc_comm *comm);

static inline int in_rank(const char *name, int rank, const struct pc_comm *comm, bool may_be_any,
                          int *core)
{
    *core = abi_rank_in(rank);
    if (pc_likely((unsigned)rank < (unsigned)comm->target->size) || rank == MPI_PROC_NULL ||
        (may_be_any && rank == MPI_ANY_SOURCE))
        return 0;
    describe_bad_rank(name, rank, comm);
    return PC_ERR_RANK;
}

static inline int in_tag(const char *name, int tag, bool may_be_any, int *core)
{
    *core = tag == MPI_ANY_TAG ? PC_ANY_TAG : tag;
    if (pc_likely(tag >= 0) || (may_be_any && tag == MPI_ANY_TAG))
        return 0;
    return pc_fail(PC_ERR_TAG, "%s is %d%s, and must not be negative.", name, tag,
                   tag == MPI_ANY_TAG ? " (MPI_ANY_TAG)" : "");
}

static inline int in_request(const char *name, MPI_Request handle, struct pc_request **request)
{
    *request = NULL;
    return handle == MPI_REQUEST_NULL ? 0 : IN_OBJECT(name, PC_KIND_REQUEST, handle, *request);
}

/* With `finishing`, a request that could be finished must not be there twice. */
int in_requests(const char *name, const MPI_Request *handles, int count, bool finishing,
                struct requests *requests);
void out_requests(MPI_Request *handles, int count, const struct requests *requests);

int in_statuses(const char *name, const MPI_Status *user, int count, struct statuses *statuses);
void out_statuses(MPI_Status *user, int count, const struct statuses *statuses);

static inline void *in_space(void *space)
{
    return space == MPI_BUFFER_AUTOMATIC ? PC_AUTOMATIC : space;
}

static inline void out_space(void *place, void *space)
{
    *(void **)place = space == PC_AUTOMATIC ? MPI_BUFFER_AUTOMATIC : space;
}

/* The context of a generalized request's callbacks. */
struct grequest_functions {
    MPI_Grequest_query_function *query;
    MPI_Grequest_free_function *release;
    MPI_Grequest_cancel_function *cancel;
    void *state;
};

int in_grequest_callbacks(MPI_Grequest_query_function *query, MPI_Grequest_free_function *release,
                          MPI_Grequest_cancel_function *cancel, void *state,
                          struct pc_grequest_callbacks *callbacks);

/* The public fields of a status never reach the core. */
static inline int abi_status_get(const int *field, int *value)
{
    *value = *field;
    return 0;
}

static inline int abi_status_set(int *field, int value)
{
    *field = value;
    return 0;
}
