#include "abi/operation.h"

static MPI_Datatype lend(struct pc_type *type)
{
    return (MPI_Datatype)abi_handle_out(PC_KIND_TYPE, pc_type_lend(type));
}

void abi_call_reduction(void *context, const void *in, void *inout, int64_t count,
                        struct pc_type *type)
{
    MPI_User_function *function = (MPI_User_function *)context;
    MPI_Datatype lent = lend(type);
    struct pc_user_call call = pc_unlock_for_callback();
    for (int64_t done = 0; done < count; done += pc_min(count - done, INT_MAX)) {
        /* The function gets these by address, and could change them. */
        int length = (int)pc_min(count - done, INT_MAX);
        MPI_Datatype handle = lent;
        int64_t offset = done * type->extent;
        function(pc_offset(in, offset), pc_offset(inout, offset), &length, &handle);
    }
    pc_lock_after_callback(call);
    pc_type_take_back(type);
}

void abi_call_reduction_c(void *context, const void *in, void *inout, int64_t count,
                          struct pc_type *type)
{
    MPI_User_function_c *function = (MPI_User_function_c *)context;
    MPI_Datatype handle = lend(type);
    MPI_Count length = count;
    struct pc_user_call call = pc_unlock_for_callback();
    function((void *)in, inout, &length, &handle);
    pc_lock_after_callback(call);
    pc_type_take_back(type);
}
