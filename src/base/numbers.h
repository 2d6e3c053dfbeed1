/* A view of a user's array of 32-bit or 64-bit integers. */
#pragma once

#include "base/compiler.h"

struct pc_numbers {
    const void *items;
    bool wide;
};

#define PC_NUMBERS(array) ((struct pc_numbers){(array), sizeof *(array) == sizeof(int64_t)})

static inline int64_t pc_number(struct pc_numbers numbers, int64_t index)
{
    return numbers.wide ? ((const int64_t *)numbers.items)[index]
                        : ((const int32_t *)numbers.items)[index];
}
