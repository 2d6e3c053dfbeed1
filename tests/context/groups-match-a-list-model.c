// ranks: 1 9
/* Random chains of group calls give the members that plain lists do. */
#include "check.h"
#include "random.h"

enum { MOST = 16, POOL = 8, STEPS = 4000 };

struct list {
    int size;
    int members[MOST];
};

struct modelled {
    MPI_Group group;
    struct list list;
};

static MPI_Group world;

static int place_in(const struct list *list, int member)
{
    for (int i = 0; i < list->size; i++)
        if (list->members[i] == member)
            return i;
    return MPI_UNDEFINED;
}

static void append(struct list *list, int member)
{
    list->members[list->size++] = member;
}

static void append_if(struct list *to, const struct list *from, const struct list *other, bool in)
{
    for (int i = 0; i < from->size; i++)
        if ((place_in(other, from->members[i]) != MPI_UNDEFINED) == in)
            append(to, from->members[i]);
}

static struct list pick(const struct list *from, const struct list *ranks, bool included)
{
    struct list picked = {0}, rest = {0};
    for (int i = 0; i < ranks->size; i++)
        append(&picked, from->members[ranks->members[i]]);
    append_if(&rest, from, &picked, false);
    return included ? picked : rest;
}

static struct modelled by_ranks(struct random *random, const struct modelled *from, bool included)
{
    struct list ranks = {0};
    for (int tries = random_between(random, 0, 2 * from->list.size); tries > 0; tries--) {
        int rank = random_between(random, 0, from->list.size - 1);
        if (place_in(&ranks, rank) == MPI_UNDEFINED)
            append(&ranks, rank);
    }
    struct modelled made = {.list = pick(&from->list, &ranks, included)};
    (included ? MPI_Group_incl : MPI_Group_excl)(from->group, ranks.size, ranks.members,
                                                 &made.group);
    return made;
}

/* Adds nothing, and returns false, if the range overlaps the list. */
static bool add_range(struct list *ranks, const int range[3])
{
    struct list longer = *ranks;
    for (int rank = range[0]; range[2] > 0 ? rank <= range[1] : rank >= range[1];
         rank += range[2]) {
        if (place_in(ranks, rank) != MPI_UNDEFINED)
            return false;
        append(&longer, rank);
    }
    *ranks = longer;
    return true;
}

static struct modelled by_ranges(struct random *random, const struct modelled *from, bool included)
{
    struct list ranks = {0};
    int ranges[3][3], count = 0;
    for (int tries = from->list.size ? random_between(random, 1, 3) : 0; tries > 0; tries--) {
        int *range = ranges[count];
        range[0] = random_between(random, 0, from->list.size - 1);
        range[1] = random_between(random, 0, from->list.size - 1);
        range[2] = random_between(random, 1, 3) * (range[1] < range[0] ? -1 : 1);
        count += add_range(&ranks, range);
    }
    struct modelled made = {.list = pick(&from->list, &ranks, included)};
    if (included)
        MPI_Group_range_incl(from->group, count, ranges, &made.group);
    else
        MPI_Group_range_excl(from->group, count, ranges, &made.group);
    return made;
}

static struct modelled by_sets(int which, const struct modelled *a, const struct modelled *b)
{
    struct modelled made = {0};
    if (which == 0) {
        made.list = a->list;
        append_if(&made.list, &b->list, &a->list, false);
        MPI_Group_union(a->group, b->group, &made.group);
    } else if (which == 1) {
        append_if(&made.list, &a->list, &b->list, true);
        MPI_Group_intersection(a->group, b->group, &made.group);
    } else {
        append_if(&made.list, &a->list, &b->list, false);
        MPI_Group_difference(a->group, b->group, &made.group);
    }
    return made;
}

static int comparison_of(const struct list *a, const struct list *b)
{
    struct list shared = {0};
    append_if(&shared, a, b, true);
    if (a->size != b->size || shared.size != a->size)
        return MPI_UNEQUAL;
    return memcmp(a->members, b->members, (size_t)a->size * sizeof(int)) ? MPI_SIMILAR : MPI_IDENT;
}

static void check_against(const struct modelled *made, const struct modelled *other)
{
    int size, rank, comparison, ranks[MOST + 1], in_world[MOST + 1], in_other[MOST + 1];
    MPI_Group_size(made->group, &size);
    MPI_Group_rank(made->group, &rank);
    MPI_Group_compare(made->group, other->group, &comparison);
    CHECK_EQ(size, made->list.size);
    CHECK_EQ(rank, place_in(&made->list, world_rank()));
    CHECK_EQ(comparison, comparison_of(&made->list, &other->list));
    CHECK_EQ(made->group == MPI_GROUP_EMPTY, size == 0);
    for (int i = 0; i < size; i++)
        ranks[i] = i;
    ranks[size] = MPI_PROC_NULL;
    MPI_Group_translate_ranks(made->group, size + 1, ranks, world, in_world);
    MPI_Group_translate_ranks(made->group, size + 1, ranks, other->group, in_other);
    for (int i = 0; i < size; i++) {
        CHECK_EQ(in_world[i], made->list.members[i]);
        CHECK_EQ(in_other[i], place_in(&other->list, made->list.members[i]));
    }
    CHECK_EQ(in_other[size], MPI_PROC_NULL);
}

static struct modelled everyone(void)
{
    struct modelled all = {0};
    MPI_Comm_group(MPI_COMM_WORLD, &all.group);
    while (all.list.size < world_size())
        append(&all.list, all.list.size);
    return all;
}

static struct modelled derive(struct random *random, const struct modelled *a,
                              const struct modelled *b)
{
    int which = random_between(random, 0, 8);
    return which < 3   ? by_sets(which, a, b)
           : which < 5 ? by_ranks(random, a, which == 3)
           : which < 7 ? by_ranges(random, a, which == 5)
                       : everyone();
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    struct random random = random_stream((uint64_t)world_rank());
    struct modelled pool[POOL];
    for (int i = 0; i < POOL; i++)
        pool[i] = everyone();
    for (int step = 0; step < STEPS; step++) {
        struct modelled *a = &pool[random_between(&random, 0, POOL - 1)];
        struct modelled *b = &pool[random_between(&random, 0, POOL - 1)];
        struct modelled made = derive(&random, a, b);
        check_against(&made, b);
        MPI_Group_free(&b->group);
        CHECK(b->group == MPI_GROUP_NULL);
        *b = made;
    }
    for (int i = 0; i < POOL; i++)
        MPI_Group_free(&pool[i].group);
    MPI_Group_free(&world);
    MPI_Finalize();
    return 0;
}
