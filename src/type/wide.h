/* Whether to use the code that is compiled for the processor's wider vectors. */
#pragma once

#include "base/compiler.h"

#ifdef __x86_64__
#define PC_WIDE __attribute__((target("avx2")))
#else
#define PC_WIDE
#endif

enum pc_vectors { PC_VECTORS_UNCHOSEN, PC_VECTORS_NARROW, PC_VECTORS_WIDE };

PC_GLOBAL enum pc_vectors pc_vectors;

/* Chooses the widest vectors that the processor has, as the first use would, or the narrowest. */
PC_COLD void pc_vectors_choose(bool widest);

static inline bool pc_vectors_are_wide(void)
{
    if (pc_unlikely(pc_vectors == PC_VECTORS_UNCHOSEN))
        pc_vectors_choose(true);
    return pc_vectors == PC_VECTORS_WIDE;
}
