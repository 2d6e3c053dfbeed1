/* Predefined types that are asked for by their properties: Fortran's kinds, and pairs.
 *
 * Those without a name are made when first asked for, and last as long as the process.
 */
#include "base/error.h"
#include "base/map.h"
#include "type/construct.h"
#include "type/pair.h"
#include "type/recipe.h"
#include "type/shape.h"

#include <float.h>

static struct pc_map fortran_kinds, pairs;

/* As gfortran's SELECTED_INT_KIND and SELECTED_REAL_KIND choose. */
static const struct {
    int range;
    uint32_t type;
} integer_kinds[] = {
    {2, PC_INTEGER1}, {4, PC_INTEGER2}, {9, PC_INTEGER4}, {18, PC_INTEGER8}, {38, PC_INTEGER16},
};

static const struct {
    int precision, range;
    uint32_t real, complex;
} real_kinds[] = {
    {6, 37, PC_REAL4, PC_COMPLEX8},
    {15, 307, PC_REAL8, PC_COMPLEX16},
    {LDBL_DIG, 4931, PC_LONG_DOUBLE, PC_C_LONG_DOUBLE_COMPLEX},
    {33, 4931, PC_REAL16, PC_COMPLEX32},
};

static void keep_forever(struct pc_map *map, uint64_t key, struct pc_type *type,
                         const struct pc_recipe *recipe)
{
    type->entity.object.destroy = NULL;
    type->committed = type->permanent = true;
    type->recipe = pc_recipe_keep(recipe);
    pc_map_put(map, key, type);
}

static struct pc_type *fortran_kind(const struct pc_recipe *recipe, uint32_t named)
{
    uint64_t key = (uint64_t)recipe->combiner;
    for (int i = 0; i < recipe->argument_count; i++)
        key |= (uint64_t)(uint16_t)pc_recipe_value(recipe, i, 0) << (16 + 16 * i);
    struct pc_type *type = pc_map_get(&fortran_kinds, key);
    if (!type) {
        type = pc_shape_repeat(pc_builtin_type(named), 1, 0);
        keep_forever(&fortran_kinds, key, type, recipe);
    }
    return pc_hold(type);
}

int pc_type_create_f90_integer(int range, struct pc_type **type)
{
    struct pc_argument arguments[] = {PC_ONE(INT, range)};
    for (size_t i = 0; range >= 0 && i < PC_COUNT_OF(integer_kinds); i++) {
        if (range <= integer_kinds[i].range) {
            *type = fortran_kind(PC_RECIPE(F90_INTEGER, false, arguments, 0, NULL),
                                 integer_kinds[i].type);
            return 0;
        }
    }
    return pc_fail(PC_ERR_ARG, "r is %d, and must be from 0 to 38.", range);
}

static bool is_met(int wanted, int offered)
{
    return wanted == PC_UNDEFINED || (wanted >= 0 && wanted <= offered);
}

static int real_kind(int combiner, int precision, int range, struct pc_type **type)
{
    if (precision == PC_UNDEFINED && range == PC_UNDEFINED)
        return pc_fail(PC_ERR_ARG, "p and r are both MPI_UNDEFINED.");
    struct pc_argument arguments[] = {PC_ONE(INT, precision), PC_ONE(INT, range)};
    struct pc_recipe recipe = {.combiner = combiner, .argument_count = 2, .arguments = arguments};
    for (size_t i = 0; i < PC_COUNT_OF(real_kinds); i++) {
        if (is_met(precision, real_kinds[i].precision) && is_met(range, real_kinds[i].range)) {
            bool real = combiner == PC_COMBINER_F90_REAL;
            *type = fortran_kind(&recipe, real ? real_kinds[i].real : real_kinds[i].complex);
            return 0;
        }
    }
    return pc_fail(PC_ERR_ARG, "p is %d and r is %d, and must be from 0 to 33 and from 0 to 4931.",
                   precision, range);
}

int pc_type_create_f90_real(int precision, int range, struct pc_type **type)
{
    return real_kind(PC_COMBINER_F90_REAL, precision, range, type);
}

int pc_type_create_f90_complex(int precision, int range, struct pc_type **type)
{
    return real_kind(PC_COMBINER_F90_COMPLEX, precision, range, type);
}

int pc_type_match_size(int typeclass, int size, struct pc_type **type)
{
    static const uint32_t integers[] = {PC_INTEGER1, PC_INTEGER2,  PC_INTEGER4,
                                        PC_INTEGER8, PC_INTEGER16, 0},
                          reals[] = {PC_REAL2, PC_REAL4, PC_REAL8, PC_REAL16, 0},
                          complexes[] = {PC_COMPLEX4, PC_COMPLEX8, PC_COMPLEX16, PC_COMPLEX32, 0};
    const uint32_t *handle = typeclass == PC_TYPECLASS_INTEGER ? integers
                             : typeclass == PC_TYPECLASS_REAL  ? reals
                                                               : complexes;
    for (; *handle; handle++) {
        if (pc_builtin_type(*handle)->size == size) {
            *type = pc_hold(pc_builtin_type(*handle));
            return 0;
        }
    }
    return pc_fail(PC_ERR_ARG, "size is %d, and no type of that class has that size.", size);
}

static struct pc_type *unnamed_pair(struct pc_type *value, struct pc_type *index)
{
    uint64_t key = (uint64_t)value->entity.object.handle << 32 | index->entity.object.handle;
    struct pc_type *pair = pc_map_get(&pairs, key);
    if (!pair) {
        struct pc_type *halves[] = {value, index};
        struct pc_recipe recipe = {
            .combiner = PC_COMBINER_VALUE_INDEX, .type_count = 2, .types = halves};
        pair = pc_type_new();
        pc_pair_init(pair, value->unit, index->unit);
        keep_forever(&pairs, key, pair, &recipe);
    }
    return pair;
}

static bool has_class(const struct pc_type *type, enum pc_type_class class)
{
    return type->permanent && type->unit->class == class;
}

int pc_type_get_value_index(struct pc_type *value, struct pc_type *index, struct pc_type **pair)
{
    *pair = pc_named_pair(value, index);
    if (!*pair && has_class(index, PC_CLASS_INTEGER) &&
        (has_class(value, PC_CLASS_INTEGER) || has_class(value, PC_CLASS_REAL)))
        *pair = unnamed_pair(value, index);
    pc_hold(*pair);
    return 0;
}
