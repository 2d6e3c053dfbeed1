#include "check/region.h"

#include "base/memory.h"

/* Treaps of the regions that are read, and of those that are written. */
static struct pc_region *trees[2];

static uint64_t priority_of(const struct pc_region *region)
{
    uint64_t hash = (uintptr_t)region * 0x9e3779b97f4a7c15;
    return (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
}

static bool is_after(const struct pc_region *a, const struct pc_region *b)
{
    return a->start != b->start ? a->start > b->start : (uintptr_t)a > (uintptr_t)b;
}

static struct pc_region *updated(struct pc_region *tree)
{
    tree->subtree_end = tree->end;
    for (int side = 0; side < 2; side++)
        if (tree->children[side] && tree->children[side]->subtree_end > tree->subtree_end)
            tree->subtree_end = tree->children[side]->subtree_end;
    return tree;
}

static struct pc_region *with(struct pc_region *tree, struct pc_region *region)
{
    if (!tree)
        return updated(region);
    bool side = is_after(region, tree);
    struct pc_region *child = tree->children[side] = with(tree->children[side], region);
    if (priority_of(child) <= priority_of(tree))
        return updated(tree);
    tree->children[side] = child->children[!side];
    child->children[!side] = updated(tree);
    return updated(child);
}

static struct pc_region *joined(struct pc_region *low, struct pc_region *high)
{
    if (!low || !high)
        return low ? low : high;
    if (priority_of(low) > priority_of(high)) {
        low->children[1] = joined(low->children[1], high);
        return updated(low);
    }
    high->children[0] = joined(low, high->children[0]);
    return updated(high);
}

static struct pc_region *without(struct pc_region *tree, struct pc_region *region)
{
    if (tree == region)
        return joined(tree->children[0], tree->children[1]);
    bool side = is_after(region, tree);
    tree->children[side] = without(tree->children[side], region);
    return updated(tree);
}

static int by_offset(const void *a, const void *b)
{
    int64_t first = ((const struct pc_run *)a)->offset, second = ((const struct pc_run *)b)->offset;
    return (first > second) - (first < second);
}

static void list_runs(struct pc_region *region)
{
    const struct pc_data *data = &region->data;
    if (region->runs)
        return;
    int64_t most = pc_data_is_run(data) ? 1 : data->count * data->type->elements, covered;
    int room = (int)pc_min(most, PC_RUNS_COMPARED);
    region->runs = pc_resize(NULL, (size_t)room, sizeof *region->runs);
    region->run_count = pc_data_runs(data, 0, pc_data_size(data), region->runs, room, &covered);
    if (!(data->count == 1 ? data->type->ascending : pc_type_tiles_ascending(data->type)))
        qsort(region->runs, (size_t)region->run_count, sizeof *region->runs, by_offset);
}

static uintptr_t run_start(const struct pc_region *region, int index)
{
    return (uintptr_t)pc_offset(region->data.base, region->runs[index].offset);
}

static uintptr_t run_end(const struct pc_region *region, int index)
{
    return run_start(region, index) + (uintptr_t)region->runs[index].length;
}

static bool share_a_byte(struct pc_region *a, struct pc_region *b)
{
    list_runs(a);
    list_runs(b);
    for (int i = 0, j = 0; i < a->run_count && j < b->run_count;) {
        if (run_end(a, i) <= run_start(b, j))
            i++;
        else if (run_end(b, j) <= run_start(a, i))
            j++;
        else
            return true;
    }
    return false;
}

static struct pc_region *find_overlap(struct pc_region *tree, struct pc_region *region, int *budget)
{
    for (; tree && *budget > 0 && tree->subtree_end > region->start; tree = tree->children[1]) {
        struct pc_region *found = find_overlap(tree->children[0], region, budget);
        if (found || tree->start >= region->end)
            return found;
        if (tree->end > region->start && (*budget)-- > 0 && share_a_byte(tree, region))
            return tree;
    }
    return NULL;
}

static bool overlaps_itself(struct pc_region *region)
{
    struct pc_type *type = region->data.type;
    int64_t count = region->data.count;
    if (count <= type->items_known_apart ||
        (count == 1 ? type->disjoint : pc_type_tiles_disjoint(type)))
        return false;
    list_runs(region);
    for (int i = 1; i < region->run_count; i++)
        if (run_start(region, i) < run_end(region, i - 1))
            return true;
    type->items_known_apart = count;
    return false;
}

PC_COLD static void report_overlap(const struct pc_region *region, const struct pc_region *other)
{
    static const char *const roles[] = {"send", "receive"};
    if (other->call == region->call)
        pc_mistake(region->call, PC_ERR_BUFFER, "%s.",
                   other->written && region->written ? "two blocks of the receive buffer overlap"
                                                     : "the send and receive buffers overlap");
    pc_mistake(region->call, PC_ERR_BUFFER,
               "the %s buffer overlaps the %s buffer of %s, which no wait or test has finished.",
               roles[region->written], roles[other->written], pc_call_phrase(other->call).text);
}

static void check(struct pc_region *region)
{
    bool is_run = pc_data_is_run(&region->data);
    struct pc_run span = {region->data.type->true_lb, pc_data_size(&region->data)};
    if (!is_run)
        pc_data_span(&region->data, &span);
    region->start = (uintptr_t)pc_offset(region->data.base, span.offset);
    region->end = region->start + (uintptr_t)span.length;
    region->runs = NULL;
    if (region->written && !is_run && overlaps_itself(region))
        pc_mistake(region->call, PC_ERR_TYPE,
                   "the receive buffer overlaps itself: its datatype names some bytes twice.");
    int budget = PC_REGIONS_COMPARED;
    struct pc_region *other = trees[true] ? find_overlap(trees[true], region, &budget) : NULL;
    if (!other && region->written && trees[false])
        other = find_overlap(trees[false], region, &budget);
    if (other)
        report_overlap(region, other);
}

void pc_check_buffer(const struct pc_user_call *call, const struct pc_data *data, bool written)
{
    if (!pc_data_size(data) || (!trees[false] && !trees[true] && pc_data_is_run(data)))
        return;
    struct pc_region region = {.data = *data, .written = written, .call = call};
    check(&region);
    free(region.runs);
}

void pc_region_reserve(struct pc_region *region)
{
    check(region);
    region->children[0] = region->children[1] = NULL;
    trees[region->written] = with(trees[region->written], region);
}

void pc_region_release(struct pc_region *region)
{
    trees[region->written] = without(trees[region->written], region);
    if (region->runs)
        free(region->runs);
}
