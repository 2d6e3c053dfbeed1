#include "job/words.h"

#include "base/error.h"
#include "base/memory.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append(struct pc_words *words, char *owned)
{
    if (words->count + 2 > words->room) {
        words->room = 2 * words->room + 16;
        words->items = pc_resize(words->items, (size_t)words->room, sizeof *words->items);
    }
    words->items[words->count++] = owned;
    words->items[words->count] = NULL;
}

PC_PRINTF(1, 0) static char *format_list(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        pc_die("out of memory");
    return text;
}

char *pc_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

void pc_words_add(struct pc_words *words, const char *text)
{
    append(words, pc_clone_string(text));
}

void pc_words_format(struct pc_words *words, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(words, format_list(format, arguments));
    va_end(arguments);
}

void pc_words_extend(struct pc_words *words, char *const *list)
{
    for (; list && *list; list++)
        pc_words_add(words, *list);
}

void pc_words_free(struct pc_words *words)
{
    for (int i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (struct pc_words){0};
}

void pc_replace_text(char **text, const char *value)
{
    free(*text);
    *text = pc_clone_string(value);
}

bool pc_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

long pc_variable_number(const char *name, long otherwise)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

bool pc_parse_number(const char *text, int least, int most, int *number)
{
    char *end;
    long value = strtol(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || value < least || value > most)
        return pc_fail(false, "\"%.64s\" is not a whole number from %d to %d.", text, least, most);
    *number = (int)value;
    return true;
}

static const char digits[] = "0123456789abcdef";

void pc_hex_encode(char *text, const void *bytes, size_t size)
{
    for (const unsigned char *byte = bytes; size; size--, byte++) {
        *text++ = digits[*byte >> 4];
        *text++ = digits[*byte & 15];
    }
    *text = '\0';
}

bool pc_hex_decode(void *bytes, const char *text, size_t size)
{
    if (strspn(text, digits) / 2 < size)
        return false;
    for (unsigned char *byte = bytes; size; size--, text += 2)
        *byte++ = (unsigned char)((strchr(digits, text[0]) - digits) << 4 |
                                  (strchr(digits, text[1]) - digits));
    return true;
}

/* FNV-1a. */
uint64_t pc_hash_text(uint64_t hash, const char *text)
{
    hash ^= 0xcbf29ce484222325U;
    for (; text && *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    return hash;
}
