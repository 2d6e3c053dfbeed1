#include "abi/type.h"

#include "base/memory.h"
#include "type/recipe.h"

#include <stdio.h>

enum { NAME_BYTES = 64 };

int in_member_types(const char *name, const MPI_Datatype handles[], int64_t count,
                    struct pc_type ***types)
{
    int error = in_array(name, handles, count);
    if (error)
        return error;
    *types = pc_resize(NULL, count, sizeof **types);
    for (int64_t i = 0; i < count; i++) {
        (*types)[i] = find_object(PC_KIND_TYPE, (intptr_t)handles[i]);
        if (!(*types)[i]) {
            char item[NAME_BYTES];
            snprintf(item, sizeof item, "%s[%lld]", name, (long long)i);
            return bad_handle(item, PC_KIND_TYPE, (intptr_t)handles[i]);
        }
    }
    return 0;
}

int in_distributions(const char *name, const int values[], int count, int **distributions)
{
    int error = in_array(name, values, count);
    if (error)
        return error;
    *distributions = pc_alloc_array(pc_max(count, 0), sizeof **distributions);
    for (int i = 0; i < count; i++)
        if (!abi_distribution_in(values[i], &(*distributions)[i]))
            return pc_fail(PC_ERR_ARG,
                           "%s[%d] is %d, and must be MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC "
                           "or MPI_DISTRIBUTE_NONE.",
                           name, i, values[i]);
    return 0;
}

int in_dargs(const char *name, const int values[], int count, int **dargs)
{
    int error = in_array(name, values, count);
    if (error)
        return error;
    *dargs = pc_alloc_array(pc_max(count, 0), sizeof **dargs);
    for (int i = 0; i < count; i++)
        (*dargs)[i] = values[i] == MPI_DISTRIBUTE_DFLT_DARG ? PC_DEFAULT_DARG : values[i];
    return 0;
}

/* The arrays that a recipe is returned in. */
enum place { INTEGERS, ADDRESSES, COUNTS, TYPES, PLACES };

static enum place place_of(const struct pc_recipe *recipe, enum pc_role role)
{
    if (recipe->large && (role == PC_ROLE_COUNT || role == PC_ROLE_SPAN))
        return COUNTS;
    return role == PC_ROLE_SPAN ? ADDRESSES : INTEGERS;
}

static void measure(const struct pc_recipe *recipe, int64_t lengths[PLACES])
{
    memset(lengths, 0, PLACES * sizeof *lengths);
    if (!recipe)
        return;
    for (int i = 0; i < recipe->argument_count; i++)
        lengths[place_of(recipe, recipe->arguments[i].role)] += recipe->arguments[i].count;
    lengths[TYPES] = recipe->type_count;
}

static int check_narrow(const struct pc_type *type, const char *twin)
{
    int64_t lengths[PLACES];
    measure(type->recipe, lengths);
    if (lengths[COUNTS] == 0 && lengths[INTEGERS] <= INT_MAX)
        return 0;
    return pc_fail(PC_ERR_TYPE, "datatype was made with large counts. Call %s.", twin);
}

int abi_type_get_envelope_c(const struct pc_type *type, int64_t *integers, int64_t *addresses,
                            int64_t *counts, int64_t *types, int *combiner)
{
    int64_t lengths[PLACES];
    measure(type->recipe, lengths);
    *integers = lengths[INTEGERS];
    *addresses = lengths[ADDRESSES];
    *counts = lengths[COUNTS];
    *types = lengths[TYPES];
    *combiner = type->recipe ? type->recipe->combiner : PC_COMBINER_NAMED;
    return 0;
}

int abi_type_get_envelope(const struct pc_type *type, int *integers, int *addresses, int *types,
                          int *combiner)
{
    int error = check_narrow(type, "MPI_Type_get_envelope_c");
    if (error)
        return error;
    int64_t lengths[PLACES];
    abi_type_get_envelope_c(type, &lengths[INTEGERS], &lengths[ADDRESSES], &lengths[COUNTS],
                            &lengths[TYPES], combiner);
    *integers = (int)lengths[INTEGERS];
    *addresses = (int)lengths[ADDRESSES];
    *types = (int)lengths[TYPES];
    return 0;
}

static int check_room(const struct pc_type *type, const int64_t room[PLACES],
                      const void *const arrays[PLACES])
{
    static const char names[PLACES][16] = {"integers", "addresses", "large_counts", "datatypes"};
    if (!type->recipe)
        return pc_fail(PC_ERR_TYPE, "datatype is %s, which no constructor made.",
                       pc_type_label(type));
    int64_t lengths[PLACES];
    measure(type->recipe, lengths);
    for (enum place i = 0; i < PLACES; i++) {
        if (room[i] < lengths[i])
            return pc_fail(PC_ERR_ARG, "max_%s is %lld, and the datatype has %lld.", names[i],
                           (long long)room[i], (long long)lengths[i]);
        if (lengths[i] > 0 && !arrays[i])
            return pc_fail(PC_ERR_ARG, "array_of_%s is NULL.", names[i]);
    }
    return 0;
}

static int integer_out(enum pc_role role, int value)
{
    if (role == PC_ROLE_ORDER)
        return abi_order_out(value);
    if (role == PC_ROLE_DISTRIBUTION)
        return abi_distribution_out(value);
    return role == PC_ROLE_DARG && value == PC_DEFAULT_DARG ? MPI_DISTRIBUTE_DFLT_DARG : value;
}

int abi_type_get_contents_c(const struct pc_type *type, int64_t max_integers, int64_t max_addresses,
                            int64_t max_counts, int64_t max_types, int integers[],
                            MPI_Aint addresses[], MPI_Count counts[], MPI_Datatype types[])
{
    int error = check_room(type, (int64_t[]){max_integers, max_addresses, max_counts, max_types},
                           (const void *[]){integers, addresses, counts, types});
    if (error)
        return error;
    const struct pc_recipe *recipe = type->recipe;
    for (int i = 0; i < recipe->argument_count; i++) {
        enum pc_role role = recipe->arguments[i].role;
        for (int64_t k = 0; k < recipe->arguments[i].count; k++) {
            int64_t value = pc_recipe_value(recipe, i, k);
            if (place_of(recipe, role) == COUNTS)
                *counts++ = value;
            else if (place_of(recipe, role) == ADDRESSES)
                *addresses++ = value;
            else
                *integers++ = integer_out(role, (int)value);
        }
    }
    for (int64_t i = 0; i < recipe->type_count; i++)
        types[i] =
            (MPI_Datatype)out_object(PC_KIND_TYPE, pc_hold(recipe->types[i]), PC_DATATYPE_NULL);
    return 0;
}

int abi_type_get_contents(const struct pc_type *type, int max_integers, int max_addresses,
                          int max_types, int integers[], MPI_Aint addresses[], MPI_Datatype types[])
{
    int error = check_narrow(type, "MPI_Type_get_contents_c");
    return error ? error
                 : abi_type_get_contents_c(type, max_integers, max_addresses, 0, max_types,
                                           integers, addresses, NULL, types);
}
