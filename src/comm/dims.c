#include "comm/dims.h"

#include "base/error.h"
#include "parcell/constants.h"

#include <string.h>

/* No int has more divisors, or as many prime factors: further extents can only be 1. */
enum { MOST_DIVISORS = 1600, MOST_FACTORS = 31 };

struct search {
    int divisors[MOST_DIVISORS]; /* rising */
    int divisor_count;
    int largest_prime;
    int factor_count;
    int trial[MOST_FACTORS], best[MOST_FACTORS];
    int best_spread;
};

static void list_divisors(struct search *search, int number)
{
    int count = 0;
    search->divisors[count++] = 1;
    for (int divisor = 2; divisor <= number / divisor; divisor++)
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

static int largest_prime_in(int number)
{
    for (int prime = 2; prime <= number / prime; prime++)
        while (number % prime == 0 && number > prime)
            number /= prime;
    return number;
}

/* Tries the ways to write `rest` as the rising factors from `place` on, the highest first. None
 * is below the divisor with the index `lowest`. */
static void try_factors(struct search *search, int place, int rest, int lowest)
{
    int later = search->factor_count - place - 1, highest = lowest;
    while (highest + 1 < search->divisor_count &&
           power(search->divisors[highest + 1], later + 1) <= rest)
        highest++;
    for (int i = highest; i >= lowest; i--) {
        int factor = search->trial[place] = search->divisors[i];
        /* To beat the best shape, no factor may be above this. */
        int64_t most = (int64_t)search->trial[0] + search->best_spread - 1;
        if (most < search->largest_prime || power(most, later) < rest / factor)
            return;
        if (rest % factor != 0)
            continue;
        if (later > 0) {
            try_factors(search, place + 1, rest / factor, i);
        } else if (factor == rest && factor <= most) {
            search->best_spread = factor - search->trial[0];
            memcpy(search->best, search->trial, sizeof search->best);
        }
    }
}

static void fill_in(int product, int unknown, int dimensions, int *extents)
{
    struct search search = {.factor_count = (int)pc_min(unknown, MOST_FACTORS),
                            .largest_prime = largest_prime_in(product),
                            .best_spread = INT32_MAX};
    list_divisors(&search, product);
    try_factors(&search, 0, product, 0);
    for (int i = 0, left = search.factor_count; i < dimensions; i++)
        if (extents[i] == 0)
            extents[i] = left > 0 ? search.best[--left] : 1;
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
