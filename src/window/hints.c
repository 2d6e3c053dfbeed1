#include "window/hints.h"

#include <stdlib.h>
#include <string.h>

#define ALIGNMENT "mpi_minimum_memory_alignment"
#define GAPS "alloc_shared_noncontig"

static bool is_flag(const char *value)
{
    return strcmp(value, "true") == 0 || strcmp(value, "false") == 0;
}

/* True if the value is some of these words, with commas between them. */
static bool is_list_of(const char *value, const char *const *words)
{
    for (;;) {
        size_t length = strcspn(value, ",");
        const char *const *word = words;
        while (*word && (strlen(*word) != length || strncmp(*word, value, length) != 0))
            word++;
        if (!*word || !value[length])
            return *word;
        value += length + 1;
    }
}

static bool is_ordering(const char *value)
{
    static const char *const orders[] = {"rar", "raw", "war", "waw", NULL};
    return strcmp(value, "none") == 0 || is_list_of(value, orders);
}

static bool is_operation_promise(const char *value)
{
    return strcmp(value, "same_op") == 0 || strcmp(value, "same_op_no_op") == 0;
}

static bool is_host_memory(const char *value)
{
    static const char *const kinds[] = {
        "system", "mpi", "mpi:alloc_mem", "mpi:win_allocate", "mpi:win_allocate_shared", NULL};
    return is_list_of(value, kinds);
}

/* -1 unless it is a number, and not negative. */
static int64_t number_in(const char *value)
{
    char *end;
    int64_t number = strtoll(value, &end, 10);
    return end == value || *end || number < 0 ? -1 : number;
}

static bool is_number(const char *value)
{
    return number_in(value) >= 0;
}

static bool is_alignment(const char *value)
{
    int64_t number = number_in(value);
    return number > 0 && (number & (number - 1)) == 0;
}

static const struct hint {
    const char *key, *preset;
    bool (*accepts)(const char *value);
    bool fixed; /* at creation */
} hints[] = {
    {"no_locks", "false", is_flag, false},
    {"accumulate_ordering", "rar,raw,war,waw", is_ordering, false},
    {"accumulate_ops", "same_op_no_op", is_operation_promise, false},
    {"mpi_accumulate_granularity", "0", is_number, false},
    {"same_size", "false", is_flag, false},
    {"same_disp_unit", "false", is_flag, false},
    {"mpi_assert_memory_alloc_kinds", NULL, is_host_memory, false},
    {GAPS, "false", is_flag, true},
    {ALIGNMENT, NULL, is_alignment, true},
};

static void take(struct pc_win *win, const struct hint *hint, const struct pc_info *info)
{
    const char *value = pc_info_lookup(info, hint->key);
    if (value && hint->accepts(value))
        pc_info_put(win->entity.hints, hint->key, value);
}

void pc_win_take_hints(struct pc_win *win, const struct pc_info *info)
{
    bool allocated = win->flavor == PC_WIN_FLAVOR_ALLOCATE || win->flavor == PC_WIN_FLAVOR_SHARED;
    win->entity.hints = pc_info_new();
    for (const struct hint *hint = hints; hint < hints + PC_COUNT_OF(hints); hint++) {
        if (hint->fixed && !allocated)
            continue;
        if (hint->preset)
            pc_info_put(win->entity.hints, hint->key, hint->preset);
        take(win, hint, info);
    }
}

int64_t pc_wanted_alignment(const struct pc_info *info)
{
    const char *value = pc_info_lookup(info, ALIGNMENT);
    return pc_max(PC_CACHE_LINE, value && is_alignment(value) ? number_in(value) : 0);
}

bool pc_wants_gaps(const struct pc_info *info)
{
    const char *value = pc_info_lookup(info, GAPS);
    return value && strcmp(value, "true") == 0;
}

int pc_win_set_info(struct pc_win *win, const struct pc_info *info)
{
    for (const struct hint *hint = hints; hint < hints + PC_COUNT_OF(hints); hint++)
        if (!hint->fixed)
            take(win, hint, info);
    return 0;
}

int pc_win_get_info(const struct pc_win *win, struct pc_info **info)
{
    *info = pc_info_copy(win->entity.hints);
    pc_info_put(*info, "mpi_memory_alloc_kinds", "mpi,system");
    return 0;
}
