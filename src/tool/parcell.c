/* The parcell tool, which hands its arguments to one of its commands. */
#include "base/compiler.h"
#include "tool/fuse.h"
#include "tool/info.h"
#include "tool/line.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name, *summary;
    int (*run)(int argc, char **argv); /* argv[0] is the command's name */
} commands[] = {
    {"info", "Show the version, what this machine allows, and the settings.", pc_tool_info},
    {"fuse", "Make one plain file of a subfiled one.", pc_tool_fuse},
    {"line", "Print the source line of an address in a program.", pc_tool_line},
};

static void print_usage(FILE *stream)
{
    fputs("usage: parcell COMMAND [ARGUMENT...]\n       parcell --version\n\n", stream);
    for (size_t i = 0; i < PC_COUNT_OF(commands); i++)
        fprintf(stream, "  %-8s%s\n", commands[i].name, commands[i].summary);
}

static int run(int argc, char **argv)
{
    for (size_t i = 0; i < PC_COUNT_OF(commands); i++)
        if (strcmp(argv[0], commands[i].name) == 0)
            return commands[i].run(argc, argv);
    if (strcmp(argv[0], "--version") == 0 || strcmp(argv[0], "-V") == 0) {
        puts("Parcell " PARCELL_VERSION);
        return 0;
    }
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0 ||
        strcmp(argv[0], "help") == 0) {
        print_usage(stdout);
        return 0;
    }
    fprintf(stderr, "parcell: \"%s\" is not a command.\n", argv[0]);
    print_usage(stderr);
    return 2;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return 2;
    }
    int status = run(argc - 1, argv + 1);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    perror("parcell: cannot write the output");
    return 1;
}
