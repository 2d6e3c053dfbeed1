/* MPI-1's view of a datatype's bounds. */
#pragma once

#include "abi/type.h"
#include "type/pair.h"

/* A type with markers among its members is made as a resized struct of the other members. */
int abi_type_create_struct(int64_t count, struct pc_numbers lengths,
                           struct pc_numbers displacements, const MPI_Datatype handles[],
                           struct pc_type **type, bool large);

/* MPICH has no other pairs, and mpi4py cannot decode or pickle one. */
static inline int abi_named_pair(struct pc_type *value, struct pc_type *index,
                                 struct pc_type **pair)
{
    *pair = pc_hold(pc_named_pair(value, index));
    return 0;
}

static inline int abi_type_extent(const struct pc_type *type, int64_t *extent)
{
    *extent = type->extent;
    return 0;
}

static inline int abi_type_lb(const struct pc_type *type, int64_t *bound)
{
    *bound = type->lb;
    return 0;
}

static inline int abi_type_ub(const struct pc_type *type, int64_t *bound)
{
    *bound = type->lb + type->extent;
    return 0;
}
