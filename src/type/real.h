/* The two formats of Fortran's real numbers that C11 lacks. */
#pragma once

#include "base/compiler.h"

#include <float.h>
#include <string.h>

#if LDBL_MANT_DIG == 113
typedef long double pc_quad;
#else
typedef __float128 pc_quad;
#endif

static inline float pc_half_to_float(uint16_t half)
{
    uint32_t bits = (uint32_t)(half & 0x7fff) << 13;
    float value;
    if ((half & 0x7c00) == 0) {
        value = (float)(half & 0x3ff) * 0x1p-24F;
    } else {
        bits += (half & 0x7c00) == 0x7c00 ? (255U - 31) << 23 : (127U - 15) << 23;
        memcpy(&value, &bits, sizeof value);
    }
    return half & 0x8000 ? -value : value;
}

/* Rounds to the nearest, and a tie to even. */
static inline uint16_t pc_half_from_float(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint32_t sign = bits >> 16 & 0x8000, magnitude = bits & 0x7fffffff;
    int exponent = (int)(magnitude >> 23) - 127;
    if (magnitude > 0x7f800000)
        return (uint16_t)(sign | 0x7e00 | (magnitude >> 13 & 0x3ff));
    if (exponent > 15 || exponent < -25)
        return (uint16_t)(sign | (exponent > 0 ? 0x7c00 : 0));
    bool subnormal = exponent < -14;
    int dropped = subnormal ? -1 - exponent : 13;
    uint32_t exact = subnormal ? (magnitude & 0x7fffff) | 0x800000 : magnitude - (112U << 23);
    uint32_t nudge = (1U << (dropped - 1)) - 1 + (exact >> dropped & 1);
    return (uint16_t)(sign | (exact + nudge) >> dropped);
}
