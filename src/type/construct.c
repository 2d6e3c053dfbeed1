#include "type/construct.h"

#include "base/error.h"
#include "object/attribute.h"
#include "type/recipe.h"

int pc_type_contiguous(int64_t count, struct pc_type *old, struct pc_type **type, bool large)
{
    struct pc_argument arguments[] = {PC_ONE(COUNT, count)};
    return pc_type_make(PC_RECIPE(CONTIGUOUS, large, arguments, 1, &old), type);
}

int pc_type_vector(int64_t count, int64_t length, int64_t stride, struct pc_type *old,
                   struct pc_type **type, bool large)
{
    struct pc_argument arguments[] = {PC_ONE(COUNT, count), PC_ONE(COUNT, length),
                                      PC_ONE(COUNT, stride)};
    return pc_type_make(PC_RECIPE(VECTOR, large, arguments, 1, &old), type);
}

int pc_type_create_hvector(int64_t count, int64_t length, int64_t stride, struct pc_type *old,
                           struct pc_type **type, bool large)
{
    struct pc_argument arguments[] = {PC_ONE(COUNT, count), PC_ONE(COUNT, length),
                                      PC_ONE(SPAN, stride)};
    return pc_type_make(PC_RECIPE(HVECTOR, large, arguments, 1, &old), type);
}

/* For the recipes whose second argument is an array of lengths. */
static int check_and_make(const struct pc_recipe *recipe, struct pc_type **type)
{
    const struct pc_argument *lengths = &recipe->arguments[1];
    for (int64_t i = 0; i < lengths->count; i++)
        if (pc_number(lengths->values, i) < 0)
            return pc_fail(PC_ERR_ARG,
                           "array_of_blocklengths[%lld] is %lld, and must not be negative.",
                           (long long)i, (long long)pc_number(lengths->values, i));
    return pc_type_make(recipe, type);
}

int pc_type_indexed(int64_t count, struct pc_numbers lengths, struct pc_numbers displacements,
                    struct pc_type *old, struct pc_type **type, bool large)
{
    struct pc_argument arguments[] = {PC_ONE(COUNT, count), PC_MANY(COUNT, count, lengths),
                                      PC_MANY(COUNT, count, displacements)};
    return check_and_make(PC_RECIPE(INDEXED, large, arguments, 1, &old), type);
}

int pc_type_create_hindexed(int64_t count, struct pc_numbers lengths,
                            struct pc_numbers displacements, struct pc_type *old,
                            struct pc_type **type, bool large)
{
    struct pc_argument arguments[] = {PC_ONE(COUNT, count), PC_MANY(COUNT, count, lengths),
                                      PC_MANY(SPAN, count, displacements)};
    return check_and_make(PC_RECIPE(HINDEXED, large, arguments, 1, &old), type);
}

int pc_type_create_indexed_block(int64_t count, int64_t length, struct pc_numbers displacements,
                                 struct pc_type *old, struct pc_type **type, bool large)
{
    struct pc_argument arguments[] = {PC_ONE(COUNT, count), PC_ONE(COUNT, length),
                                      PC_MANY(COUNT, count, displacements)};
    return pc_type_make(PC_RECIPE(INDEXED_BLOCK, large, arguments, 1, &old), type);
}

int pc_type_create_hindexed_block(int64_t count, int64_t length, struct pc_numbers displacements,
                                  struct pc_type *old, struct pc_type **type, bool large)
{
    struct pc_argument arguments[] = {PC_ONE(COUNT, count), PC_ONE(COUNT, length),
                                      PC_MANY(SPAN, count, displacements)};
    return pc_type_make(PC_RECIPE(HINDEXED_BLOCK, large, arguments, 1, &old), type);
}

int pc_type_create_struct(int64_t count, struct pc_numbers lengths, struct pc_numbers displacements,
                          struct pc_type *const *members, struct pc_type **type, bool large)
{
    struct pc_argument arguments[] = {PC_ONE(COUNT, count), PC_MANY(COUNT, count, lengths),
                                      PC_MANY(SPAN, count, displacements)};
    return check_and_make(PC_RECIPE(STRUCT, large, arguments, count, members), type);
}

int pc_type_create_resized(struct pc_type *old, int64_t lb, int64_t extent, struct pc_type **type,
                           bool large)
{
    struct pc_argument arguments[] = {PC_ONE(SPAN, lb), PC_ONE(SPAN, extent)};
    return pc_type_make(PC_RECIPE(RESIZED, large, arguments, 1, &old), type);
}

int pc_type_dup(struct pc_type *old, struct pc_type **type)
{
    struct pc_recipe recipe = {.combiner = PC_COMBINER_DUP, .type_count = 1, .types = &old};
    int error = pc_type_make(&recipe, type);
    if (error)
        return error;
    (*type)->committed = old->committed;
    error = pc_attributes_copy(&old->entity, &(*type)->entity);
    if (error) {
        pc_type_lend(*type);
        pc_attributes_delete_all(&(*type)->entity);
        pc_type_take_back(*type);
        pc_release(*type);
    }
    return error;
}

/* The layout is compiled as the type is made, so that the types made from it can share it. */
int pc_type_commit(struct pc_type *type)
{
    type->committed = true;
    return 0;
}

int pc_type_free(struct pc_type *type)
{
    if (type->permanent)
        return pc_fail(PC_ERR_TYPE, "datatype is %s, which is predefined and cannot be freed.",
                       pc_type_label(type));
    uint32_t owners = type->entity.object.users - type->lent;
    if (owners == 0)
        return pc_fail(PC_ERR_TYPE, "datatype has been freed already.");
    return owners == 1 ? pc_attributes_delete_all(&type->entity) : 0;
}
