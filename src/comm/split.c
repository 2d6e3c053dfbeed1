#include "comm/split.h"

#include "base/error.h"
#include "base/memory.h"
#include "comm/draft.h"

struct candidate {
    int key, rank;
};

static int by_key_then_rank(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->rank - b->rank;
}

struct split {
    struct pc_group *everyone;
    const struct pc_comm_offer *offers; /* everyone's */
    int color;
    struct pc_comm_offer *chosen; /* those of the new communicator's members, in its order */
    int chosen_count;
};

/* Chooses those of the split's color among the ranks from `first` to `end` - 1. */
static struct pc_group *choose(struct split *split, int first, int end)
{
    struct candidate *candidates = pc_alloc_array((size_t)(end - first), sizeof *candidates);
    int count = 0;
    for (int rank = first; rank < end; rank++)
        if (split->offers[rank].color == split->color)
            candidates[count++] = (struct candidate){split->offers[rank].key, rank};
    qsort(candidates, (size_t)count, sizeof *candidates, by_key_then_rank);

    int *processes = pc_alloc_array((size_t)count, sizeof *processes);
    for (int i = 0; i < count; i++) {
        processes[i] = pc_group_process(split->everyone, candidates[i].rank);
        split->chosen[split->chosen_count++] = split->offers[candidates[i].rank];
    }
    struct pc_group *group = pc_group_of_list(processes, count, split->everyone->session);
    free(processes);
    free(candidates);
    return group;
}

static void settle_intra(struct pc_draft *draft, struct split *split)
{
    struct pc_group *group = choose(split, 0, split->everyone->size);
    pc_draft_settle(draft, (struct pc_sides){group, group, group}, split->chosen);
    pc_release(group);
}

/* A color that only one side uses gives no communicator. */
static void settle_inter(struct pc_draft *draft, struct split *split, const struct pc_comm *parent)
{
    bool local_first = parent->rank == parent->whole->rank;
    int boundary = (local_first ? parent->local : parent->target)->size;
    struct pc_group *first = choose(split, 0, boundary);
    struct pc_group *second = choose(split, boundary, split->everyone->size);
    struct pc_group *whole = pc_group_join(first, second);
    if (first->size && second->size) {
        struct pc_sides sides = {local_first ? first : second, local_first ? second : first, whole};
        pc_draft_settle(draft, sides, split->chosen);
    } else {
        pc_release(draft->comm);
        draft->comm = NULL;
    }
    pc_release(first);
    pc_release(second);
    pc_release(whole);
}

static void settle(struct pc_draft *draft, struct pc_comm *parent,
                   const struct pc_comm_offer *offers)
{
    struct pc_group *everyone = pc_comm_everyone(parent)->local;
    struct split split = {everyone, offers, draft->offer.color,
                          pc_alloc_array((size_t)everyone->size, sizeof *offers), 0};
    if (pc_comm_is_inter(parent))
        settle_inter(draft, &split, parent);
    else
        settle_intra(draft, &split);
    free(split.chosen);
}

static int split_with(struct pc_comm *parent, int color, int key, struct pc_errhandler *errhandler,
                      struct pc_comm **result)
{
    struct pc_comm *everyone = pc_comm_everyone(parent);
    struct pc_draft draft = pc_draft_begin(pc_comm_is_inter(parent), color, key, errhandler);
    struct pc_comm_offer *offers;
    int error = pc_draft_exchange(&draft, everyone, PC_BLOCKING, &offers);
    if (!error)
        error = pc_draft_verdict(&draft, everyone->local, offers);
    if (!error && draft.comm)
        settle(&draft, parent, offers);
    free(offers);
    return pc_draft_end(&draft, error, result);
}

int pc_comm_split(struct pc_comm *comm, int color, int key, struct pc_comm **result)
{
    if (color < 0 && color != PC_UNDEFINED)
        return pc_fail(PC_ERR_ARG, "color is %d, and must be MPI_UNDEFINED or not negative.",
                       color);
    return split_with(comm, color, key, comm->entity.errhandler, result);
}

int pc_comm_require_subgroup(const struct pc_comm *comm, const struct pc_group *group)
{
    int outsider = pc_group_first_outsider(group, comm->local);
    if (outsider == PC_UNDEFINED)
        return 0;
    return pc_fail(PC_ERR_GROUP, "group has a member, its rank %d, that comm lacks.", outsider);
}

/* The groups that the ranks of an intracommunicator pass are equal or disjoint, so the first
 * member tells them apart. */
static int color_of(const struct pc_comm *comm, const struct pc_group *group)
{
    if (group->rank == PC_UNDEFINED)
        return PC_UNDEFINED;
    return pc_comm_is_inter(comm) ? 0 : pc_group_rank_of(comm->local, pc_group_process(group, 0));
}

int pc_comm_create(struct pc_comm *comm, struct pc_group *group, struct pc_comm **result)
{
    int error = pc_comm_require_subgroup(comm, group), comparison;
    if (!error)
        error = pc_comm_split(comm, color_of(comm, group), group->rank, result);
    if (error || !*result)
        return error;
    pc_group_compare((*result)->local, group, &comparison);
    if (comparison == PC_IDENT)
        return 0;
    pc_release(*result);
    return pc_fail(PC_ERR_GROUP, "the members of group did not all pass that same group.");
}

int pc_intercomm_merge(struct pc_comm *comm, bool high, struct pc_comm **result)
{
    int error = pc_comm_require_inter(comm, "intercomm");
    return error ? error : split_with(comm->whole, 0, high, comm->entity.errhandler, result);
}
