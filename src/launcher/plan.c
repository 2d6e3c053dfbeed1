#include "launcher/plan.h"

#include "base/error.h"
#include "base/memory.h"

#include <ctype.h>
#include <string.h>

struct program *plan_add_program(struct plan *plan)
{
    size_t count = (size_t)++plan->program_count;
    plan->programs = pc_resize(plan->programs, count, sizeof *plan->programs);
    plan->programs[count - 1] = (struct program){0};
    return &plan->programs[count - 1];
}

void plan_free(struct plan *plan)
{
    for (int i = 0; i < plan->program_count; i++) {
        pc_words_free(&plan->programs[i].arguments);
        pc_words_free(&plan->programs[i].environment);
        free(plan->programs[i].folder);
        free(plan->programs[i].path);
    }
    free(plan->programs);
    free(plan->file_patterns[0]);
    free(plan->file_patterns[1]);
    *plan = (struct plan){0};
}

static char **entry_of(const struct program *program, const char *name, size_t length)
{
    for (char **entry = program->environment.items; entry && *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return entry;
    return NULL;
}

void program_assign(struct program *program, const char *assignment)
{
    char **entry = entry_of(program, assignment, strcspn(assignment, "="));
    if (!entry) {
        pc_words_add(&program->environment, assignment);
        return;
    }
    free(*entry);
    *entry = pc_clone_string(assignment);
}

const char *program_variable(const struct program *program, const char *name)
{
    char **entry = entry_of(program, name, strlen(name));
    return entry ? *entry + strlen(name) + 1 : NULL;
}

bool parse_number(const char *text, int least, int most, int *number)
{
    char *end;
    long value = strtol(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || value < least || value > most)
        return pc_fail(false, "\"%.64s\" is not a whole number from %d to %d.", text, least, most);
    *number = (int)value;
    return true;
}
