/* The constructor and the arguments that a type was made with.
 *
 * A type is made from its recipe alone, so it can be made again from other members. The recipe
 * holds a reference to each member.
 */
#pragma once

#include "base/numbers.h"
#include "type/type.h"

/* Decides where MPI_Type_get_contents puts an argument, and how its values are translated. */
enum pc_role {
    PC_ROLE_INT,
    PC_ROLE_COUNT, /* an int, or a large count if a _c function made the type */
    PC_ROLE_SPAN,  /* an address, or likewise */
    PC_ROLE_ORDER,
    PC_ROLE_DISTRIBUTION,
    PC_ROLE_DARG,
};

struct pc_argument {
    enum pc_role role;
    int64_t count;
    struct pc_numbers values;
};

struct pc_recipe {
    int combiner;
    bool large;
    int argument_count;
    const struct pc_argument *arguments; /* in the order of the constructor's parameters */
    int64_t type_count;
    struct pc_type *const *types;
};

#define PC_ONE(role, variable) ((struct pc_argument){PC_ROLE_##role, 1, PC_NUMBERS(&(variable))})
#define PC_MANY(role, count, numbers) ((struct pc_argument){PC_ROLE_##role, count, numbers})

/* A recipe that points into the caller's variables. */
#define PC_RECIPE(combiner, large, arguments, type_count, types)                           \
    (&(struct pc_recipe){PC_COMBINER_##combiner, large, PC_COUNT_OF(arguments), arguments, \
                         type_count, types})

static inline int64_t pc_recipe_value(const struct pc_recipe *recipe, int argument, int64_t index)
{
    return pc_number(recipe->arguments[argument].values, index);
}

/* A copy that shares no memory with the original. */
struct pc_recipe *pc_recipe_keep(const struct pc_recipe *recipe);
void pc_recipe_free(struct pc_recipe *recipe);

/* The arguments are valid. Fails if the type would overflow, or be nested too deeply. */
int pc_type_make(const struct pc_recipe *recipe, struct pc_type **type);

/* The shapes of subarrays and distributed arrays, for pc_type_make. */
struct pc_type *pc_subarray_shape(const struct pc_recipe *recipe);
struct pc_type *pc_darray_shape(const struct pc_recipe *recipe);
