/* Other representations than memory's: external32, and the sizes of a user's own. */
#pragma once

#include "type/data.h"

/* No element is larger in external32 than in memory, so this cannot overflow. */
static inline int64_t pc_external_size(const struct pc_data *data)
{
    return data->count * data->type->external_size;
}

/* These convert `count` basic elements of the data, from element number `first`; the data has
 * count * type->elements in all. `external` is where the first of them goes or comes from.
 * Packing fails with MPI_ERR_CONVERSION if a value does not fit, as a long above 32 bits. */
int pc_external_pack(const struct pc_data *data, int64_t first, int64_t count, void *external);
void pc_external_unpack(const struct pc_data *data, int64_t first, int64_t count,
                        const void *external);

/* Gives the size of a named type, never a pair, in some representation; returns 0 or an error.
 * It may unlock the lane. */
typedef int pc_element_sizer(void *context, struct pc_type *element, int64_t *size);

/* The sizer for external32. */
int pc_external_sizer(void *unused, struct pc_type *element, int64_t *size);

/* The type as it lies in a file: made again by the same constructors from unaligned elements of
 * other sizes. Displacements counted in items scale, and those in bytes stay. The result is
 * committed, is made of bytes, and is ended by pc_release. The sizer is asked once per element
 * type. */
int pc_type_rescale(struct pc_type *type, pc_element_sizer *sizer, void *context,
                    struct pc_type **rescaled);
