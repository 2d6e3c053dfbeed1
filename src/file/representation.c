#include "file/representation.h"

#include "base/memory.h"
#include "type/signature.h"

#include <string.h>

static int from_external32(void *unused, const struct pc_data *data, int64_t first, int64_t count,
                           void *stored)
{
    (void)unused;
    pc_external_unpack(data, first, count, stored);
    return 0;
}

static int to_external32(void *unused, const struct pc_data *data, int64_t first, int64_t count,
                         void *stored)
{
    (void)unused;
    return pc_external_pack(data, first, count, stored);
}

static struct pc_representation predefined[] = {
    {.name = "native", .next = &predefined[1]},
    {.name = "internal", .next = &predefined[2]},
    {.name = "external32",
     .callbacks = {.convert = {[PC_READING] = from_external32, [PC_WRITING] = to_external32},
                   .size = pc_external_sizer}},
};

static struct pc_representation *representations = predefined;

static const struct pc_representation *named(const char *name)
{
    const struct pc_representation *each = representations;
    while (each && strcmp(each->name, name) != 0)
        each = each->next;
    return each;
}

static int check_new_name(const char *name)
{
    if (!*name || strlen(name) >= PC_MAX_DATAREP_STRING)
        return pc_fail(PC_ERR_ARG, "datarep has %zu characters, and must have from 1 to %d.",
                       strlen(name), PC_MAX_DATAREP_STRING - 1);
    if (named(name))
        return pc_fail(PC_ERR_DUP_DATAREP, "datarep is \"%s\", which is defined already.", name);
    return 0;
}

int pc_register_datarep(const char *name, const struct pc_representation_callbacks *callbacks)
{
    int error = check_new_name(name);
    if (error) {
        pc_closure_drop(&callbacks->closure);
        return error;
    }
    struct pc_representation *added = pc_alloc(sizeof *added);
    memcpy(added->name, name, strlen(name) + 1);
    added->callbacks = *callbacks;
    added->next = representations;
    representations = added;
    return 0;
}

int pc_representation_find(const char *name, const struct pc_representation **found)
{
    *found = named(name);

    /* Fortran programs often use capitals, and other libraries let them. */
    for (size_t i = 0; !*found && i < PC_COUNT_OF(predefined); i++)
        if (strcasecmp(name, predefined[i].name) == 0)
            *found = &predefined[i];
    if (*found)
        return 0;
    return pc_fail(PC_ERR_UNSUPPORTED_DATAREP,
                   "datarep is \"%.64s\", and must be native, internal, external32 or a name given "
                   "to MPI_Register_datarep.",
                   name);
}

int pc_representation_shape(const struct pc_representation *representation, struct pc_type *type,
                            struct pc_type **shape)
{
    const struct pc_representation_callbacks *callbacks = &representation->callbacks;
    if (callbacks->size)
        return pc_type_rescale(type, callbacks->size, callbacks->closure.context, shape);
    *shape = pc_hold(type);
    return 0;
}

int pc_stored_prepare(struct pc_stored *stored, const struct pc_data *data)
{
    struct pc_type *shape;
    int64_t bytes;
    int error = pc_representation_shape(stored->representation, data->type, &shape);
    if (error)
        return error;
    stored->item_size = shape->size;
    pc_release(shape);
    if (__builtin_mul_overflow(data->count, stored->item_size, &bytes) ||
        !(stored->bytes = malloc((size_t)pc_max(bytes, 1))))
        return pc_fail(PC_ERR_NO_MEM, "cannot allocate room to convert %lld items of %lld bytes.",
                       (long long)data->count, (long long)stored->item_size);
    return 0;
}

/* Counts the elements in the part of an item that a read found before the end of the file. */
struct remainder {
    const struct pc_representation_callbacks *callbacks;
    int64_t bytes, elements;
    int error;
};

static int take_elements(void *context, struct pc_type *element, int64_t count)
{
    struct remainder *rest = context;
    int64_t size;
    rest->error = rest->callbacks->size(rest->callbacks->closure.context, element, &size);
    if (rest->error)
        return 1;
    int64_t taken = size ? pc_min(count, rest->bytes / size) : count;
    rest->elements += taken;
    rest->bytes -= taken * size;
    return taken < count;
}

/* Asks for no more than an int can count, where whole items allow that. */
static int convert_elements(const struct pc_stored *stored, enum pc_direction direction,
                            const struct pc_data *data, int64_t elements)
{
    const struct pc_representation_callbacks *callbacks = &stored->representation->callbacks;
    int64_t per_item = data->type->elements, batch = pc_max(INT_MAX / per_item, 1) * per_item;
    int error = 0;
    for (int64_t first = 0; !error && first < elements; first += batch)
        error = callbacks->convert[direction](
            callbacks->closure.context, data, first, pc_min(batch, elements - first),
            pc_offset(stored->bytes, first / per_item * stored->item_size));
    return error;
}

int pc_stored_convert(const struct pc_stored *stored, enum pc_direction direction,
                      const struct pc_data *data, int64_t *bytes)
{
    if (*bytes == 0)
        return 0;
    struct remainder rest = {&stored->representation->callbacks, *bytes % stored->item_size, 0, 0};
    if (rest.bytes)
        pc_type_walk_elements(data->type, 0, data->type->elements, take_elements, &rest);
    int64_t elements = *bytes / stored->item_size * data->type->elements + rest.elements;
    *bytes = pc_type_bytes_in(data->type, elements);
    return rest.error ? rest.error : convert_elements(stored, direction, data, elements);
}
