#include "window/hints.h"

#include "comm/hints.h"

#include <stdlib.h>
#include <string.h>

#define ALIGNMENT "mpi_minimum_memory_alignment"
#define ASSERTED_KINDS "mpi_assert_memory_alloc_kinds"
#define GAPS "alloc_shared_noncontig"

static bool is_flag(const char *value)
{
    return strcmp(value, "true") == 0 || strcmp(value, "false") == 0;
}

static bool is_ordering(const char *value)
{
    if (strcmp(value, "none") == 0)
        return true;
    /* Each of rar, raw, war and waw is r or w, then a, then r or w. */
    for (;; value += 4) {
        if (strspn(value, "rw") != 1 || value[1] != 'a' || strspn(value + 2, "rw") != 1)
            return false;
        if (value[3] != ',')
            return value[3] == '\0';
    }
}

static bool is_operation_promise(const char *value)
{
    return strcmp(value, "same_op") == 0 || strcmp(value, "same_op_no_op") == 0;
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
    win->entity.hints = pc_info_new();
    for (const struct hint *hint = hints; hint < hints + PC_COUNT_OF(hints); hint++) {
        if (hint->fixed && !pc_win_is_allocated(win))
            continue;
        if (hint->preset)
            pc_info_put(win->entity.hints, hint->key, hint->preset);
        if (hint->fixed)
            take(win, hint, info);
    }
    pc_win_set_info(win, info);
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
    const char *kinds = pc_info_lookup(info, ASSERTED_KINDS);
    if (kinds && pc_comm_has_memory_kinds(win->comm, kinds))
        pc_info_put(win->entity.hints, ASSERTED_KINDS, kinds);
    return 0;
}

int pc_win_get_info(const struct pc_win *win, struct pc_info **info)
{
    *info = pc_info_copy(win->entity.hints);
    pc_info_put(*info, "mpi_memory_alloc_kinds", pc_comm_memory_kinds(win->comm));
    return 0;
}
