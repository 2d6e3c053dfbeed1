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

static inline struct pc_status pc_empty_status(void)
{
    return (struct pc_status){.source = PC_ANY_SOURCE, .tag = PC_ANY_TAG, .filled = true};
}
