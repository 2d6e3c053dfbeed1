#include "launcher/places.h"

#include "base/error.h"
#include "base/memory.h"
#include "job/cores.h"
#include "job/order.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { MOST_CPUS = sizeof(struct cpus) * CHAR_BIT };

#define CPU_FOLDER "/sys/devices/system/cpu/cpu%d/"

static bool parse_level(const char *word, enum level *level)
{
    static const struct {
        const char *name;
        enum level level;
    } names[] = {{"hwthread", LEVEL_THREAD}, {"core", LEVEL_CORE},     {"l3cache", LEVEL_CACHE},
                 {"numa", LEVEL_NUMA},       {"socket", LEVEL_SOCKET}, {"package", LEVEL_SOCKET},
                 {"none", LEVEL_HOST},       {"node", LEVEL_HOST},     {"slot", LEVEL_HOST}};
    for (size_t i = 0; word && i < PC_COUNT_OF(names); i++)
        if (strcasecmp(word, names[i].name) == 0) {
            *level = names[i].level;
            return true;
        }
    return pc_fail(false,
                   "\"%.64s\" is not one of: none, hwthread, core, l3cache, numa, socket, node, "
                   "slot.",
                   word ? word : "");
}

static bool parse_modifiers(struct placement *placement, char *rest)
{
    for (char *word; (word = strsep(&rest, ":,"));) {
        if (strcasecmp(word, "oversubscribe") == 0 || strcasecmp(word, "overload-allowed") == 0 ||
            strcasecmp(word, "if-supported") == 0 || strcasecmp(word, "span") == 0)
            continue;
        const char *number = strncasecmp(word, "pe=", 3) == 0 ? word + 3 : word;
        if (!pc_parse_number(number, 1, MOST_CPUS, &placement->width))
            return pc_fail(false, "\"%.64s\" is not PE=N, with N from 1 to %d.", word, MOST_CPUS);
    }
    return true;
}

bool placement_bind_to(struct placement *placement, const char *text)
{
    char *copy = pc_clone_string(text), *rest = copy;
    bool good = parse_level(strsep(&rest, ":"), &placement->bind_to);
    good = good && parse_modifiers(placement, rest);
    free(copy);
    return good;
}

bool placement_map_by(struct placement *placement, const char *text)
{
    char *copy = pc_clone_string(text), *rest = copy, *word = strsep(&rest, ":");
    bool good = true;
    if (rest && strcasecmp(word, "ppr") == 0) {
        good = pc_parse_number(strsep(&rest, ":"), 1, PC_MOST_RANKS, &placement->per_place);
        word = strsep(&rest, ":");
    }
    good = good && (*text == ':' || parse_level(word, &placement->map_by));
    good = good && parse_modifiers(placement, rest);
    free(copy);
    return good;
}

/* The first number in a file, such as the 4 of "4-7,12-15". */
static int first_number(const char *path, int otherwise)
{
    char text[32];
    return pc_read_kernel_file(path, text, sizeof text) ? (int)strtol(text, NULL, 10) : otherwise;
}

static int numa_node_of(int cpu)
{
    enum { MOST_NODES = 256 };
    for (int node = 0; node < MOST_NODES; node++) {
        char path[96];
        snprintf(path, sizeof path, CPU_FOLDER "node%d/cpulist", cpu, node);
        if (first_number(path, -1) >= 0)
            return node;
    }
    return 0;
}

/* A number that the CPUs of one place share. */
static int place_of(int cpu, enum level level)
{
    char path[96];
    if (level == LEVEL_NUMA)
        return numa_node_of(cpu);
    if (level == LEVEL_THREAD || level == LEVEL_HOST)
        return level == LEVEL_THREAD ? cpu : 0;
    snprintf(path, sizeof path, CPU_FOLDER "%s", cpu,
             level == LEVEL_CORE    ? "topology/thread_siblings_list"
             : level == LEVEL_CACHE ? "cache/index3/shared_cpu_list"
                                    : "topology/core_siblings_list");
    return first_number(path, level == LEVEL_CORE ? cpu : 0);
}

struct places {
    int count;
    struct cpus *each;
};

/* The allowed CPUs, divided into the places of one level. */
static const struct places *places_at(enum level level)
{
    static struct places known[LEVEL_HOST + 1];
    struct places *places = &known[level];
    struct cpus allowed;
    if (places->count || sched_getaffinity(0, sizeof allowed, allowed.mask) != 0)
        return places;
    size_t most = (size_t)CPU_COUNT_S(sizeof allowed, allowed.mask);
    int *numbers = pc_alloc_array(most, sizeof *numbers);
    places->each = pc_alloc_array(most, sizeof *places->each);
    for (int cpu = 0; cpu < MOST_CPUS; cpu++) {
        if (!CPU_ISSET_S(cpu, sizeof allowed, allowed.mask))
            continue;
        int number = place_of(cpu, level), at = 0;
        while (at < places->count && numbers[at] != number)
            at++;
        places->count += at == places->count;
        numbers[at] = number;
        CPU_SET_S(cpu, sizeof allowed, places->each[at].mask);
    }
    free(numbers);
    return places;
}

int placement_ranks(const struct placement *placement)
{
    if (!placement->per_place)
        return 0;
    return (int)pc_min((int64_t)placement->per_place * places_at(placement->map_by)->count,
                       INT_MAX);
}

static bool overlap(const struct cpus *a, const struct cpus *b)
{
    struct cpus both;
    CPU_AND_S(sizeof both, both.mask, a->mask, b->mask);
    return CPU_COUNT_S(sizeof both, both.mask) > 0;
}

/* Takes `width` of the units that touch `place`, from the `first` on, going round if need be. */
static void take_units(const struct places *units, const struct cpus *place, int64_t first,
                       int width, struct cpus *cpus)
{
    int inside = 0;
    for (int i = 0; i < units->count; i++)
        inside += overlap(&units->each[i], place);
    *cpus = (struct cpus){0};
    for (int i = 0, seen = 0; inside && i < units->count; i++)
        if (overlap(&units->each[i], place) && (seen++ + inside - first % inside) % inside < width)
            CPU_OR_S(sizeof *cpus, cpus->mask, cpus->mask, units->each[i].mask);
}

bool placement_cpus(const struct placement *placement, int rank, struct cpus *cpus)
{
    enum level bind_to = placement->bind_to, map_by = placement->map_by;
    if (!bind_to && placement->width)
        bind_to = LEVEL_CORE;
    if (!bind_to || bind_to == LEVEL_HOST)
        return false;
    int width = (int)pc_max(placement->width, 1), run = (int)pc_max(placement->per_place, 1);
    if (!map_by || (width > 1 && map_by <= bind_to))
        map_by = LEVEL_HOST;
    const struct places *places = places_at(map_by);
    if (!places->count)
        return false;
    int64_t turn = rank / run / places->count * run + rank % run;
    take_units(places_at(bind_to), &places->each[rank / run % places->count], turn * width, width,
               cpus);
    return true;
}
