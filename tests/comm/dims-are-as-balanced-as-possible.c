// ranks: 1
#include "check.h"
#include "random.h"

#include <limits.h>

enum { MOST_DIMS = 40 };

struct shape {
    int count;
    int extents[MOST_DIMS];
};

static int spread_of(const struct shape *shape)
{
    return shape->extents[0] - shape->extents[shape->count - 1];
}

static bool beats(const struct shape *a, const struct shape *b)
{
    if (spread_of(a) != spread_of(b))
        return spread_of(a) < spread_of(b);
    int i = a->count - 1;
    while (i > 0 && a->extents[i] == b->extents[i])
        i--;
    return a->extents[i] > b->extents[i];
}

/* Tries every falling list of factors. */
static void try_all(struct shape *trial, int place, int rest, struct shape *best)
{
    int most = place && trial->extents[place - 1] < rest ? trial->extents[place - 1] : rest;
    if (place == trial->count) {
        if (rest == 1 && (!best->count || beats(trial, best)))
            *best = *trial;
        return;
    }
    for (int factor = 1; factor <= most; factor++) {
        trial->extents[place] = factor;
        if (rest % factor == 0)
            try_all(trial, place + 1, rest / factor, best);
    }
}

static struct shape created(int nodes, int count)
{
    struct shape shape = {.count = count};
    MPI_Dims_create(nodes, count, shape.extents);
    long long product = 1;
    for (int i = 0; i < count; i++) {
        CHECK(i == 0 || shape.extents[i] <= shape.extents[i - 1]);
        product *= shape.extents[i];
    }
    CHECK_EQ(product, nodes);
    return shape;
}

static void check_against_all(int nodes, int count)
{
    struct shape trial = {.count = count}, best = {0}, shape = created(nodes, count);
    try_all(&trial, 0, nodes, &best);
    for (int i = 0; i < count; i++)
        CHECK_EQ(shape.extents[i], best.extents[i]);
}

static void huge_numbers_are_split_too(void)
{
    static const int hard[] = {INT_MAX, 1 << 30, 2095133040, 1396755360, 1816214400, 2090188800};
    for (int i = 0; i < COUNT_OF(hard); i++)
        for (int count = 1; count <= MOST_DIMS; count++)
            created(hard[i], count);
    CHECK_EQ(created(1000000000, 3).extents[0], 1000);
    CHECK_EQ(created(46337 * 46327, 2).extents[1], 46327);
    CHECK_EQ(created(1 << 30, MOST_DIMS).extents[0], 2);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    for (int nodes = 1; nodes <= 1000; nodes++)
        for (int count = 1; count <= 5; count++)
            check_against_all(nodes, count);
    struct random random = random_stream(0);
    for (int i = 0; i < 200; i++)
        check_against_all(72 * random_between(&random, 1, 1000), random_between(&random, 2, 8));
    huge_numbers_are_split_too();

    int partly[] = {0, 3, 0, 1};
    MPI_Dims_create(216, 4, partly);
    CHECK(partly[0] == 9 && partly[1] == 3 && partly[2] == 8 && partly[3] == 1);
    CHECK_EQ(MPI_Dims_create(1, 0, NULL), MPI_SUCCESS);
    MPI_Finalize();
    return 0;
}
