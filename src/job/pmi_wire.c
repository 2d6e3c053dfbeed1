#include "job/pmi_wire.h"

#include "base/error.h"
#include "job/manager.h"

#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

static bool is_printable(const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] < ' ' || bytes[i] > '~')
            return false;
    return true;
}

/* A word with no "=" is passed over: some managers put spaces in their messages. */
static bool split(struct pc_pmi_line *line)
{
    line->count = 0;
    for (char *rest = line->text, *word; (word = strsep(&rest, " "));) {
        char *equals = strchr(word, '=');
        if (!equals)
            continue;
        if (line->count == PC_PMI_FIELDS)
            return pc_fail(false, "it sent a line of more than %d fields.", PC_PMI_FIELDS);
        *equals = '\0';
        line->fields[line->count].name = (uint16_t)(word - line->text);
        line->fields[line->count++].value = (uint16_t)(equals + 1 - line->text);
    }
    return pc_pmi_field(line, "cmd") || pc_fail(false, "it sent a line with no command.");
}

enum pc_pmi_outcome pc_pmi_take_line(struct pc_pmi_reader *reader, struct pc_pmi_line *line)
{
    const char *end = memchr(reader->bytes, '\n', reader->filled);
    if (!end && reader->filled == PC_PMI_LINE)
        return pc_fail(PC_PMI_MALFORMED, "it sent a line of more than %d bytes.", PC_PMI_LINE);
    if (!end)
        return PC_PMI_INCOMPLETE;
    size_t length = (size_t)(end - reader->bytes);
    memcpy(line->text, reader->bytes, length);
    line->text[length] = '\0';
    reader->filled -= length + 1;
    memmove(reader->bytes, end + 1, reader->filled);
    if (!is_printable(line->text, length))
        return pc_fail(PC_PMI_MALFORMED, "it sent a line that is not text.");
    return split(line) ? PC_PMI_TAKEN : PC_PMI_MALFORMED;
}

const char *pc_pmi_field(const struct pc_pmi_line *line, const char *name)
{
    for (int i = 0; i < line->count; i++)
        if (strcmp(line->text + line->fields[i].name, name) == 0)
            return line->text + line->fields[i].value;
    return NULL;
}

bool pc_pmi_number(const struct pc_pmi_line *line, const char *name, int *number)
{
    const char *text = pc_pmi_field(line, name);
    if (!text)
        return pc_fail(false, "its answer has no %s.", name);
    char *end;
    long value = strtol(text, &end, 10);
    if (end == text || *end || value < INT_MIN || value > INT_MAX)
        return pc_fail(false, "its answer has %s=%.40s, which is no number.", name, text);
    *number = (int)value;
    return true;
}

bool pc_pmi_confirms(const struct pc_pmi_line *line, const char *answer)
{
    const char *command = pc_pmi_field(line, "cmd"), *code = pc_pmi_field(line, "rc");
    const char *reason = pc_pmi_field(line, "msg");
    if (strcmp(command, answer) != 0)
        return pc_fail(false, "it answered %.40s in place of %s.", command, answer);
    return !code || strcmp(code, "0") == 0 ||
           pc_fail(false, "it answered %s with error %.20s (%.80s).", answer, code,
                   reason ? reason : "no reason given");
}

static bool say(int channel, const char *line)
{
    return send(channel, line, strlen(line), MSG_DONTWAIT | MSG_NOSIGNAL) > 0;
}

void pc_pmi_say_abort(int channel, int status)
{
    char line[48];
    snprintf(line, sizeof line, "cmd=abort exitcode=%d\n", status);
    say(channel, line);
}

void pc_pmi_say_finalize(int channel)
{
    char answer[PC_PMI_LINE];
    struct pollfd ready = {.fd = channel, .events = POLLIN};
    if (say(channel, "cmd=finalize\n") && poll(&ready, 1, PC_MANAGER_LAST_SECONDS * 1000) > 0)
        recv(channel, answer, sizeof answer, MSG_DONTWAIT);
    shutdown(channel, SHUT_RDWR); /* whoever else holds the channel need not say it again */
}
