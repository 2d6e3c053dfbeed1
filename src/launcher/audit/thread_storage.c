#include "launcher/audit/thread_storage.h"

#include "launcher/audit/bare.h"

#define VARIABLE "GLIBC_TUNABLES="
#define TUNABLE "glibc.rtld.optional_static_tls="

/* The tunable's default, and how much of the loader's other reserves libraries may take. */
enum { DEFAULT_ROOM = 512, SLACK = 512 };

static char **first_arguments, **first_environment; /* NULL if starting again is not possible */
static size_t variable_count, needed;
static const char *tunables = "";

/* Not if the loader itself was the command, or valgrind, which the new program would escape. */
static bool can_start_again(char **environment)
{
    for (; *environment; environment++)
        if (after(*environment, "VALGRIND_LAUNCHER=") ||
            (after(*environment, "LD_PRELOAD=") && last_after(*environment, "/vgpreload_")))
            return false;
    for (const ElfW(auxv_t) *entry = (void *)(environment + 1); entry->a_type != AT_NULL; entry++)
        if (entry->a_type == AT_BASE)
            return entry->a_un.a_val;
    return false;
}

void storage_start(char **arguments, char **environment)
{
    if (!environment || !can_start_again(environment))
        return;
    first_arguments = arguments;
    first_environment = environment;
    for (; environment[variable_count]; variable_count++)
        if (after(environment[variable_count], VARIABLE))
            tunables = after(environment[variable_count], VARIABLE);
}

void storage_settle(void)
{
    first_environment = NULL;
}

static size_t storage_of(const struct link_map *map)
{
    const ElfW(Ehdr) *file = (const void *)map->l_addr;
    unsigned char resident;
    /* The program's own is counted already. A library that was linked for a fixed address has
     * its header elsewhere. */
    if (!*map->l_name || system_call(SYS_mincore, (long)file, 1, (long)&resident, 0) != 0 ||
        !after((const char *)file->e_ident, ELFMAG))
        return 0;
    const ElfW(Phdr) *segments = pc_offset(file, (int64_t)file->e_phoff);
    for (int i = 0; i < file->e_phnum; i++)
        if (segments[i].p_type == PT_TLS)
            return segments[i].p_memsz + segments[i].p_align;
    return 0;
}

static size_t room(void)
{
    const char *digits = last_after(tunables, TUNABLE);
    size_t bytes = digits ? 0 : DEFAULT_ROOM;
    for (; digits && *digits >= '0' && *digits <= '9'; digits++)
        bytes = 10 * bytes + (size_t)(*digits - '0');
    return bytes;
}

/* The last value of a tunable wins. NULL if the text does not fit. */
static char *tunables_with_room(size_t bytes)
{
    static char text[PATH_MAX], number[24];
    char *digits = number + sizeof number - 1, *limit = text + sizeof text;
    for (; bytes; bytes /= 10)
        *--digits = (char)('0' + bytes % 10);
    char *end = append(append(text, limit, VARIABLE), limit, tunables);
    end = append(append(end, limit, *tunables ? ":" TUNABLE : TUNABLE), limit, digits);
    return end + 1 < limit ? text : NULL;
}

/* If this fails, the loader reports the lack of room itself. */
static void start_again(char *new_tunables)
{
    static char program[PATH_MAX];
    char **environment = __builtin_alloca((variable_count + 2) * sizeof *environment);
    char **end = environment;
    for (size_t i = 0; i < variable_count; i++)
        if (!after(first_environment[i], VARIABLE))
            *end++ = first_environment[i];
    end[0] = new_tunables;
    end[1] = NULL;
    read_link("/proc/self/exe", program);
    if (new_tunables)
        system_call(SYS_execve, (long)program, (long)first_arguments, (long)environment, 0);
}

void storage_make_room(const struct link_map *map)
{
    if (!first_environment)
        return;
    size_t more = storage_of(map);
    needed += more;
    if (more && needed > room() + SLACK)
        start_again(tunables_with_room(needed + DEFAULT_ROOM));
}
