/* A type's layout and bounds as bytes that mean the same in another process. */
#pragma once

#include "type/type.h"

/* Returns memory that the caller frees. Its length, a multiple of 8, grows with the arguments of
 * the type's constructors, not with its elements. */
void *pc_type_encode(const struct pc_type *type, int64_t *bytes);

/* Gives a committed type, to be ended by pc_release. The bytes need no alignment, and are not
 * kept. pc_type_basic gives what it gave for the original; a type with several kinds of element
 * comes back as made of MPI_PACKED. Fails with MPI_ERR_INTERN if the bytes are malformed. */
int pc_type_decode(const void *encoded, int64_t bytes, struct pc_type **type);
