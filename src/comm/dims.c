#include "comm/dims.h"

#include "base/error.h"
#include "parcell/constants.h"

#include <string.h>

/* No int has more divisors, or as many prime factors: further extents can only be 1. */
enum { MOST_DIVISORS = 1600, MOST_FACTORS = 31 };

struct search {
    int divisors[MOST_DIVISORS]; /* rising */
    int divisor_count;
    int factor_count;
    int trial[MOST_FACTORS], best[MOST_FACTORS];
    int best_spread;
};

static void list_divisors(struct search *search, int number)
{
    int count = 0;
    for (int divisor = 1; divisor <= number / divisor; divisor++)
        if (number % divisor == 0)
            search->divisors[count++] = divisor;
    for (int i = count - 1; i >= 0; i--)
        if (number / search->divisors[i] != search->divisors[i])
            search->divisors[count++] = number / search->divisors[i];
    search->divisor_count = count;
}

/* Exact up to the largest int, and otherwise larger than that. */
static int64_t power(int64_t base, int exponent)
{
    int64_t result = 1;
    while (exponent-- > 0 && result <= INT32_MAX)
        result *= base;
    return result;
}

/* Tries the ways to write `rest` as the factors from `place` on, none above `most`. */
static void try_factors(struct search *search, int place, int rest, int most)
{
    int later = search->factor_count - place - 1;
    for (int i = 0; i < search->divisor_count && search->divisors[i] <= most; i++) {
        int factor = search->divisors[i];
        if (rest % factor != 0 || power(factor, later + 1) < rest)
            continue;
        search->trial[place] = factor;
        /* To beat the best shape, no factor may be below this. */
        int64_t least = pc_max(1, (int64_t)search->trial[0] - search->best_spread + 1);
        if (power(least, later) > rest / factor)
            return;
        if (later > 0) {
            try_factors(search, place + 1, rest / factor, factor);
        } else if (factor >= least) {
            search->best_spread = search->trial[0] - factor;
            memcpy(search->best, search->trial, sizeof search->best);
        }
    }
}

static void fill_in(int product, int unknown, int dimensions, int *extents)
{
    struct search search = {.factor_count = (int)pc_min(unknown, MOST_FACTORS),
                            .best_spread = INT32_MAX};
    list_divisors(&search, product);
    try_factors(&search, 0, product, product);
    for (int i = 0, next = 0; i < dimensions; i++)
        if (extents[i] == 0)
            extents[i] = next < search.factor_count ? search.best[next++] : 1;
}

int pc_dims_create(int nodes, int dimensions, int *extents)
{
    if (nodes < 1)
        return pc_fail(PC_ERR_DIMS, "nnodes is %d, and must be positive.", nodes);
    if (dimensions < 0)
        return pc_fail(PC_ERR_DIMS, "ndims is %d, and must not be negative.", dimensions);
    int rest = nodes, unknown = 0;
    for (int i = 0; i < dimensions; i++) {
        if (extents[i] < 0)
            return pc_fail(PC_ERR_DIMS, "dims[%d] is %d, and must not be negative.", i, extents[i]);
        if (extents[i] == 0)
            unknown++;
        else if (rest % extents[i] == 0)
            rest /= extents[i];
        else
            return pc_fail(PC_ERR_DIMS,
                           "nnodes is %d, which is no multiple of the product of dims[0] to "
                           "dims[%d].",
                           nodes, i);
    }
    if (unknown > 0)
        fill_in(rest, unknown, dimensions, extents);
    else if (rest != 1)
        return pc_fail(PC_ERR_DIMS,
                       "nnodes is %d, and dims has the product %d and no 0 to fill in.", nodes,
                       nodes / rest);
    return 0;
}
