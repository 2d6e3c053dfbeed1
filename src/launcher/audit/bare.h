/* What the audit library has in place of libc, of which the loader would have to map a second copy
 * into each process.
 */
#pragma once

#include "base/compiler.h"

#include <fcntl.h>
#include <link.h>
#include <linux/limits.h>
#include <sys/syscall.h>

static inline long system_call(long number, long a, long b, long c, long d)
{
#if defined(__x86_64__)
    register long fourth __asm__("r10") = d;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth)
                     : "rcx", "r11", "memory");
    return number;
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b,
                     x2 __asm__("x2") = c, x3 __asm__("x3") = d;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0;
#endif
}

/* What follows the prefix, or NULL if the text does not start with it. */
static inline const char *after(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++)
        if (*text != *prefix)
            return NULL;
    return text;
}

/* What follows the last place where the text holds these words, or NULL. */
static inline const char *last_after(const char *text, const char *words)
{
    const char *rest = NULL;
    for (; *text; text++)
        if (after(text, words))
            rest = after(text, words);
    return rest;
}

static inline bool is_word(const char *text, const char *word, char separator)
{
    const char *rest = after(text, word);
    return rest && (!*rest || *rest == separator);
}

static inline const char *base_name(const char *path)
{
    for (const char *at = path; *at; at++)
        if (*at == '/')
            path = at + 1;
    return path;
}

/* Returns the new end. Whatever would pass `limit` is cut. */
static inline char *append(char *end, const char *limit, const char *text)
{
    while (*text && end + 1 < limit)
        *end++ = *text++;
    *end = '\0';
    return end;
}

/* Gives "" unless the path is a symbolic link. */
static inline void read_link(const char *path, char target[PATH_MAX])
{
    long length = system_call(SYS_readlinkat, AT_FDCWD, (long)path, (long)target, PATH_MAX - 1);
    target[length > 0 ? length : 0] = '\0';
}
