#include "tool/line.h"

#include <fcntl.h>
#include <stdio.h>

#if __has_include(<elfutils/libdw.h>)
#include <dlfcn.h>
#include <elfutils/libdw.h>
#include <stdlib.h>

/* The function of this name in libdw, with its own type. */
#define LIBDW(name) ((__typeof__(name) *)dlsym(library, #name))

/* Tries each compilation unit, because Clang writes no index of them by address. */
static Dwarf_Line *find_line(void *library, Dwarf *dwarf, Dwarf_Addr address)
{
    size_t header;
    Dwarf_Die unit;
    for (Dwarf_Off at = 0, next; LIBDW(dwarf_nextcu)(dwarf, at, &next, &header, 0, 0, 0) == 0;
         at = next)
        if (LIBDW(dwarf_offdie)(dwarf, at + header, &unit) &&
            LIBDW(dwarf_haspc)(&unit, address) == 1)
            return LIBDW(dwarf_getsrc_die)(&unit, address);
    return NULL;
}

static const char *print_line(int fd, const char *address)
{
    void *library = dlopen("libdw.so.1", RTLD_LAZY);
    if (!library)
        return "libdw is not installed (Debian: libdw1)";
    Dwarf *dwarf = LIBDW(dwarf_begin)(fd, DWARF_C_READ);
    Dwarf_Line *line = dwarf ? find_line(library, dwarf, strtoull(address, NULL, 16)) : NULL;
    const char *file = line ? LIBDW(dwarf_linesrc)(line, NULL, NULL) : NULL;
    int number = 0;
    if (file && LIBDW(dwarf_lineno)(line, &number) == 0 && number)
        printf("%s:%d\n", file, number);
    LIBDW(dwarf_end)(dwarf);
    return number ? NULL : "there is no debug information for that address; compile with -g";
}

#else

static const char *print_line(int fd, const char *address)
{
    (void)fd;
    (void)address;
    return "Parcell was built without libdw's headers (Debian: libdw-dev)";
}

#endif

int pc_tool_line(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: parcell line MODULE ADDRESS\n", stderr);
        return 2;
    }
    int fd = open(argv[1], O_RDONLY | O_CLOEXEC);
    const char *trouble = fd < 0 ? "it cannot be opened" : print_line(fd, argv[2]);
    if (trouble)
        fprintf(stderr, "parcell line: %s: %s.\n", argv[1], trouble);
    return trouble != NULL;
}
