/* For tests that are MPI programs. A failed check prints what it saw and ends the rank. */
#pragma once

#include <mpi.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

__attribute__((format(printf, 3, 4))) static inline _Noreturn void
check_failed(const char *file, int line, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s:%d: %s\n", file, line, text);
    _exit(1);
}

static inline void check_equal(const char *file, int line, const char *what, long long got,
                               long long wanted)
{
    if (got != wanted)
        check_failed(file, line, "%s is %lld, and should be %lld", what, got, wanted);
}

static inline void check_text(const char *file, int line, const char *got, const char *wanted)
{
    if (strcmp(got, wanted) != 0)
        check_failed(file, line, "got \"%s\", and should get \"%s\"", got, wanted);
}

static inline void check_error(const char *file, int line, int code, int wanted, const char *words)
{
    char text[MPI_MAX_ERROR_STRING];
    int class, length;
    MPI_Error_class(code, &class);
    MPI_Error_string(code, text, &length);
    if (class != wanted || !strstr(text, words))
        check_failed(file, line, "got class %d, \"%s\", and should get class %d with \"%s\"", class,
                     text, wanted, words);
}

#define FAIL(...) check_failed(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))
#define CHECK_EQ(got, wanted) \
    check_equal(__FILE__, __LINE__, #got, (long long)(got), (long long)(wanted))
#define CHECK_TEXT(got, wanted) check_text(__FILE__, __LINE__, got, wanted)

/* The call fails with this class, and its message contains these words. */
#define CHECK_ERROR(call, class, words) check_error(__FILE__, __LINE__, call, class, words)

static inline int world_rank(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

static inline int world_size(void)
{
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size;
}

static inline void return_errors(void)
{
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
}

/* Zeroed. */
__attribute__((returns_nonnull)) static inline void *allocate(size_t bytes)
{
    void *memory = calloc(1, bytes ? bytes : 1);
    CHECK(memory);
    return memory;
}

/* Test data that depends on its seed and its position, and is never 0. */
static inline unsigned char pattern_byte(unsigned seed, size_t at)
{
    return (unsigned char)(1 + (((unsigned)at + seed * 40503U) * 2654435761U >> 15) % 255);
}

static inline void fill_pattern(void *memory, size_t bytes, unsigned seed)
{
    for (size_t at = 0; at < bytes; at++)
        ((unsigned char *)memory)[at] = pattern_byte(seed, at);
}

static inline bool has_pattern(const void *memory, size_t bytes, unsigned seed)
{
    for (size_t at = 0; at < bytes; at++)
        if (((const unsigned char *)memory)[at] != pattern_byte(seed, at))
            return false;
    return true;
}
