/* memcpy, without the call for a few bytes. The pointers may be NULL if there are none. */
#pragma once

#include "base/compiler.h"

#include <string.h>

/* For a length from one to two times `width`. */
PC_INLINE void pc_copy_both_ends(char *to, const char *from, size_t bytes, size_t width)
{
    memcpy(to, from, width);
    memcpy(to + bytes - width, from + bytes - width, width);
}

PC_INLINE void pc_copy(void *to, const void *from, size_t bytes)
{
    if (bytes <= 16) {
        if (bytes >= 8)
            pc_copy_both_ends(to, from, bytes, 8);
        else if (bytes >= 4)
            pc_copy_both_ends(to, from, bytes, 4);
        else if (bytes == 1)
            memcpy(to, from, 1);
        else if (bytes)
            pc_copy_both_ends(to, from, bytes, 2);
    } else if (bytes <= 32) {
        pc_copy_both_ends(to, from, bytes, 16);
    } else if (bytes <= 64) {
        pc_copy_both_ends(to, from, bytes, 32);
    } else {
        memcpy(to, from, bytes);
    }
}
