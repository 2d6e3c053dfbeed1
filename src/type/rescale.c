/* Making a type again from elements of other sizes. */
#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"
#include "type/external.h"
#include "type/pair.h"
#include "type/recipe.h"
#include "type/shape.h"

/* A member may be used many times over, so each is made only once. */
struct rescaler {
    pc_element_sizer *sizer;
    void *context;
    struct pc_map made; /* from the address of a type to its twin, which it holds */
};

static int twin_of(struct rescaler *rescaler, struct pc_type *type, struct pc_type **twin);

static PC_NOINLINE int make_predefined(struct rescaler *rescaler, struct pc_type *type,
                                       struct pc_type **twin)
{
    struct pc_type *unit = type->unit, *first, *second;
    int64_t size = 0;
    int error;
    if (unit->class == PC_CLASS_PAIR) {
        if ((error = twin_of(rescaler, pc_pair_value(unit), &first)) ||
            (error = twin_of(rescaler, pc_pair_index(unit), &second)))
            return error;
        size = first->size + second->size;
    } else if (unit != type) {
        if ((error = twin_of(rescaler, unit, &first)))
            return error;
        size = first->size;
    } else if ((error = rescaler->sizer(rescaler->context, unit, &size))) {
        return error;
    } else if (size <= 0 || size > INT32_MAX) {
        return pc_fail(PC_ERR_CONVERSION, "the representation gives %s an extent of %lld.",
                       pc_type_label(unit), (long long)size);
    }
    *twin = pc_shape_repeat(pc_builtin_type(PC_BYTE), size, 1);
    (*twin)->last = 0; /* it stands for one element */
    return 0;
}

static int make_derived(struct rescaler *rescaler, const struct pc_type *type,
                        struct pc_type **twin)
{
    struct pc_recipe recipe = *type->recipe;
    struct pc_type **members = pc_alloc_array(recipe.type_count, sizeof *members);
    int error = 0;
    for (int64_t i = 0; !error && i < recipe.type_count; i++)
        error = twin_of(rescaler, recipe.types[i], &members[i]);
    recipe.types = members;
    error = error ? error : pc_type_make(&recipe, twin);
    free(members);
    return error;
}

static int twin_of(struct rescaler *rescaler, struct pc_type *type, struct pc_type **twin)
{
    *twin = pc_map_get(&rescaler->made, (uintptr_t)type);
    if (*twin)
        return 0;
    int error = type->permanent ? make_predefined(rescaler, type, twin)
                                : make_derived(rescaler, type, twin);
    if (!error)
        pc_map_put(&rescaler->made, (uintptr_t)type, *twin);
    return error;
}

int pc_type_rescale(struct pc_type *type, pc_element_sizer *sizer, void *context,
                    struct pc_type **rescaled)
{
    struct rescaler rescaler = {.sizer = sizer, .context = context};
    pc_hold(type);
    int error = twin_of(&rescaler, type, rescaled);
    if (!error) {
        (*rescaled)->committed = true;
        pc_hold(*rescaled);
    }
    for (size_t i = 0; i < rescaler.made.capacity; i++)
        pc_release(rescaler.made.slots[i].value);
    pc_map_clear(&rescaler.made);
    pc_release(type);
    return error;
}
