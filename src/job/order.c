#include "job/order.h"

#include "base/error.h"
#include "base/memory.h"
#include "job/foreign.h"
#include "job/link.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* The first byte of each string says what the rest is. RANKS begins a program. */
enum field { RANKS = 'n', ARGUMENT = 'a', VARIABLE = 'e', ORIGIN = 'o', FOLDER = 'f', PATH = 'p' };

void pc_program_inherit(struct pc_program *program)
{
    for (char **entry = environ; entry && *entry; entry++)
        if (!pc_starts_with(*entry, PC_JOB_VARIABLE) && !pc_is_foreign_variable(*entry))
            pc_words_add(&program->environment, *entry);
}

static char **entry_of(const struct pc_program *program, const char *name, size_t length)
{
    for (char **entry = program->environment.items; entry && *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return entry;
    return NULL;
}

void pc_program_assign(struct pc_program *program, const char *assignment)
{
    char **entry = entry_of(program, assignment, strcspn(assignment, "="));
    if (entry)
        pc_replace_text(entry, assignment);
    else
        pc_words_add(&program->environment, assignment);
}

const char *pc_program_variable(const struct pc_program *program, const char *name)
{
    char **entry = entry_of(program, name, strlen(name));
    return entry ? *entry + strlen(name) + 1 : NULL;
}

bool pc_check_errhandler_name(const char *name)
{
    return strcasecmp(name, "mpi_errors_are_fatal") == 0 ||
           strcasecmp(name, "mpi_errors_abort") == 0 ||
           strcasecmp(name, "mpi_errors_return") == 0 ||
           pc_fail(false,
                   "\"%.64s\" is not one of: mpi_errors_are_fatal, mpi_errors_abort, "
                   "mpi_errors_return.",
                   name);
}

struct pc_program *pc_order_add(struct pc_order *order)
{
    size_t count = (size_t)++order->count;
    order->programs = pc_resize(order->programs, count, sizeof *order->programs);
    order->programs[count - 1] = (struct pc_program){0};
    return &order->programs[count - 1];
}

bool pc_order_set_ranks(struct pc_order *order, struct pc_program *program, int ranks)
{
    if (ranks < 0 || ranks > PC_MOST_RANKS - (order->size - program->ranks))
        return pc_fail(false, "a job has at most %d ranks.", PC_MOST_RANKS);
    order->size += ranks - program->ranks;
    program->ranks = ranks;
    return true;
}

void pc_order_free(struct pc_order *order)
{
    for (int i = 0; i < order->count; i++) {
        struct pc_program *program = &order->programs[i];
        pc_words_free(&program->arguments);
        pc_words_free(&program->environment);
        free(program->origin);
        free(program->folder);
        free(program->path);
    }
    free(order->programs);
    *order = (struct pc_order){0};
}

static void put(FILE *stream, enum field field, const char *text)
{
    if (text)
        fprintf(stream, "%c%s%c", field, text, '\0');
}

char *pc_order_encode(const struct pc_order *order, size_t *size)
{
    char *bytes = NULL;
    FILE *stream = open_memstream(&bytes, size);
    for (int i = 0; stream && i < order->count; i++) {
        const struct pc_program *program = &order->programs[i];
        fprintf(stream, "%c%d%c", RANKS, program->ranks, '\0');
        for (int j = 0; j < program->arguments.count; j++)
            put(stream, ARGUMENT, program->arguments.items[j]);
        for (int j = 0; j < program->environment.count; j++)
            put(stream, VARIABLE, program->environment.items[j]);
        put(stream, ORIGIN, program->origin);
        put(stream, FOLDER, program->folder);
        put(stream, PATH, program->path);
    }
    if (!stream || ferror(stream) || fclose(stream) != 0)
        pc_die("out of memory");
    return bytes;
}

static bool decode_field(struct pc_order *order, char field, const char *text)
{
    if (field == RANKS)
        return pc_order_set_ranks(order, pc_order_add(order), (int)strtol(text, NULL, 10));
    if (!order->count)
        return false;
    struct pc_program *program = &order->programs[order->count - 1];
    if (field == ARGUMENT || field == VARIABLE)
        pc_words_add(field == ARGUMENT ? &program->arguments : &program->environment, text);
    else if (field == ORIGIN || field == FOLDER)
        pc_replace_text(field == ORIGIN ? &program->origin : &program->folder, text);
    else if (field == PATH)
        pc_replace_text(&program->path, text);
    else
        return false;
    return true;
}

bool pc_order_decode(struct pc_order *order, const char *bytes, size_t size)
{
    *order = (struct pc_order){0};
    for (const char *at = bytes; at < bytes + size; at += strlen(at) + 1)
        if (!decode_field(order, at[0], at + 1))
            return false;
    for (int i = 0; i < order->count; i++)
        if (!order->programs[i].arguments.count)
            return false;
    return order->size > 0;
}
