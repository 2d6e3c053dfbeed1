#include "launcher/program.h"

#include "base/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct search {
    const char *command;
    char *origin, *found;
    int error; /* why the last file of that name cannot be run */
};

char *path_within(const char *folder, const char *name)
{
    return folder && *name != '/' ? pc_format("%s/%s", folder, name) : pc_clone_string(name);
}

/* Ranks that change their folder need absolute names. For others this is NULL. */
static char *origin_of(const struct pc_program *program)
{
    if (program->origin)
        return pc_clone_string(program->origin);
    return program->folder ? getcwd(NULL, 0) : NULL;
}

char *program_folder(const struct pc_program *program)
{
    char *origin = origin_of(program);
    if (!program->folder)
        return origin;
    char *folder = path_within(origin, program->folder);
    free(origin);
    return folder;
}

/* The folder may be NULL. */
static void look_in(struct search *search, const char *folder)
{
    if (search->found)
        return;
    char *relative = path_within(folder, search->command);
    char *candidate = path_within(search->origin, relative);
    struct stat file;
    free(relative);
    if (stat(candidate, &file) == 0) {
        if (!S_ISDIR(file.st_mode) && access(candidate, X_OK) == 0) {
            search->found = candidate;
            return;
        }
        search->error = S_ISDIR(file.st_mode) ? EISDIR : EACCES;
    }
    free(candidate);
}

static void look_in_each(struct search *search, const char *folders)
{
    char *copy = pc_clone_string(folders ? folders : "");
    for (char *rest = copy, *folder; (folder = strsep(&rest, ":"));)
        if (*folder)
            look_in(search, folder);
    free(copy);
}

char *program_file(const struct pc_program *program)
{
    struct search search = {program->arguments.items[0], origin_of(program), .error = ENOENT};
    const char *path = pc_program_variable(program, "PATH");
    bool bare = !strchr(search.command, '/');
    if (bare) {
        look_in_each(&search, program->path);
        look_in_each(&search, path ? path : getenv("PATH"));
    }
    if (program->folder)
        look_in(&search, program->folder);
    look_in(&search, bare ? "." : NULL);
    free(search.origin);
    errno = search.error;
    return search.found;
}
