#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_REPORT = 2048 };

static _Thread_local char failure[PC_ERROR_TEXT];
static char speaker[24];
static void (*exit_hook)(int status);

void pc_describe_failure(const char *format, ...)
{
    char text[PC_ERROR_TEXT];
    int saved = errno;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(failure, text, strlen(text) + 1);
    errno = saved;
}

const char *pc_failure(void)
{
    return failure;
}

PC_PRINTF(1, 0) static void report(const char *format, va_list arguments)
{
    char line[LONGEST_REPORT];
    size_t length = (size_t)snprintf(line, sizeof line, "parcell: %s", speaker);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    length = strlen(line);
    line[length] = '\n';
    while (write(STDERR_FILENO, line, length + 1) < 0 && errno == EINTR)
        continue;
}

void pc_report(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(format, arguments);
    va_end(arguments);
}

void pc_die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(format, arguments);
    va_end(arguments);
    pc_exit(1);
}

/* Another thread may hold a stream for ever, blocked in a write. */
static void flush_if_free(FILE *stream)
{
    if (ftrylockfile(stream) == 0) {
        fflush(stream);
        funlockfile(stream);
    }
}

void pc_exit(int status)
{
    flush_if_free(stdout);
    flush_if_free(stderr);
    if (exit_hook)
        exit_hook(status);
    _exit(status);
}

void pc_error_identify(int rank, void (*before_exit)(int status))
{
    snprintf(speaker, sizeof speaker, "rank %d: ", rank);
    exit_hook = before_exit;
}

const char *pc_error_speaker(void)
{
    return speaker;
}
