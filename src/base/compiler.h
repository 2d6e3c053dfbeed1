/* The few compiler facilities that C11 lacks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define pc_likely(condition) __builtin_expect(!!(condition), 1)
#define pc_unlikely(condition) __builtin_expect(!!(condition), 0)

#define PC_COLD __attribute__((cold, noinline))
#define PC_NOINLINE __attribute__((noinline))
#define PC_INLINE static inline __attribute__((always_inline))
#define PC_PRINTF(text, first) __attribute__((format(printf, text, first)))

/* For shared variables: lets other files reach them without the global offset table. */
#define PC_GLOBAL extern __attribute__((visibility("hidden")))

#define PC_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PC_CONTAINER(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

enum { PC_CACHE_LINE = 64 };

static inline int64_t pc_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t pc_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t pc_round_up(int64_t value, int64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

/* Address arithmetic that is defined for a null base too, as MPI_BOTTOM needs. */
static inline void *pc_offset(const void *base, int64_t bytes)
{
    return (void *)((uintptr_t)base + (uintptr_t)bytes);
}

/* One step of a spin loop. */
static inline void pc_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}
