#include "job/words.h"

#include "base/error.h"
#include "base/memory.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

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

bool pc_parse_number(const char *text, int least, int most, int *number)
{
    char *end;
    long value = strtol(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || value < least || value > most)
        return pc_fail(false, "\"%.64s\" is not a whole number from %d to %d.", text, least, most);
    *number = (int)value;
    return true;
}
