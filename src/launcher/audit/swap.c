/* libparcell_swap.so, which the dynamic loader consults in every rank: see rtld-audit(7).
 *
 * It answers a request for an MPI library of either of Parcell's ABIs with Parcell's own, whatever
 * the program's search paths say, and it reports any other MPI library. It does without libc, of
 * which the loader would have to map a second copy into each process.
 */
#include "base/compiler.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <sys/syscall.h>

#define EXPORTED __attribute__((visibility("default")))

static char library[PATH_MAX]; /* our folder, and then the latest answer */
static size_t folder_length;   /* with its last slash; 0 if it is unknown */
static bool swapping = true, has_company;

static long system_call(long number, long a, long b, long c, long d)
{
#if defined(__x86_64__)
    register long fourth __asm__("r10") = d;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth)
                     : "rcx", "r11", "memory");
    return number;
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b,
                     x2 __asm__("x2") = c, x3 __asm__("x3") = d;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0;
#endif
}

/* What follows the prefix, or NULL if the text does not start with it. */
static const char *after(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++)
        if (*text != *prefix)
            return NULL;
    return text;
}

static bool is_word(const char *text, const char *word, char separator)
{
    const char *rest = after(text, word);
    return rest && (!*rest || *rest == separator);
}

static const char *base_name(const char *path)
{
    for (const char *at = path; *at; at++)
        if (*at == '/')
            path = at + 1;
    return path;
}

/* Returns the new end. Whatever would pass `limit` is cut. */
static char *append(char *end, const char *limit, const char *text)
{
    while (*text && end + 1 < limit)
        *end++ = *text++;
    *end = '\0';
    return end;
}

static void find_own_folder(const char *list)
{
    const char *entry = list;
    for (const char *at = list; *at && !folder_length; at++) {
        size_t length = (size_t)(at + 1 - entry);
        if (*at == ':')
            entry = at + 1;
        else if (is_word(at, "/libparcell_swap.so", ':') && length < sizeof library)
            folder_length = (size_t)(append(library, library + length + 1, entry) - library);
    }
}

/* glibc passes these to every constructor. */
__attribute__((constructor)) static void read_environment(int argc, char **argv, char **environment)
{
    (void)argc, (void)argv;
    for (const char *value; environment && *environment; environment++)
        if ((value = after(*environment, "LD_AUDIT=")))
            find_own_folder(value);
        else if ((value = after(*environment, "PARCELL_SWAP=")))
            swapping = !is_word(value, "off", '\0');
        else if ((value = after(*environment, "PMI_SIZE=")))
            has_company = !is_word(value, "1", '\0');
}

/* The name of our library that has the same ABI, or NULL. */
static const char *counterpart(const char *name)
{
    if (is_word(name, "libmpi.so.12", '.') || is_word(name, "libmpich.so.12", '.'))
        return "libmpi.so.12";
    return is_word(name, "libmpi_abi.so.1", '.') ? "libmpi_abi.so.1" : NULL;
}

/* A name like libmpi.so says nothing of the ABI, but the name that it links to does. */
static const char *counterpart_of_link(const char *path)
{
    static char target[PATH_MAX];
    long length =
        system_call(SYS_readlinkat, AT_FDCWD, (long)path, (long)target, sizeof target - 1);
    target[length > 0 ? length : 0] = '\0';
    return counterpart(base_name(target));
}

static bool is_mpi(const char *name)
{
    return is_word(name, "libmpi.so", '.') || is_word(name, "libmpich.so", '.') ||
           is_word(name, "libmpi_abi.so", '.') || after(name, "libmpi-");
}

/* Parcell's libraries export the name parcell_version. */
static bool is_parcell(const struct link_map *map)
{
    uintptr_t names = 0, size = 0;
    if (folder_length && is_word(map->l_name, library, '\0'))
        return true;
    for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB) /* which not every loader has relocated */
            names = entry->d_un.d_ptr + (entry->d_un.d_ptr < map->l_addr ? map->l_addr : 0);
        else if (entry->d_tag == DT_STRSZ)
            size = entry->d_un.d_val;
    for (uintptr_t i = 0; names && i < size; i++)
        if (is_word((const char *)(names + i), "parcell_version", '\0'))
            return true;
    return false;
}

static void report(const char *path)
{
    static char line[2 * PATH_MAX];
    const char *limit = line + sizeof line;
    char *end = append(line, limit, "parcell: this rank has loaded another MPI, ");
    end = append(end, limit, path);
    end = append(end, limit, ", which cannot join the job and would run as a lone rank 0. ");
    end = append(end, limit,
                 swapping ? "Rebuild the program with Parcell's mpicc, or use a build for MPICH. "
                            "`mpiexec --swap off` runs it regardless.\n"
                          : "It is left in place, because swapping is off.\n");
    system_call(SYS_write, 2, (long)line, end - line, 0);
}

EXPORTED unsigned la_version(unsigned version)
{
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* The loader asks first about the name that was wanted, and then about each place that it tries. */
// NOLINTNEXTLINE(readability-non-const-parameter): link.h declares it so
EXPORTED char *la_objsearch(const char *path, uintptr_t *cookie, unsigned stage)
{
    (void)cookie, (void)stage;
    const char *name = base_name(path), *ours = counterpart(name);
    if (!ours && name != path && is_mpi(name))
        ours = counterpart_of_link(path);
    if (!ours || !swapping || !folder_length)
        return (char *)path;
    append(library + folder_length, library + sizeof library, ours);
    return library;
}

// NOLINTNEXTLINE(readability-non-const-parameter): link.h declares it so
EXPORTED unsigned la_objopen(struct link_map *map, Lmid_t space, uintptr_t *cookie)
{
    (void)space, (void)cookie;
    if (!has_company || !is_mpi(base_name(map->l_name)) || is_parcell(map))
        return 0;
    report(map->l_name);
    if (swapping)
        system_call(SYS_exit_group, 1, 0, 0, 0);
    return 0;
}
