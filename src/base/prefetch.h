/* Apart from compiler.h, which is also compiled for the GPU. */
#pragma once

/* Takes a cache line away from its readers now, so that a later store need not wait for that. */
static inline void pc_prepare_to_write(const void *line)
{
#if defined(__x86_64__)
    __asm__("prefetchw %0" : : "m"(*(const char *)line));
#else
    __builtin_prefetch(line, 1);
#endif
}
