/* A view's displacement, and the user's data representations, between the ABI and the core. */
#pragma once

#include "abi/entry.h"
#include "file/representation.h"

static inline int in_view_start(const char *name, MPI_Offset displacement)
{
    return displacement == MPI_DISPLACEMENT_CURRENT
               ? 0
               : in_not_negative(name, displacement, PC_ERR_ARG);
}

/* The first two are MPI_Datarep_conversion_function, or its _c form if `large`, or NULL. */
int in_conversions(void (*read)(void), void (*write)(void), MPI_Datarep_extent_function *extent,
                   void *state, bool large, struct pc_representation_callbacks *callbacks);
