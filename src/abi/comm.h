/* Converts the arguments of groups, communicators and topologies. */
#pragma once

#include "abi/entry.h"
#include "base/memory.h"
#include "comm/dist_graph.h"

_Static_assert(MPI_UNDEFINED == PC_UNDEFINED, "colors and ranks pass MPI_UNDEFINED unconverted");

static inline int in_ranks(const char *name, const int *ranks, int count, int **converted)
{
    int error = in_array(name, ranks, count);
    if (error)
        return error;
    *converted = pc_alloc_array((size_t)count, sizeof **converted);
    for (int i = 0; i < count; i++)
        (*converted)[i] = abi_rank_in(ranks[i]);
    return 0;
}

static inline void out_ranks(int *ranks, int count)
{
    for (int i = 0; i < count; i++)
        ranks[i] = abi_rank_out(ranks[i]);
}

static inline struct pc_weights in_weights(const int *weights)
{
    bool special = weights == MPI_UNWEIGHTED || weights == MPI_WEIGHTS_EMPTY;
    return (struct pc_weights){weights != MPI_UNWEIGHTED, special ? NULL : (int *)weights};
}
