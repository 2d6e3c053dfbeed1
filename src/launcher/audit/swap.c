/* libparcell_swap.so, which the dynamic loader consults in every rank: see rtld-audit(7).
 *
 * It answers a request for an MPI library of either of Parcell's ABIs with Parcell's own, whatever
 * the program's search paths say, and it reports any other MPI library.
 */
#include "launcher/audit/bare.h"
#include "launcher/audit/thread_storage.h"

#define EXPORTED __attribute__((visibility("default")))

static char library[PATH_MAX]; /* our folder, and then the latest answer */
static size_t folder_length;   /* with its last slash; 0 if it is unknown */
static bool swapping = true, has_company;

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
    (void)argc;
    storage_start(argv, environment);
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
    read_link(path, target);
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
    bool mpi = is_mpi(base_name(map->l_name));
    if (mpi && is_parcell(map))
        return 0;
    storage_make_room(map);
    if (mpi && has_company) {
        report(map->l_name);
        if (swapping)
            system_call(SYS_exit_group, 1, 0, 0, 0);
    }
    return 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter): link.h declares it so
EXPORTED void la_activity(uintptr_t *cookie, unsigned activity)
{
    (void)cookie;
    if (activity == LA_ACT_CONSISTENT)
        storage_settle();
}
