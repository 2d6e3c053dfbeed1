/* Datatypes. A type never changes once it is made, apart from being committed. */
#pragma once

#include "object/object.h"

struct pc_type {
    struct pc_entity entity;
    int64_t size; /* bytes of data in one item */
    int64_t lb, extent, true_lb, true_extent;
    bool committed;
    bool dense;      /* one item is one run of bytes from true_lb, in type-map order */
    bool contiguous; /* and so is any number of items */
};

/* Makes the predefined datatypes and operations usable. Safe to call again. */
void pc_types_start(void);

/* A predefined type by its constant: pc_builtin_type(PC_INT). */
static inline struct pc_type *pc_builtin_type(uint32_t handle)
{
    return (struct pc_type *)pc_predefined[handle];
}

/* How many whole basic elements the first `bytes` of a stream of this type hold, or -1 if they
 * end inside one; and the reverse. */
int64_t pc_type_elements_in(const struct pc_type *type, int64_t bytes);
int64_t pc_type_bytes_in(const struct pc_type *type, int64_t elements);
