#include "context/group.h"

#include "base/error.h"
#include "base/memory.h"
#include "job/job.h"

static struct pc_group empty = {
    .object = PC_PREDEFINED_OBJECT(PC_KIND_GROUP, PC_GROUP_EMPTY),
    .rank = PC_UNDEFINED,
    .stride = 1,
};

void pc_groups_start(void)
{
    pc_object_predefine(&empty.object);
}

static void destroy(struct pc_object *object)
{
    struct pc_group *group = (struct pc_group *)object;
    pc_release(group->session);
    pc_map_clear(&group->places);
    free(group->members);
    free(group);
}

static struct pc_group *new_group(int size, struct pc_session *session)
{
    struct pc_group *group = pc_alloc(sizeof *group);
    pc_object_init(&group->object, PC_KIND_GROUP, destroy);
    group->size = size;
    group->rank = PC_UNDEFINED;
    group->session = pc_hold(session);
    return group;
}

struct pc_group *pc_group_of_range(int first, int stride, int size, struct pc_session *session)
{
    if (size == 0)
        return pc_hold(&empty);
    struct pc_group *group = new_group(size, session);
    group->first = first;
    group->stride = size > 1 ? stride : 1;
    group->rank = pc_group_rank_of(group, pc_self.rank);
    return group;
}

static bool is_range(const int *processes, int size)
{
    for (int i = 2; i < size; i++)
        if (processes[i] - processes[i - 1] != processes[1] - processes[0])
            return false;
    return true;
}

struct pc_group *pc_group_of_list(const int *processes, int size, struct pc_session *session)
{
    if (size == 0)
        return pc_hold(&empty);
    if (is_range(processes, size))
        return pc_group_of_range(processes[0], size > 1 ? processes[1] - processes[0] : 1, size,
                                 session);
    struct pc_group *group = new_group(size, session);
    group->members = pc_clone(processes, (size_t)size * sizeof *processes);
    for (int rank = 0; rank < size; rank++)
        if (processes[rank] == pc_self.rank)
            group->rank = rank;
    return group;
}

static int rank_in_list(struct pc_group *group, int process)
{
    if (group->places.count == 0) {
        pc_map_reserve(&group->places, (size_t)group->size);
        for (int rank = 0; rank < group->size; rank++)
            pc_map_put(&group->places, (uint64_t)group->members[rank], &group->members[rank]);
    }
    const int *place = pc_map_get(&group->places, (uint64_t)process);
    return place ? (int)(place - group->members) : PC_UNDEFINED;
}

int pc_group_rank_of(struct pc_group *group, int process)
{
    if (group->members)
        return rank_in_list(group, process);
    int distance = process - group->first, rank = distance / group->stride;
    return distance % group->stride == 0 && rank >= 0 && rank < group->size ? rank : PC_UNDEFINED;
}

struct pc_group *pc_group_join(const struct pc_group *a, const struct pc_group *b)
{
    int size = a->size + b->size;
    int *processes = pc_alloc_array((size_t)size, sizeof *processes);
    for (int i = 0; i < size; i++)
        processes[i] = i < a->size ? pc_group_process(a, i) : pc_group_process(b, i - a->size);
    struct pc_group *both = pc_group_of_list(processes, size, (a->size ? a : b)->session);
    free(processes);
    return both;
}

int pc_group_first_outsider(const struct pc_group *part, struct pc_group *whole)
{
    for (int rank = 0; rank < part->size; rank++)
        if (pc_group_rank_of(whole, pc_group_process(part, rank)) == PC_UNDEFINED)
            return rank;
    return PC_UNDEFINED;
}

int pc_group_size(const struct pc_group *group, int *size)
{
    *size = group->size;
    return 0;
}

int pc_group_rank(const struct pc_group *group, int *rank)
{
    *rank = group->rank;
    return 0;
}

/* Any group may be freed, and ending the user's reference is the entry point's part. */
int pc_group_free(struct pc_group *group)
{
    (void)group;
    return 0;
}

/* For groups of one size. Two ranges are equal if they begin alike. */
static bool have_same_order(const struct pc_group *a, const struct pc_group *b)
{
    int deciding = a->members || b->members ? a->size : (int)pc_min(a->size, 2);
    for (int rank = 0; rank < deciding; rank++)
        if (pc_group_process(a, rank) != pc_group_process(b, rank))
            return false;
    return true;
}

int pc_group_compare(struct pc_group *a, struct pc_group *b, int *result)
{
    if (a->size != b->size)
        *result = PC_UNEQUAL;
    else if (a == b || have_same_order(a, b))
        *result = PC_IDENT;
    else
        *result = pc_group_first_outsider(a, b) == PC_UNDEFINED ? PC_SIMILAR : PC_UNEQUAL;
    return 0;
}

int pc_group_translate_ranks(const struct pc_group *from, int count, const int *ranks,
                             struct pc_group *to, int *translated)
{
    for (int i = 0; i < count; i++)
        if (ranks[i] != PC_PROC_NULL && (ranks[i] < 0 || ranks[i] >= from->size))
            return pc_fail(PC_ERR_RANK, "ranks1[%d] is %d, and group1 has %d members.", i, ranks[i],
                           from->size);
    for (int i = 0; i < count; i++)
        translated[i] = ranks[i] == PC_PROC_NULL
                            ? PC_PROC_NULL
                            : pc_group_rank_of(to, pc_group_process(from, ranks[i]));
    return 0;
}
