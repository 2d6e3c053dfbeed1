#include "runtime/environment.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "comm/hints.h"
#include "job/job.h"
#include "job/order.h"
#include "object/errhandler.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/utsname.h>
#include <unistd.h>

static const struct {
    int level;
    char name[24];
} thread_levels[] = {
    {PC_THREAD_SINGLE, "MPI_THREAD_SINGLE"},
    {PC_THREAD_FUNNELED, "MPI_THREAD_FUNNELED"},
    {PC_THREAD_SERIALIZED, "MPI_THREAD_SERIALIZED"},
    {PC_THREAD_MULTIPLE, "MPI_THREAD_MULTIPLE"},
};

/* Both are guarded by the anytime lock. */
static char first_folder[PC_MAX_INFO_VAL];
static int job_size; /* 0 until the runtime first starts */

const char *pc_thread_level_name(int level)
{
    size_t i = 0;
    while (i + 1 < PC_COUNT_OF(thread_levels) && thread_levels[i].level != level)
        i++;
    return thread_levels[i].name;
}

int pc_thread_level_hint(const struct pc_info *info, int *level)
{
    const char *name = pc_info_lookup(info, "thread_level");
    *level = PC_THREAD_MULTIPLE;
    if (!name)
        return 0;
    for (size_t i = 0; i < PC_COUNT_OF(thread_levels); i++)
        if (strcasecmp(name, thread_levels[i].name) == 0) {
            *level = thread_levels[i].level;
            return 0;
        }
    return pc_fail(PC_ERR_ARG,
                   "the hint thread_level is \"%.64s\", and must be one of MPI_THREAD_SINGLE ... "
                   "MPI_THREAD_MULTIPLE.",
                   name);
}

static bool list_has(const char *list, const char *item)
{
    for (size_t length; *list; list += length + (list[length] == ',')) {
        list += strspn(list, " ");
        length = strcspn(list, ",");
        if (strcspn(list, ", ") == strlen(item) && strncasecmp(list, item, strlen(item)) == 0)
            return true;
    }
    return false;
}

void pc_put_memory_kinds(struct pc_info *hints, const struct pc_info *asked)
{
    static const char restricted[][24] = {"mpi:alloc_mem", "mpi:win_allocate",
                                          "mpi:win_allocate_shared"};
    const char *wanted = pc_info_lookup(asked, PC_MEMORY_KINDS_KEY);
    if (!wanted)
        wanted = getenv(PC_MEMORY_KINDS_VARIABLE);
    pc_info_put(hints, PC_MEMORY_KINDS_KEY, PC_DEFAULT_MEMORY_KINDS);
    for (size_t i = 0; wanted && i < PC_COUNT_OF(restricted); i++)
        if (list_has(wanted, restricted[i]))
            pc_info_print(hints, PC_MEMORY_KINDS_KEY, "%s,%s",
                          pc_info_lookup(hints, PC_MEMORY_KINDS_KEY), restricted[i]);
}

static void note_folder(void)
{
    if (!*first_folder && !getcwd(first_folder, sizeof first_folder))
        *first_folder = '\0';
}

void pc_environment_start(void)
{
    pc_anytime_lock();
    note_folder();
    job_size = pc_self.size;
    pc_anytime_unlock();
}

static void add_word(struct pc_info *info, const char *word)
{
    const char *before = pc_info_lookup(info, "argv");
    if (!pc_info_lookup(info, "command"))
        pc_info_print(info, "command", "%s", word);
    else
        pc_info_print(info, "argv", "%s%s%s", before ? before : "", before ? " " : "", word);
}

static void add_own_command_line(struct pc_info *info)
{
    FILE *file = fopen("/proc/self/cmdline", "re");
    if (!file)
        return;
    char *word = NULL;
    for (size_t room = 0; getdelim(&word, &room, '\0', file) > 0;)
        add_word(info, word);
    free(word);
    fclose(file);
}

/* A rank's child that runs alone has inherited the variable, and is still a job of one. */
static long ranks_of_own_program(void)
{
    long size = job_size ? job_size : pc_variable_number("PMI_SIZE", 1);
    return pc_min(pc_variable_number(PC_MAXPROCS_VARIABLE, size), size);
}

/* Under the anytime lock. */
static void add_surroundings(struct pc_info *info)
{
    struct utsname host;
    pc_info_print(info, "maxprocs", "%ld", ranks_of_own_program());
    if (uname(&host) == 0) {
        pc_info_put(info, "host", host.nodename);
        pc_info_put(info, "arch", host.machine);
    }
    note_folder();
    if (*first_folder)
        pc_info_put(info, "wdir", first_folder);
    pc_info_put(info, "mpi_initial_errhandler", pc_errhandler_name(pc_initial_errhandler()));
    pc_put_memory_kinds(info, NULL);
}

void pc_info_env_fill(void)
{
    static bool filled;
    pc_anytime_lock();
    if (!filled) {
        add_own_command_line(&pc_info_env);
        add_surroundings(&pc_info_env);
        filled = true;
    }
    pc_anytime_unlock();
}

int pc_info_create_env(int argc, char *argv[], struct pc_info **info)
{
    *info = pc_info_new();
    for (int i = 0; argv && i < argc && argv[i]; i++)
        add_word(*info, argv[i]);
    if (!pc_info_count(*info))
        add_own_command_line(*info);
    pc_anytime_lock();
    add_surroundings(*info);
    pc_anytime_unlock();
    return 0;
}

int pc_get_version(int *version, int *subversion)
{
    *version = PC_VERSION;
    *subversion = PC_SUBVERSION;
    return 0;
}

int pc_get_library_version(char *text, int *length)
{
    *length = sprintf(text, "Parcell " PARCELL_VERSION ", MPI %d.%d", PC_VERSION, PC_SUBVERSION);
    return 0;
}

int pc_get_processor_name(char *name, int *length)
{
    struct utsname host;
    if (uname(&host) != 0)
        return pc_fail(PC_ERR_OTHER, "cannot learn the host's name: %m.");
    *length = sprintf(name, "%s", host.nodename);
    return 0;
}

int pc_abi_get_info(struct pc_info **info)
{
    *info = pc_info_new();
    pc_info_print(*info, "mpi_aint_size", "%zu", sizeof(intptr_t));
    pc_info_print(*info, "mpi_count_size", "%zu", sizeof(int64_t));
    pc_info_print(*info, "mpi_offset_size", "%zu", sizeof(int64_t));
    return 0;
}

/* Spawning is never refused, but programs take a universe no larger than the job to mean that. */
int pc_universe_size(void)
{
    if (pc_self.universe)
        return pc_self.universe;
    return (int)pc_max(pc_self.size + 1, pc_self.job->segment.header->cores);
}

double pc_wtime(void)
{
    return (double)pc_nanoseconds() * 1e-9;
}

double pc_wtick(void)
{
    struct timespec tick = {.tv_nsec = 1};
    clock_getres(CLOCK_MONOTONIC, &tick);
    return (double)tick.tv_sec + (double)tick.tv_nsec * 1e-9;
}
