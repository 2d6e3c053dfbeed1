#include "abi/files.h"

#include "base/memory.h"

struct user_representation {
    void (*convert[2])(void);
    MPI_Datarep_extent_function *extent;
    void *state;
    bool large;
};

static int convert(const struct user_representation *user, enum pc_direction direction,
                   const struct pc_data *data, int64_t first, int64_t count, void *stored)
{
    if (!user->large && count > INT_MAX)
        return pc_fail(PC_ERR_VALUE_TOO_LARGE,
                       "one item has %lld elements, too many for a conversion function. Register "
                       "it with MPI_Register_datarep_c.",
                       (long long)data->type->elements);
    void (*function)(void) = user->convert[direction];
    MPI_Datatype type = out_lent_type(data->type);
    struct pc_user_call call = pc_unlock_for_callback();
    int code = user->large
                   ? ((MPI_Datarep_conversion_function_c *)function)(data->base, type, count,
                                                                     stored, first, user->state)
                   : ((MPI_Datarep_conversion_function *)function)(data->base, type, (int)count,
                                                                   stored, first, user->state);
    pc_lock_after_callback(call);
    pc_type_take_back(data->type);
    if (code == MPI_SUCCESS)
        return 0;
    return pc_fail(PC_ERR_CONVERSION, "the %s conversion function returned %d.",
                   pc_direction_verb(direction), code);
}

static int convert_read(void *user, const struct pc_data *data, int64_t first, int64_t count,
                        void *stored)
{
    return convert(user, PC_READING, data, first, count, stored);
}

static int convert_written(void *user, const struct pc_data *data, int64_t first, int64_t count,
                           void *stored)
{
    return convert(user, PC_WRITING, data, first, count, stored);
}

static int size_in_file(void *context, struct pc_type *element, int64_t *size)
{
    const struct user_representation *user = context;
    MPI_Datatype type = out_lent_type(element);
    MPI_Aint extent = 0;
    struct pc_user_call call = pc_unlock_for_callback();
    int code = user->extent(type, &extent, user->state);
    pc_lock_after_callback(call);
    pc_type_take_back(element);
    *size = extent;
    if (code == MPI_SUCCESS && extent > 0)
        return 0;
    return pc_fail(code == MPI_SUCCESS && extent == MPI_UNDEFINED ? PC_ERR_VALUE_TOO_LARGE
                                                                  : PC_ERR_CONVERSION,
                   "the extent function returned %d, with an extent of %lld for %s.", code,
                   (long long)extent, pc_type_label(element));
}

int in_conversions(void (*read)(void), void (*write)(void), MPI_Datarep_extent_function *extent,
                   void *state, bool large, struct pc_representation_callbacks *callbacks)
{
    struct user_representation user = {
        {[PC_READING] = read, [PC_WRITING] = write}, extent, state, large};
    if (!extent)
        return pc_fail(PC_ERR_ARG, "dtype_file_extent_fn is NULL.");
    *callbacks = (struct pc_representation_callbacks){
        .convert = {[PC_READING] = read ? convert_read : NULL,
                    [PC_WRITING] = write ? convert_written : NULL},
        .size = size_in_file,
        .closure = {pc_clone(&user, sizeof user), free}};
    return 0;
}
