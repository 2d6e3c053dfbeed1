/* What a receive, a probe or a finished request reports. Each ABI has its own form of it. */
#pragma once

#include "base/compiler.h"
#include "parcell/constants.h"

struct pc_status {
    int source, tag;
    int error;
    uint32_t stamp; /* the sender's, from its route */
    int64_t bytes;
    bool cancelled;
    bool filled;     /* the user's status is written only if this is set */
    bool sets_error; /* and its MPI_ERROR field only if this is */
};

/* A variable, so that it is copied whole, and not first put together on the stack. */
PC_GLOBAL const struct pc_status pc_status_of_nothing;

static inline struct pc_status pc_empty_status(void)
{
    return pc_status_of_nothing;
}

static inline void pc_status_clear(struct pc_status *status)
{
    __builtin_memcpy(status, &pc_status_of_nothing, sizeof *status);
}

struct pc_type;

/* A count that the bytes do not make up exactly is MPI_UNDEFINED. */
int pc_get_count(const struct pc_status *status, const struct pc_type *type, int64_t *count);
int pc_get_elements(const struct pc_status *status, const struct pc_type *type, int64_t *count);
int pc_test_cancelled(const struct pc_status *status, bool *flag);
int pc_status_set_elements(struct pc_status *status, const struct pc_type *type, int64_t count);
int pc_status_set_cancelled(struct pc_status *status, bool flag);
