/* Pairs of a value and an index, for MPI_MINLOC and MPI_MAXLOC. */
#pragma once

#include "type/signature.h"

static inline struct pc_type *pc_pair_value(const struct pc_type *pair)
{
    return pair->signature->members[0].unit;
}

/* A pair of like types has one member, twice. */
static inline struct pc_type *pc_pair_index(const struct pc_type *pair)
{
    return pair->signature->members[pair->signature->count - 1].unit;
}

/* Makes a type whose entity is set into the C struct of the two. */
void pc_pair_init(struct pc_type *pair, struct pc_type *value, struct pc_type *index);

/* NULL if no named type is that pair. */
struct pc_type *pc_named_pair(const struct pc_type *value, const struct pc_type *index);
