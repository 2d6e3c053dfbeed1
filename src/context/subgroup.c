#include "context/subgroup.h"

#include "base/error.h"
#include "base/memory.h"

/* Distinct members of a group, in the order in which they were picked. */
struct selection {
    struct pc_group *group;
    struct pc_map picked;
    int *processes;
    int count;
};

static struct selection new_selection(struct pc_group *group, int64_t most)
{
    size_t room = (size_t)pc_min(most, group->size);
    struct selection selection = {.group = group, .processes = pc_alloc_array(room, sizeof(int))};
    pc_map_reserve(&selection.picked, room);
    return selection;
}

/* False if the rank was picked before. */
static bool pick(struct selection *selection, int rank)
{
    if (pc_map_get(&selection->picked, (uint64_t)rank))
        return false;
    pc_map_put(&selection->picked, (uint64_t)rank, selection->group);
    selection->processes[selection->count++] = pc_group_process(selection->group, rank);
    return true;
}

static int end_selection(struct selection *selection, int error, struct pc_group **result)
{
    if (!error)
        *result =
            pc_group_of_list(selection->processes, selection->count, selection->group->session);
    pc_map_clear(&selection->picked);
    free(selection->processes);
    return error;
}

int pc_group_incl(struct pc_group *group, int count, const int *ranks, struct pc_group **result)
{
    if (count > group->size)
        return pc_fail(PC_ERR_RANK, "n is %d, and the group has only %d members.", count,
                       group->size);
    struct selection selection = new_selection(group, count);
    int error = 0;
    for (int i = 0; i < count && !error; i++) {
        if (ranks[i] < 0 || ranks[i] >= group->size)
            error = pc_fail(PC_ERR_RANK, "ranks[%d] is %d, and the group has %d members.", i,
                            ranks[i], group->size);
        else if (!pick(&selection, ranks[i]))
            error = pc_fail(PC_ERR_RANK, "ranks[%d] is %d, which is listed twice.", i, ranks[i]);
    }
    return end_selection(&selection, error, result);
}

enum { FIRST, LAST, STRIDE };

static int64_t length_of(const int range[3])
{
    return ((int64_t)range[LAST] - range[FIRST]) / range[STRIDE] + 1;
}

/* The last rank need not be a member's, as long as the stride steps over it. */
static int check_range(const struct pc_group *group, const int range[3], int index)
{
    int first = range[FIRST], last = range[LAST], stride = range[STRIDE];
    if (stride == 0 || (stride > 0 ? last < first : last > first))
        return pc_fail(PC_ERR_ARG,
                       "ranges[%d] has the stride %d, which does not lead from %d to %d.", index,
                       stride, first, last);
    int64_t end = first + (length_of(range) - 1) * stride;
    if (pc_min(first, end) < 0 || pc_max(first, end) >= group->size)
        return pc_fail(PC_ERR_RANK, "ranges[%d] runs from %d to %d, and the group has %d members.",
                       index, first, (int)end, group->size);
    return 0;
}

static int pick_range(struct selection *selection, const int range[3], int index)
{
    for (int i = 0; i < length_of(range); i++) {
        int rank = range[FIRST] + i * range[STRIDE];
        if (!pick(selection, rank))
            return pc_fail(PC_ERR_RANK, "ranges[%d] includes rank %d, as an earlier range does.",
                           index, rank);
    }
    return 0;
}

static struct pc_group *range_of_range(const struct pc_group *group, const int range[3])
{
    int size = (int)length_of(range), stride = size > 1 ? range[STRIDE] * group->stride : 1;
    return pc_group_of_range(pc_group_process(group, range[FIRST]), stride, size, group->session);
}

int pc_group_range_incl(struct pc_group *group, int count, int ranges[][3],
                        struct pc_group **result)
{
    int64_t total = 0;
    int error = 0;
    for (int i = 0; i < count; i++) {
        error = check_range(group, ranges[i], i);
        if (error)
            return error;
        total += length_of(ranges[i]);
    }
    if (count == 1 && !group->members) {
        *result = range_of_range(group, ranges[0]);
        return 0;
    }
    struct selection selection = new_selection(group, total);
    for (int i = 0; i < count && !error; i++)
        error = pick_range(&selection, ranges[i], i);
    return end_selection(&selection, error, result);
}

/* The members of `group` that `other` has too, or those that it lacks. */
static struct pc_group *filter(const struct pc_group *group, struct pc_group *other, bool shared)
{
    int *kept = pc_alloc_array((size_t)group->size, sizeof *kept), count = 0;
    for (int rank = 0; rank < group->size; rank++) {
        int process = pc_group_process(group, rank);
        if ((pc_group_rank_of(other, process) != PC_UNDEFINED) == shared)
            kept[count++] = process;
    }
    struct pc_group *result = pc_group_of_list(kept, count, group->session);
    free(kept);
    return result;
}

/* Replaces `*part` by the rest of the group. */
static int invert(const struct pc_group *group, struct pc_group **part)
{
    struct pc_group *excluded = *part;
    *part = filter(group, excluded, false);
    pc_release(excluded);
    return 0;
}

int pc_group_excl(struct pc_group *group, int count, const int *ranks, struct pc_group **result)
{
    int error = pc_group_incl(group, count, ranks, result);
    return error ? error : invert(group, result);
}

int pc_group_range_excl(struct pc_group *group, int count, int ranges[][3],
                        struct pc_group **result)
{
    int error = pc_group_range_incl(group, count, ranges, result);
    return error ? error : invert(group, result);
}

int pc_group_union(struct pc_group *a, struct pc_group *b, struct pc_group **result)
{
    struct pc_group *added = filter(b, a, false);
    *result = pc_group_join(a, added);
    pc_release(added);
    return 0;
}

int pc_group_intersection(struct pc_group *a, struct pc_group *b, struct pc_group **result)
{
    *result = filter(a, b, true);
    return 0;
}

int pc_group_difference(struct pc_group *a, struct pc_group *b, struct pc_group **result)
{
    *result = filter(a, b, false);
    return 0;
}
