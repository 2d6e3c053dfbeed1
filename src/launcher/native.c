#include "launcher/native.h"

#include "base/memory.h"
#include "launcher/elf_needs.h"
#include "launcher/program.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIBRARY "libmpi_abi.so.1"

/* A wrapper's program comes early, and a long list of files should not slow the start. */
enum { MOST_WORDS = 32 };

/* A path as the ranks will see it. */
static char *from_ranks(const struct pc_program *program, const char *path)
{
    char *folder = program_folder(program), *whole = path_within(folder, path);
    free(folder);
    return whole;
}

/* The first library of our name in a list of folders, or NULL. `origin` stands for $ORIGIN. */
static char *search(const struct pc_program *program, const char *folders, const char *origin)
{
    if (!folders || !*folders)
        return NULL;
    char *copy = pc_clone_string(folders), *rest = copy, *found = NULL;
    for (char *folder; !found && (folder = strsep(&rest, ":"));) {
        size_t skip = pc_starts_with(folder, "$ORIGIN") ? strlen("$ORIGIN") : 0;
        char *path = pc_format("%s%s/" LIBRARY, skip ? origin : *folder ? "" : ".", folder + skip);
        found = from_ranks(program, path);
        free(path);
        if (access(found, F_OK) != 0) {
            free(found);
            found = NULL;
        }
    }
    free(copy);
    return found;
}

/* It looks where the loader does, in the same order, short of the system's folders. */
static bool finds_ours(const struct pc_program *program, const char *file, struct elf_needs needs,
                       const char *libraries)
{
    const char *lists[] = {needs.runpath ? NULL : needs.rpath,
                           pc_program_variable(program, "LD_LIBRARY_PATH"), needs.runpath};
    char *origin = realpath(file, NULL), *ours = pc_format("%s/" LIBRARY, libraries), *found = NULL;
    if (origin)
        *strrchr(origin, '/') = '\0';
    for (size_t i = 0; origin && !found && i < PC_COUNT_OF(lists); i++)
        found = search(program, lists[i], origin);
    struct stat a, b;
    bool same = found && stat(found, &a) == 0 && stat(ours, &b) == 0 && a.st_dev == b.st_dev &&
                a.st_ino == b.st_ino;
    free(origin);
    free(ours);
    free(found);
    return same;
}

static bool is_native(const struct pc_program *program, const char *file, const char *libraries)
{
    struct stat facts;
    if (stat(file, &facts) != 0 || !S_ISREG(facts.st_mode) || !(facts.st_mode & S_IXUSR))
        return false;
    int descriptor = open(file, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    size_t size = (size_t)facts.st_size;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (bytes == MAP_FAILED)
        return false;
    struct elf_needs needs = elf_read_needs(bytes, size, LIBRARY);
    bool native = needs.library && finds_ours(program, file, needs, libraries);
    munmap(bytes, size);
    return native;
}

bool runs_native_program(const struct pc_program *program, const char *libraries)
{
    bool native = false;
    for (int i = 0; !native && i < program->arguments.count && i < MOST_WORDS; i++) {
        char *file = i ? from_ranks(program, program->arguments.items[i]) : program_file(program);
        native = file && is_native(program, file, libraries);
        free(file);
    }
    return native;
}
