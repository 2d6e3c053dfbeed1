#include "type/wide.h"

#ifdef __x86_64__
#include <cpuid.h>

/* Not __builtin_cpu_supports, whose constructor would slow the start of every process. */
static bool has_wide_vectors(void)
{
    enum { SSE_AND_AVX_STATE = 6 };
    unsigned a, b, c, d;
    if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || !(b & bit_AVX2))
        return false;
    __cpuid(1, a, b, c, d);
    if (!(c & bit_OSXSAVE))
        return false;
    __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    return (a & SSE_AND_AVX_STATE) == SSE_AND_AVX_STATE;
}
#else
static bool has_wide_vectors(void)
{
    return false;
}
#endif

enum pc_vectors pc_vectors;

void pc_vectors_choose(bool widest)
{
    pc_vectors = widest && has_wide_vectors() ? PC_VECTORS_WIDE : PC_VECTORS_NARROW;
}
