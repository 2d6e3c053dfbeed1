/* The arguments of datatype calls that hold handles or constants in arrays. */
#pragma once

#include "abi/entry.h"
#include "type/construct.h"

#include <stdlib.h>

/* These three allocate their result, which the caller frees even after a failure. */
int in_member_types(const char *name, const MPI_Datatype handles[], int64_t count,
                    struct pc_type ***types);
int in_distributions(const char *name, const int values[], int count, int **distributions);
int in_dargs(const char *name, const int values[], int count, int **dargs);

int abi_type_get_envelope(const struct pc_type *type, int *integers, int *addresses, int *types,
                          int *combiner);
int abi_type_get_envelope_c(const struct pc_type *type, int64_t *integers, int64_t *addresses,
                            int64_t *counts, int64_t *types, int *combiner);
int abi_type_get_contents(const struct pc_type *type, int max_integers, int max_addresses,
                          int max_types, int integers[], MPI_Aint addresses[],
                          MPI_Datatype types[]);
int abi_type_get_contents_c(const struct pc_type *type, int64_t max_integers, int64_t max_addresses,
                            int64_t max_counts, int64_t max_types, int integers[],
                            MPI_Aint addresses[], MPI_Count counts[], MPI_Datatype types[]);
