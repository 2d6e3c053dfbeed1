/* What users ask about a datatype or an address. */
#pragma once

#include "type/type.h"

static inline int pc_type_size(const struct pc_type *type, int64_t *size)
{
    *size = type->size;
    return 0;
}

static inline int pc_type_get_extent(const struct pc_type *type, int64_t *lb, int64_t *extent)
{
    *lb = type->lb;
    *extent = type->extent;
    return 0;
}

static inline int pc_type_get_true_extent(const struct pc_type *type, int64_t *lb, int64_t *extent)
{
    *lb = type->true_lb;
    *extent = type->true_extent;
    return 0;
}

static inline int pc_get_address(const void *location, int64_t *address)
{
    *address = (intptr_t)location;
    return 0;
}

/* Addresses wrap, as the hardware's do. */
static inline int64_t pc_aint_add(int64_t base, int64_t displacement)
{
    return (int64_t)((uint64_t)base + (uint64_t)displacement);
}

static inline int64_t pc_aint_diff(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a - (uint64_t)b);
}
