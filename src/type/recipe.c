#include "type/recipe.h"

#include "base/error.h"
#include "base/memory.h"
#include "type/shape.h"
#include "type/signature.h"

#include <string.h>

/* Walking and freeing a type take stack in proportion. */
enum { MOST_NESTED = 10000 };

static int64_t bytes_of(const struct pc_argument *argument)
{
    return argument->count * (argument->values.wide ? 8 : 4);
}

struct pc_recipe *pc_recipe_keep(const struct pc_recipe *recipe)
{
    size_t bytes = sizeof *recipe + recipe->argument_count * sizeof *recipe->arguments +
                   recipe->type_count * sizeof *recipe->types;
    for (int i = 0; i < recipe->argument_count; i++)
        bytes += pc_round_up(bytes_of(&recipe->arguments[i]), 8);
    struct pc_recipe *kept = pc_resize(NULL, 1, bytes);
    struct pc_argument *arguments = (struct pc_argument *)(kept + 1);
    struct pc_type **types = (struct pc_type **)(arguments + recipe->argument_count);
    char *values = (char *)(types + recipe->type_count);
    *kept = *recipe;
    kept->arguments = arguments;
    kept->types = types;
    for (int64_t i = 0; i < recipe->type_count; i++)
        types[i] = pc_hold(recipe->types[i]);
    for (int i = 0; i < recipe->argument_count; i++) {
        arguments[i] = recipe->arguments[i];
        if (arguments[i].count > 0)
            arguments[i].values.items =
                memcpy(values, arguments[i].values.items, bytes_of(&arguments[i]));
        values += pc_round_up(bytes_of(&arguments[i]), 8);
    }
    return kept;
}

void pc_recipe_free(struct pc_recipe *recipe)
{
    for (int64_t i = 0; recipe && i < recipe->type_count; i++)
        pc_release(recipe->types[i]);
    free(recipe);
}

/* Vectors and lists of blocks have their arguments in the same places. */
enum { COUNT, LENGTHS, DISPLACEMENTS, STRIDE = DISPLACEMENTS };

/* In bytes. */
static pc_wide distance(const struct pc_recipe *recipe, int argument, int64_t index)
{
    bool in_items = recipe->arguments[argument].role == PC_ROLE_COUNT;
    return (pc_wide)pc_recipe_value(recipe, argument, index) *
           (in_items ? recipe->types[0]->extent : 1);
}

static struct pc_type *vector_shape(const struct pc_recipe *recipe)
{
    const struct pc_type *old = recipe->types[0];
    struct pc_type *block = pc_shape_repeat(old, pc_recipe_value(recipe, LENGTHS, 0), old->extent);
    struct pc_type *type =
        pc_shape_repeat(block, pc_recipe_value(recipe, COUNT, 0), distance(recipe, STRIDE, 0));
    pc_release(block);
    return type;
}

static struct pc_type *blocks_shape(const struct pc_recipe *recipe)
{
    int64_t count = pc_recipe_value(recipe, COUNT, 0);
    bool same_length = recipe->arguments[LENGTHS].count == 1;
    struct pc_shape shape = pc_shape_begin(count);
    for (int64_t i = 0; i < count; i++) {
        const struct pc_type *old = recipe->types[recipe->type_count == 1 ? 0 : i];
        pc_shape_add(&shape, old, pc_recipe_value(recipe, LENGTHS, same_length ? 0 : i),
                     distance(recipe, DISPLACEMENTS, i), old->extent);
    }
    return pc_shape_end(&shape);
}

static struct pc_type *struct_shape(const struct pc_recipe *recipe)
{
    struct pc_type *type = blocks_shape(recipe);
    if (!type)
        return NULL;
    struct pc_signature *signature = pc_signature_new(recipe->type_count);
    for (int64_t i = 0; i < recipe->type_count; i++)
        pc_signature_add(signature, recipe->types[i], pc_recipe_value(recipe, LENGTHS, i));
    if (signature->count > 1) {
        type->signature = signature;
        type->unit = type;
    } else {
        free(signature);
    }
    return type;
}

static struct pc_type *resized_shape(const struct pc_recipe *recipe)
{
    struct pc_shape shape = pc_shape_begin(1);
    pc_shape_add(&shape, recipe->types[0], 1, 0, 0);
    return pc_shape_end_resized(&shape, pc_recipe_value(recipe, 0, 0),
                                pc_recipe_value(recipe, 1, 0));
}

static struct pc_type *shape_of(const struct pc_recipe *recipe)
{
    switch (recipe->combiner) {
    case PC_COMBINER_DUP:
        return pc_shape_repeat(recipe->types[0], 1, 0);
    case PC_COMBINER_CONTIGUOUS:
        return pc_shape_repeat(recipe->types[0], pc_recipe_value(recipe, COUNT, 0),
                               recipe->types[0]->extent);
    case PC_COMBINER_VECTOR:
    case PC_COMBINER_HVECTOR:
        return vector_shape(recipe);
    case PC_COMBINER_STRUCT:
        return struct_shape(recipe);
    case PC_COMBINER_RESIZED:
        return resized_shape(recipe);
    case PC_COMBINER_SUBARRAY:
        return pc_subarray_shape(recipe);
    case PC_COMBINER_DARRAY:
        return pc_darray_shape(recipe);
    default:
        return blocks_shape(recipe);
    }
}

int pc_type_make(const struct pc_recipe *recipe, struct pc_type **type)
{
    int64_t depth = 0;
    for (int64_t i = 0; i < recipe->type_count; i++)
        depth = pc_max(depth, recipe->types[i]->depth);
    if (depth >= MOST_NESTED)
        return pc_fail(PC_ERR_TYPE,
                       "the new datatype would nest more than %d constructors. Join the parts "
                       "with one call of MPI_Type_create_struct.",
                       MOST_NESTED);
    *type = shape_of(recipe);
    if (!*type)
        return pc_fail(PC_ERR_COUNT,
                       "the size or the bounds of the new datatype overflow 64 bits.");
    (*type)->depth = (uint16_t)(depth + 1);
    (*type)->recipe = pc_recipe_keep(recipe);
    return 0;
}
