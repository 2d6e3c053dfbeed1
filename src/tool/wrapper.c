/* mpicc and mpicxx: run the system's compiler with Parcell's header and library, which they find
 * from where they are themselves. WRAPPER_COMPILER and WRAPPER_VARIABLE tell the two apart.
 */
#include "base/memory.h"
#include "job/words.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum part {
    COMPILER = 1,
    COMPILE_FLAGS = 2,
    ARGUMENTS = 4,
    LINK_FLAGS = 8,
    INCLUDE_FOLDER = 16,
    LIBRARY_FOLDER = 32,
    LIBRARY_NAME = 64,
    VERSION = 128,
    COMMAND = COMPILER | COMPILE_FLAGS | ARGUMENTS | LINK_FLAGS,
};

/* Hydra's and Open MPI's questions. Any other goes to the compiler, which refuses it. */
static const struct {
    const char *flag;
    unsigned parts;
} probes[] = {
    {"-show", COMMAND},
    {"-showme", COMMAND},
    {"-compile-info", COMMAND & ~LINK_FLAGS},
    {"-compile_info", COMMAND & ~LINK_FLAGS},
    {"-link-info", COMMAND},
    {"-link_info", COMMAND},
    {"-showme:command", COMPILER},
    {"-showme:compile", COMPILE_FLAGS},
    {"-showme:link", LINK_FLAGS},
    {"-show-compile-info", COMPILE_FLAGS},
    {"-show-link-info", LINK_FLAGS},
    {"-showme:incdirs", INCLUDE_FOLDER},
    {"-showme:libdirs", LIBRARY_FOLDER},
    {"-showme:libs", LIBRARY_NAME},
    {"-showme:version", VERSION},
};

struct call {
    const char *compiler;
    struct pc_words arguments;
    unsigned shown; /* the parts that a probe asks for; 0 to run the command */
    bool links, has_input;
};

static unsigned parts_asked_by(const char *word)
{
    for (size_t i = 0; i < PC_COUNT_OF(probes); i++)
        if (strcmp(word + (strncmp(word, "--", 2) == 0), probes[i].flag) == 0)
            return probes[i].parts;
    return 0;
}

static bool stops_before_linking(const char *word)
{
    static const char *const flags[] = {"-c", "-E", "-S", "-M", "-MM", "-fsyntax-only"};
    for (size_t i = 0; i < PC_COUNT_OF(flags); i++)
        if (strcmp(word, flags[i]) == 0)
            return true;
    return false;
}

static void read_argument(struct call *call, const char *word, const char *previous)
{
    if (parts_asked_by(word)) {
        call->shown = parts_asked_by(word);
    } else if (strncmp(word, WRAPPER_FLAG, strlen(WRAPPER_FLAG)) == 0) {
        call->compiler = word + strlen(WRAPPER_FLAG);
    } else {
        bool for_another_tool = strncmp(previous, "-X", 2) == 0;
        call->links &= for_another_tool || !stops_before_linking(word);
        call->has_input |=
            word[0] != '-' || !word[1] || word[1] == 'l' || strncmp(word, "-Wl,", 4) == 0;
        pc_words_add(&call->arguments, word);
    }
}

/* The folder above the one that holds this program, with symbolic links resolved. */
static char *find_prefix(const char *called_as)
{
    char *path = realpath("/proc/self/exe", NULL);
    if (!path && !(path = realpath(called_as, NULL))) {
        fprintf(stderr, "%s: cannot find where it is installed; call it by its path.\n", called_as);
        exit(1);
    }
    for (int level = 0; level < 2 && strrchr(path, '/'); level++)
        *strrchr(path, '/') = '\0';
    return path;
}

/* The compiler may be several words, such as "ccache gcc". */
static void add_compiler(struct pc_words *command, const char *compiler)
{
    char *copy = pc_clone_string(compiler), *rest;
    if (access(compiler, X_OK) == 0 && strchr(compiler, '/'))
        pc_words_add(command, compiler);
    else
        for (char *word = strtok_r(copy, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
            pc_words_add(command, word);
    free(copy);
}

static void add_link_flags(struct pc_words *command, const char *prefix)
{
    pc_words_format(command, "-L%s/lib", prefix);
    if (strchr(prefix, ',')) { /* at which -Wl would split it */
        pc_words_extend(command, (char *[]){"-Xlinker", "-rpath", "-Xlinker", NULL});
        pc_words_format(command, "%s/lib", prefix);
    } else {
        pc_words_format(command, "-Wl,-rpath,%s/lib", prefix);
    }
    pc_words_add(command, "-lmpi_abi");
}

static void compose(struct pc_words *command, const struct call *call, unsigned parts,
                    const char *prefix)
{
    bool is_chosen = call->compiler && call->compiler[strspn(call->compiler, " \t")];
    if (parts & COMPILER)
        add_compiler(command, is_chosen ? call->compiler : WRAPPER_COMPILER);
    if (parts & COMPILE_FLAGS)
        pc_words_format(command, "-I%s/include", prefix);
    if (parts & ARGUMENTS)
        pc_words_extend(command, call->arguments.items);
    if ((parts & LINK_FLAGS) && (call->links || parts == LINK_FLAGS))
        add_link_flags(command, prefix);
    if (parts & (INCLUDE_FOLDER | LIBRARY_FOLDER))
        pc_words_format(command, "%s/%s", prefix, parts & INCLUDE_FOLDER ? "include" : "lib");
    if (parts & LIBRARY_NAME)
        pc_words_add(command, "mpi_abi");
    if (parts & VERSION)
        pc_words_extend(command, (char *[]){"Parcell", PARCELL_VERSION, NULL});
}

/* For a shell, in the form that CMake's FindMPI reads too: -I"/a b". */
static void print_quoted(const char *word)
{
    if (*word && !word[strcspn(word, " \t\n\"'\\$`&|;<>()*?[]{}#~!")]) {
        fputs(word, stdout);
        return;
    }
    int bare = strncmp(word, "-Wl,", 4) == 0                        ? 4
               : word[0] == '-' && word[1] && strchr("IL", word[1]) ? 2
                                                                    : 0;
    printf("%.*s\"", bare, word);
    for (word += bare; *word; word++)
        printf("%s%c", strchr("\"\\$`", *word) ? "\\" : "", *word);
    putchar('"');
}

static int show(const struct pc_words *command)
{
    for (int i = 0; i < command->count; i++) {
        print_quoted(command->items[i]);
        putchar(i + 1 < command->count ? ' ' : '\n');
    }
    return fflush(stdout) != 0;
}

int main(int argc, char **argv)
{
    static struct call call = {.links = true};
    static struct pc_words command;
    call.compiler = getenv(WRAPPER_VARIABLE);
    for (int i = 1; i < argc; i++)
        read_argument(&call, argv[i], argv[i - 1]);
    /* With a library to link, `mpicc -v` would try to make a program of it. */
    call.links &= call.has_input || call.shown;
    char *prefix = find_prefix(argv[0]);
    compose(&command, &call, call.shown ? call.shown : COMMAND, prefix);
    free(prefix);
    if (call.shown)
        return show(&command);
    execvp(command.items[0], command.items);
    fprintf(stderr, "%s: cannot run the compiler %s: %s. " WRAPPER_VARIABLE " chooses another.\n",
            program_invocation_short_name, command.items[0], strerror(errno));
    return 127;
}
