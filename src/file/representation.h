/* Data representations: how the elements of a buffer are spelled in a file.
 *
 * Everything here may call the user, so it runs in an application's thread, holding the lane.
 */
#pragma once

#include "file/system.h"
#include "type/external.h"

/* Converts `count` elements of the data, from number `first`. They return 0 or an error. */
typedef int pc_converter(void *context, const struct pc_data *data, int64_t first, int64_t count,
                         void *stored);

struct pc_representation_callbacks {
    pc_converter *convert[2]; /* by direction; NULL leaves the bytes as they are in memory */
    pc_element_sizer *size;   /* NULL if sizes are those in memory */
    struct pc_closure closure;
};

/* Lives as long as the process. */
struct pc_representation {
    char name[PC_MAX_DATAREP_STRING];
    struct pc_representation_callbacks callbacks;
    struct pc_representation *next;
};

/* Takes over the closure, also on failure. */
int pc_register_datarep(const char *name, const struct pc_representation_callbacks *callbacks);

int pc_representation_find(const char *name, const struct pc_representation **found);

/* The type as it lies in a file, with a reference for the caller. */
int pc_representation_shape(const struct pc_representation *representation, struct pc_type *type,
                            struct pc_type **shape);

static inline bool pc_representation_converts(const struct pc_representation *representation,
                                              enum pc_direction direction)
{
    return representation->callbacks.convert[direction];
}

/* A buffer's data as a file holds it. */
struct pc_stored {
    const struct pc_representation *representation;
    void *bytes;
    int64_t item_size;
};

/* For a representation that converts: allocates room for all of the data, or fails. */
int pc_stored_prepare(struct pc_stored *stored, const struct pc_data *data);

/* Converts the whole elements among the first `*bytes`, and gives their size in memory there. */
int pc_stored_convert(const struct pc_stored *stored, enum pc_direction direction,
                      const struct pc_data *data, int64_t *bytes);
