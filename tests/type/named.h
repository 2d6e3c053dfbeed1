/* The named types that are single elements, with what the standard says of each. */
#pragma once

#include "check.h"

#include <float.h>
#include <limits.h>
#include <wchar.h>

#if LDBL_MANT_DIG == 113
typedef long double quad;
#else
typedef __float128 quad;
#endif

enum form { OPAQUE, BYTE, SIGNED, UNSIGNED, LOGICAL, REAL, COMPLEX };

struct named {
    MPI_Datatype type;
    const char *name;
    enum form form;
    int size, external_size;
};

#define NAMED(type, form, size, external_size) \
    {                                          \
        type, #type, form, size, external_size \
    }

static const struct named named[] = {
    NAMED(MPI_PACKED, OPAQUE, 1, 1),
    NAMED(MPI_WCHAR, OPAQUE, sizeof(wchar_t), 2),
    NAMED(MPI_BYTE, BYTE, 1, 1),
    NAMED(MPI_CHAR, CHAR_MIN < 0 ? SIGNED : UNSIGNED, 1, 1),
    NAMED(MPI_CHARACTER, UNSIGNED, 1, 1),
    NAMED(MPI_SIGNED_CHAR, SIGNED, 1, 1),
    NAMED(MPI_SHORT, SIGNED, sizeof(short), 2),
    NAMED(MPI_INT, SIGNED, sizeof(int), 4),
    NAMED(MPI_LONG, SIGNED, sizeof(long), 4),
    NAMED(MPI_LONG_LONG_INT, SIGNED, sizeof(long long), 8),
    NAMED(MPI_INT8_T, SIGNED, 1, 1),
    NAMED(MPI_INT16_T, SIGNED, 2, 2),
    NAMED(MPI_INT32_T, SIGNED, 4, 4),
    NAMED(MPI_INT64_T, SIGNED, 8, 8),
    NAMED(MPI_AINT, SIGNED, sizeof(MPI_Aint), 8),
    NAMED(MPI_COUNT, SIGNED, sizeof(MPI_Count), 8),
    NAMED(MPI_OFFSET, SIGNED, sizeof(MPI_Offset), 8),
    NAMED(MPI_INTEGER, SIGNED, 4, 4),
    NAMED(MPI_INTEGER1, SIGNED, 1, 1),
    NAMED(MPI_INTEGER2, SIGNED, 2, 2),
    NAMED(MPI_INTEGER4, SIGNED, 4, 4),
    NAMED(MPI_INTEGER8, SIGNED, 8, 8),
    NAMED(MPI_INTEGER16, SIGNED, 16, 16),
    NAMED(MPI_UNSIGNED_CHAR, UNSIGNED, 1, 1),
    NAMED(MPI_UNSIGNED_SHORT, UNSIGNED, sizeof(short), 2),
    NAMED(MPI_UNSIGNED, UNSIGNED, sizeof(int), 4),
    NAMED(MPI_UNSIGNED_LONG, UNSIGNED, sizeof(long), 4),
    NAMED(MPI_UNSIGNED_LONG_LONG, UNSIGNED, sizeof(long long), 8),
    NAMED(MPI_UINT8_T, UNSIGNED, 1, 1),
    NAMED(MPI_UINT16_T, UNSIGNED, 2, 2),
    NAMED(MPI_UINT32_T, UNSIGNED, 4, 4),
    NAMED(MPI_UINT64_T, UNSIGNED, 8, 8),
    NAMED(MPI_C_BOOL, LOGICAL, sizeof(bool), 1),
    NAMED(MPI_CXX_BOOL, LOGICAL, 1, 1),
    NAMED(MPI_LOGICAL, LOGICAL, 4, 4),
    NAMED(MPI_LOGICAL1, LOGICAL, 1, 1),
    NAMED(MPI_LOGICAL2, LOGICAL, 2, 2),
    NAMED(MPI_LOGICAL4, LOGICAL, 4, 4),
    NAMED(MPI_LOGICAL8, LOGICAL, 8, 8),
    NAMED(MPI_LOGICAL16, LOGICAL, 16, 16),
    NAMED(MPI_FLOAT, REAL, sizeof(float), 4),
    NAMED(MPI_DOUBLE, REAL, sizeof(double), 8),
    NAMED(MPI_LONG_DOUBLE, REAL, sizeof(long double), 16),
    NAMED(MPI_REAL, REAL, 4, 4),
    NAMED(MPI_DOUBLE_PRECISION, REAL, 8, 8),
    NAMED(MPI_REAL2, REAL, 2, 2),
    NAMED(MPI_REAL4, REAL, 4, 4),
    NAMED(MPI_REAL8, REAL, 8, 8),
    NAMED(MPI_REAL16, REAL, 16, 16),
    NAMED(MPI_C_COMPLEX, COMPLEX, 8, 8),
    NAMED(MPI_C_DOUBLE_COMPLEX, COMPLEX, 16, 16),
    NAMED(MPI_C_LONG_DOUBLE_COMPLEX, COMPLEX, 2 * sizeof(long double), 32),
    NAMED(MPI_CXX_FLOAT_COMPLEX, COMPLEX, 8, 8),
    NAMED(MPI_CXX_DOUBLE_COMPLEX, COMPLEX, 16, 16),
    NAMED(MPI_CXX_LONG_DOUBLE_COMPLEX, COMPLEX, 2 * sizeof(long double), 32),
    NAMED(MPI_COMPLEX, COMPLEX, 8, 8),
    NAMED(MPI_DOUBLE_COMPLEX, COMPLEX, 16, 16),
    NAMED(MPI_COMPLEX4, COMPLEX, 4, 4),
    NAMED(MPI_COMPLEX8, COMPLEX, 8, 8),
    NAMED(MPI_COMPLEX16, COMPLEX, 16, 16),
    NAMED(MPI_COMPLEX32, COMPLEX, 32, 32),
};

static inline bool is_floating(const struct named *type)
{
    return type->form == REAL || type->form == COMPLEX;
}

/* The size of a number, or of one part of a complex one. */
static inline int width_of(const struct named *type)
{
    return type->form == COMPLEX ? type->size / 2 : type->size;
}

static inline bool is_long_double(const struct named *type)
{
    return strstr(type->name, "LONG_DOUBLE");
}

/* For a whole number below 2048, which every format holds exactly. */
static inline uint16_t half_of(int value)
{
    int magnitude = abs(value), exponent = 25;
    while (magnitude && magnitude < 0x400) {
        magnitude *= 2;
        exponent--;
    }
    return (uint16_t)((value < 0) << 15 | (magnitude ? exponent << 10 | (magnitude & 0x3ff) : 0));
}

/* Stores one number, or one part of a complex one. A real number's value is small. */
static inline void store_number(const struct named *type, void *to, __int128 value)
{
    int width = width_of(type), small = is_floating(type) ? (int)value : 0;
    const uint16_t half = half_of(small);
    const float single = (float)small;
    const double twice = small;
    const long double extended = small;
    const quad quadruple = small;
    const void *reals[] = {[2] = &half, [4] = &single, [8] = &twice, [16] = &quadruple};
    if (is_long_double(type))
        memcpy(memset(to, 0, width), &extended, LDBL_MANT_DIG == 64 ? 10 : 16);
    else
        memcpy(to, is_floating(type) ? reals[width] : &value, width);
}
