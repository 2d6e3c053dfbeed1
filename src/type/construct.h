/* The constructors of datatypes. `large` says that the user called the _c function. */
#pragma once

#include "base/numbers.h"
#include "type/type.h"

int pc_type_contiguous(int64_t count, struct pc_type *old, struct pc_type **type, bool large);
int pc_type_vector(int64_t count, int64_t length, int64_t stride, struct pc_type *old,
                   struct pc_type **type, bool large);
int pc_type_create_hvector(int64_t count, int64_t length, int64_t stride, struct pc_type *old,
                           struct pc_type **type, bool large);
int pc_type_indexed(int64_t count, struct pc_numbers lengths, struct pc_numbers displacements,
                    struct pc_type *old, struct pc_type **type, bool large);
int pc_type_create_hindexed(int64_t count, struct pc_numbers lengths,
                            struct pc_numbers displacements, struct pc_type *old,
                            struct pc_type **type, bool large);
int pc_type_create_indexed_block(int64_t count, int64_t length, struct pc_numbers displacements,
                                 struct pc_type *old, struct pc_type **type, bool large);
int pc_type_create_hindexed_block(int64_t count, int64_t length, struct pc_numbers displacements,
                                  struct pc_type *old, struct pc_type **type, bool large);
int pc_type_create_struct(int64_t count, struct pc_numbers lengths, struct pc_numbers displacements,
                          struct pc_type *const *members, struct pc_type **type, bool large);
int pc_type_create_resized(struct pc_type *old, int64_t lb, int64_t extent, struct pc_type **type,
                           bool large);
int pc_type_dup(struct pc_type *old, struct pc_type **type);

int pc_type_commit(struct pc_type *type);
int pc_type_free(struct pc_type *type);

/* Stands for MPI_DISTRIBUTE_DFLT_DARG, whose value in one ABI is a block size in the other. */
enum { PC_DEFAULT_DARG = INT32_MIN };

int pc_type_create_subarray(int ndims, struct pc_numbers sizes, struct pc_numbers subsizes,
                            struct pc_numbers starts, int order, struct pc_type *old,
                            struct pc_type **type, bool large);
int pc_type_create_darray(int size, int rank, int ndims, struct pc_numbers gsizes,
                          const int *distributions, const int *dargs, const int *psizes, int order,
                          struct pc_type *old, struct pc_type **type, bool large);

/* These give predefined types: the same one for the same arguments. */
int pc_type_create_f90_integer(int range, struct pc_type **type);
int pc_type_create_f90_real(int precision, int range, struct pc_type **type);
int pc_type_create_f90_complex(int precision, int range, struct pc_type **type);
int pc_type_match_size(int typeclass, int size, struct pc_type **type);

/* Gives NULL if MPI_MINLOC cannot compare such pairs. */
int pc_type_get_value_index(struct pc_type *value, struct pc_type *index, struct pc_type **pair);
