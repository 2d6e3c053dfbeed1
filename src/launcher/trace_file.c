#include "launcher/trace_file.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPENING "{\"displayTimeUnit\":\"ns\",\"traceEvents\":["
#define CLOSING "\n]}\n"

enum { BATCH = 64 * 1024, LONGEST_EVENT = 2048, CLOSING_LENGTH = sizeof CLOSING - 1 };

static const char *path;
static int file, error;
static bool is_regular;
static off_t kept; /* the bytes that are safely in the file, less the closing */

static char buffer[BATCH + LONGEST_EVENT + CLOSING_LENGTH];
static size_t used;

static bool write_all(const char *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = is_regular ? pwrite(file, bytes + done, length - done, kept + (off_t)done)
                                   : write(file, bytes + done, length - done);
        if (count < 0 && errno != EINTR) {
            error = error ? error : errno;
            return false;
        }
        done += (size_t)pc_max(count, 0);
    }
    return true;
}

static void put(const char *text)
{
    used = (size_t)((char *)mempcpy(buffer + used, text, strlen(text)) - buffer);
}

void trace_file_flush(void)
{
    size_t length = used;
    if (is_regular)
        put(CLOSING);
    if (length && !error) {
        if (write_all(buffer, used))
            kept += (off_t)length;
        else if (is_regular && kept && ftruncate(file, kept + CLOSING_LENGTH) == 0)
            write_all(CLOSING, CLOSING_LENGTH);
    }
    used = 0;
}

/* The mode alone would not do: on some filesystems, every file is executable. */
static bool is_program(const char *name)
{
    char start[4] = "";
    int fd = open(name, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool has_magic = read(fd, start, sizeof start) > 0 &&
                     (memcmp(start, "\177ELF", 4) == 0 || memcmp(start, "#!", 2) == 0);
    close(fd);
    return has_magic;
}

bool trace_file_open(const char *name)
{
    struct stat status;
    path = name;
    /* Whoever forgets the file's name has given the program's in its place. */
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && is_program(path))
        return pc_fail(false, "--trace: %.300s is a program, and would be overwritten.", path);
    file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, 0666);
    if (file < 0 || fstat(file, &status) != 0)
        return pc_fail(false, "--trace: cannot write %.300s: %m.", path);
    is_regular = S_ISREG(status.st_mode);
    put(OPENING);
    trace_file_flush();
    return !error || pc_fail(false, "--trace: cannot write %.300s: %s.", path, strerror(error));
}

bool trace_file_close(void)
{
    if (!is_regular)
        put(CLOSING);
    trace_file_flush();
    if (close(file) != 0 && !error)
        error = errno;
    return !error || pc_fail(false, "the trace in %.300s lacks the end of the run: %s.", path,
                             strerror(error));
}

void trace_file_event(const char *format, ...)
{
    enum { PUNCTUATION = sizeof ",\n{}" };
    static bool any;
    if (error)
        return;
    put(any ? ",\n{" : "\n{");
    any = true;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(buffer + used, LONGEST_EVENT - PUNCTUATION, format, arguments);
    va_end(arguments);
    used += (size_t)pc_min(length, LONGEST_EVENT - PUNCTUATION);
    put("}");
    if (used >= BATCH)
        trace_file_flush();
}

/* The length of the character of several bytes that starts here, or 0 if it is malformed. */
static size_t utf8_length(const unsigned char *text, size_t left)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = *text >= 0xf8   ? 0
                    : *text >= 0xf0 ? 4
                    : *text >= 0xe0 ? 3
                    : *text >= 0xc0 ? 2
                                    : 0;
    if (!length || length > left)
        return 0;
    uint32_t code = *text & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[length] || code > 0x10ffff || is_surrogate ? 0 : length;
}

const char *json_escape(char to[JSON_NAME], const char *from)
{
    const unsigned char *text = (const unsigned char *)from;
    const unsigned char *end = text + strnlen(from, JSON_NAME / 6);
    char *out = to;
    for (size_t length; text < end; text += length ? length : 1) {
        length = *text < 0x80 ? 1 : utf8_length(text, (size_t)(end - text));
        if (!length)
            out = stpcpy(out, "\xef\xbf\xbd");
        else if (*text == '"' || *text == '\\')
            out += sprintf(out, "\\%c", *text);
        else if (*text < ' ')
            out += sprintf(out, "\\u%04x", *text);
        else
            out = mempcpy(out, text, length);
    }
    *out = '\0';
    return to;
}
