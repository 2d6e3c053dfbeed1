#include "abi/entry.h"

#include "abi/errors.h"

/* Tells Parcell from another MPI with the same name. src/launcher/audit/swap.c looks for it. */
__attribute__((visibility("default"))) const char parcell_version[] = PARCELL_VERSION;

int abi_raise(int error, struct pc_entity *subject, const char *call)
{
    pc_profile_leave(call); /* now, because the handler may never return */
    int code = abi_code_out(pc_raise(subject, error, call));
    pc_unlock();
    return code;
}

int abi_refuse(enum pc_kind kind, intptr_t subject, const char *call)
{
    enter(call);
    int error = pc_fail(PC_ERR_UNSUPPORTED_OPERATION, "Parcell does not support this function.");
    return leave(error, find_object(kind, subject), call);
}

static bool was_issued(enum pc_kind kind, uint64_t handle)
{
    const struct pc_handles *table = &pc_handle_tables[kind];
    return (handle & ~(uint64_t)table->fields_mask) == table->prefix &&
           (handle & table->index_mask) < table->slots;
}

void describe_bad_handle(const char *name, enum pc_kind kind, intptr_t handle)
{
    uint64_t core = abi_handle_in(kind, handle);
    const char *noun = pc_kind_noun(kind);
    bool narrow = handle == (int32_t)handle; /* MPICH's ints arrive sign-extended */
    unsigned long shown = narrow ? (uint32_t)handle : (unsigned long)handle;
    if (handle == abi_handle_out(kind, pc_kind_null(kind)))
        pc_describe_failure("%s is %s.", name, pc_kind_null_name(kind));
    else if (core == PC_COMM_WORLD && kind == PC_KIND_COMM)
        pc_describe_failure("%s is MPI_COMM_WORLD, which exists only between MPI_Init and "
                            "MPI_Finalize.",
                            name);
    else if (was_issued(kind, core))
        pc_describe_failure("%s is 0x%lx, a stale handle: that %s has been freed.", name, shown,
                            noun);
    else
        pc_describe_failure("%s is 0x%lx, which is not the handle of any %s.", name, shown, noun);
}

void describe_uncommitted(const char *name, MPI_Datatype handle)
{
    pc_describe_failure("%s is 0x%x, a datatype that is not committed. Call MPI_Type_commit first.",
                        name, (unsigned)(intptr_t)handle);
}

struct pc_type *in_unusual_type(const char *name, MPI_Datatype handle, int64_t count)
{
    struct pc_type *type;
    bool needless = handle == MPI_DATATYPE_NULL && count == 0;
    return in_committed(name, needless ? MPI_BYTE : handle, &type) ? NULL : type;
}

int in_unusual_data(const char *buffer_name, const char *count_name, struct pc_data data)
{
    int64_t bytes, span;
    if (data.count < 0)
        return in_not_negative(count_name, data.count, PC_ERR_COUNT);
    if (__builtin_mul_overflow(data.count, data.type->size, &bytes) ||
        __builtin_mul_overflow(data.count, data.type->extent, &span))
        return pc_fail(PC_ERR_COUNT, "%s is %lld, and so many items overflow a 64-bit size.",
                       count_name, (long long)data.count);
    if (bytes == 0)
        return 0;
    if (data.base == MPI_IN_PLACE)
        return pc_fail(PC_ERR_BUFFER, "%s is MPI_IN_PLACE, which is not allowed here.",
                       buffer_name);
    if (!data.base && data.type->true_lb == 0)
        return pc_fail(PC_ERR_BUFFER, "%s is NULL, and %s is %lld.", buffer_name, count_name,
                       (long long)data.count);
    return 0;
}

void abi_measure_data(const struct pc_data *data)
{
    if (data->type)
        pc_profile_buffer(pc_data_size(data));
}
