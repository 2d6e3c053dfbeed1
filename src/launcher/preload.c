#include "launcher/preload.h"

#include "base/error.h"
#include "launcher/native.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* The folder beside the one that holds this program, or NULL. */
static char *find_libraries(void)
{
    char path[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", path, sizeof path - 1);
    if (length > 0)
        path[length] = '\0';
    else if (!realpath(program_invocation_name, path))
        return NULL;
    for (int level = 0; level < 2 && strrchr(path, '/'); level++)
        *strrchr(path, '/') = '\0';
    return pc_format("%s/lib", path);
}

static bool is_listed(const char *list, const char *path)
{
    for (const char *at = list; (at = strstr(at, path)); at++)
        if ((at == list || at[-1] == ':') && (!at[strlen(path)] || at[strlen(path)] == ':'))
            return true;
    return false;
}

/* It goes last, so that a profiler that the user has listed still comes before the library. */
static void append(struct pc_program *program, const char *variable, const char *separators,
                   const char *folder, const char *name)
{
    const char *list = pc_program_variable(program, variable);
    char *path = pc_format("%s/%s", folder, name), *assignment = NULL;
    if (strpbrk(path, separators))
        pc_report("%s cannot hold the path %.200s, so programs keep their own MPI.", variable,
                  path);
    else if (!list || !*list)
        assignment = pc_format("%s=%s", variable, path);
    else if (!is_listed(list, path))
        assignment = pc_format("%s=%s:%s", variable, list, path);
    if (assignment && access(path, R_OK) == 0)
        pc_program_assign(program, assignment);
    free(assignment);
    free(path);
}

static bool mode_is(const struct pc_program *program, const char *mode)
{
    const char *value = pc_program_variable(program, PRELOAD_VARIABLE);
    return value && strcasecmp(value, mode) == 0;
}

static void prepare(struct pc_program *program, const char *folder)
{
    if (mode_is(program, "off"))
        pc_program_assign(program, PRELOAD_VARIABLE "=off"); /* the one spelling for swap.c */
    if (mode_is(program, "on"))
        append(program, "LD_PRELOAD", ": ", folder, "libmpi.so.12");
    append(program, "LD_AUDIT", ":", folder, "libparcell_swap.so");
}

void preload_order(struct pc_order *order)
{
    char *folder = find_libraries();
    for (int i = 0; i < order->count; i++) {
        struct pc_program *program = &order->programs[i];
        if (folder && !runs_native_program(program, folder))
            prepare(program, folder);
        /* An MPICH that was linked into the program fails on this, rather than run alone. */
        if (order->size > 1 && !pc_program_variable(program, "PMI_PORT"))
            pc_program_assign(program, "PMI_PORT=none");
    }
    free(folder);
}
