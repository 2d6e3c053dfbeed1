/* Parts of arrays of several dimensions: subarrays, and one process's share of a distribution. */
#include "base/error.h"
#include "type/construct.h"
#include "type/recipe.h"
#include "type/shape.h"

/* Of `total` items, those in `blocks` whole blocks that begin at `first` and lie `period` apart,
 * and `rest` more where the next block would begin. */
struct slice {
    int64_t total, length, blocks, rest;
    pc_wide first, period;
};

/* Takes the reference to `item`. Like it, the result may be NULL for overflow. */
static struct pc_type *take_slice(struct pc_type *item, struct slice slice)
{
    if (!item)
        return NULL;
    int64_t extent = item->extent;
    struct pc_type *block = pc_shape_repeat(item, slice.blocks ? slice.length : 0, extent);
    struct pc_shape shape = pc_shape_begin(2);
    if (slice.blocks)
        pc_shape_add(&shape, block, slice.blocks, slice.first * extent,
                     slice.blocks > 1 ? slice.period * extent : 0);
    if (slice.rest)
        pc_shape_add(&shape, item, slice.rest, (slice.first + slice.blocks * slice.period) * extent,
                     extent);
    pc_release(block);
    pc_release(item);
    return pc_shape_end_resized(&shape, 0, (pc_wide)slice.total * extent);
}

static int check_between(const char *array, int index, int64_t value, int64_t least, int64_t most)
{
    if (value >= least && value <= most)
        return 0;
    if (value < least)
        return pc_fail(PC_ERR_ARG, "array_of_%s[%d] is %lld, and must be at least %lld.", array,
                       index, (long long)value, (long long)least);
    return pc_fail(PC_ERR_ARG, "array_of_%s[%d] is %lld, and must be at most %lld.", array, index,
                   (long long)value, (long long)most);
}

static int check_ndims(int ndims)
{
    return ndims > 0 ? 0 : pc_fail(PC_ERR_ARG, "ndims is %d, and must be positive.", ndims);
}

struct pc_type *pc_subarray_shape(const struct pc_recipe *recipe)
{
    enum { NDIMS, SIZES, SUBSIZES, STARTS, ORDER };
    int64_t ndims = pc_recipe_value(recipe, NDIMS, 0);
    struct pc_type *type = pc_hold(recipe->types[0]);
    for (int64_t step = 0; step < ndims; step++) {
        int64_t i = pc_recipe_value(recipe, ORDER, 0) == PC_ORDER_C ? ndims - 1 - step : step;
        type = take_slice(type, (struct slice){.total = pc_recipe_value(recipe, SIZES, i),
                                               .length = pc_recipe_value(recipe, SUBSIZES, i),
                                               .first = pc_recipe_value(recipe, STARTS, i),
                                               .blocks = 1});
    }
    return type;
}

int pc_type_create_subarray(int ndims, struct pc_numbers sizes, struct pc_numbers subsizes,
                            struct pc_numbers starts, int order, struct pc_type *old,
                            struct pc_type **type, bool large)
{
    int error = check_ndims(ndims);
    for (int i = 0; !error && i < ndims; i++) {
        int64_t size = pc_number(sizes, i), subsize = pc_number(subsizes, i);
        error = check_between("sizes", i, size, 0, INT64_MAX);
        error = error ? error : check_between("subsizes", i, subsize, 0, size);
        error = error ? error : check_between("starts", i, pc_number(starts, i), 0, size - subsize);
    }
    struct pc_argument arguments[] = {PC_ONE(INT, ndims), PC_MANY(COUNT, ndims, sizes),
                                      PC_MANY(COUNT, ndims, subsizes),
                                      PC_MANY(COUNT, ndims, starts), PC_ONE(ORDER, order)};
    return error ? error : pc_type_make(PC_RECIPE(SUBARRAY, large, arguments, 1, &old), type);
}

static int64_t share_of(int64_t total, int64_t processes)
{
    return total / processes + (total % processes != 0);
}

/* Every distribution is a cyclic one, with blocks of this length. */
static int64_t block_length(int64_t total, int64_t distribution, int64_t darg, int64_t processes)
{
    if (distribution == PC_DISTRIBUTE_NONE)
        return pc_max(total, 1);
    if (darg != PC_DEFAULT_DARG)
        return darg;
    return distribution == PC_DISTRIBUTE_BLOCK ? pc_max(share_of(total, processes), 1) : 1;
}

static struct slice cyclic_slice(int64_t total, int64_t length, int64_t processes, int64_t place)
{
    int64_t whole = total / length;
    return (struct slice){.total = total,
                          .length = length,
                          .blocks = whole / processes + (place < whole % processes),
                          .rest = place == whole % processes ? total % length : 0,
                          .first = (pc_wide)place * length,
                          .period = (pc_wide)processes * length};
}

struct pc_type *pc_darray_shape(const struct pc_recipe *recipe)
{
    enum { SIZE, RANK, NDIMS, GSIZES, DISTRIBUTIONS, DARGS, PSIZES, ORDER };
    int64_t ndims = pc_recipe_value(recipe, NDIMS, 0), passed = 1;
    bool last_first = pc_recipe_value(recipe, ORDER, 0) == PC_ORDER_C;
    struct pc_type *type = pc_hold(recipe->types[0]);
    for (int64_t step = 0; step < ndims; step++) {
        int64_t i = last_first ? ndims - 1 - step : step;
        int64_t total = pc_recipe_value(recipe, GSIZES, i);
        int64_t processes = pc_recipe_value(recipe, PSIZES, i);
        /* The grid of processes is in C's order, whatever the array's is. */
        int64_t later = last_first ? passed : pc_recipe_value(recipe, SIZE, 0) / passed / processes;
        int64_t place = pc_recipe_value(recipe, RANK, 0) / later % processes;
        int64_t length = block_length(total, pc_recipe_value(recipe, DISTRIBUTIONS, i),
                                      pc_recipe_value(recipe, DARGS, i), processes);
        type = take_slice(type, cyclic_slice(total, length, processes, place));
        passed *= processes;
    }
    return type;
}

static int check_grid(int size, int rank, int ndims, const int *psizes)
{
    if (rank < 0 || rank >= size)
        return pc_fail(PC_ERR_RANK, "rank is %d, and must be from 0 to size - 1, which is %lld.",
                       rank, size - 1LL);
    int64_t product = 1;
    for (int i = 0; i < ndims && product <= size; i++) {
        int error = check_between("psizes", i, psizes[i], 1, size);
        if (error)
            return error;
        product *= psizes[i];
    }
    if (product == size)
        return 0;
    return pc_fail(PC_ERR_ARG, "size is %d, and must be the product of array_of_psizes.", size);
}

static int check_distribution(int i, int64_t total, int distribution, int darg, int processes)
{
    int error = check_between("gsizes", i, total, 0, INT64_MAX);
    if (error || distribution == PC_DISTRIBUTE_NONE || darg == PC_DEFAULT_DARG)
        return error;
    int64_t least = distribution == PC_DISTRIBUTE_BLOCK ? share_of(total, processes) : 1;
    return check_between("dargs", i, darg, pc_max(least, 1), INT64_MAX);
}

int pc_type_create_darray(int size, int rank, int ndims, struct pc_numbers gsizes,
                          const int *distributions, const int *dargs, const int *psizes, int order,
                          struct pc_type *old, struct pc_type **type, bool large)
{
    int error = check_ndims(ndims);
    error = error ? error : check_grid(size, rank, ndims, psizes);
    for (int i = 0; !error && i < ndims; i++)
        error = check_distribution(i, pc_number(gsizes, i), distributions[i], dargs[i], psizes[i]);
    struct pc_argument arguments[] = {
        PC_ONE(INT, size),
        PC_ONE(INT, rank),
        PC_ONE(INT, ndims),
        PC_MANY(COUNT, ndims, gsizes),
        PC_MANY(DISTRIBUTION, ndims, PC_NUMBERS(distributions)),
        PC_MANY(DARG, ndims, PC_NUMBERS(dargs)),
        PC_MANY(INT, ndims, PC_NUMBERS(psizes)),
        PC_ONE(ORDER, order),
    };
    return error ? error : pc_type_make(PC_RECIPE(DARRAY, large, arguments, 1, &old), type);
}
