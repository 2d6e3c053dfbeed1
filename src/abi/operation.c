#include "abi/operation.h"

void abi_reduce_in_pieces(abi_piece_function *function, void *context, const void *in, void *inout,
                          int64_t count, struct pc_type *type)
{
    MPI_Datatype handle = out_lent_type(type);
    struct pc_user_call call = pc_unlock_for_callback();
    for (int64_t done = 0; done < count; done += pc_min(count - done, INT_MAX)) {
        int64_t offset = done * type->extent;
        function(context, pc_offset(in, offset), pc_offset(inout, offset),
                 (int)pc_min(count - done, INT_MAX), handle);
    }
    pc_lock_after_callback(call);
    pc_type_take_back(type);
}

static void call_for_piece(void *function, void *in, void *inout, int length, MPI_Datatype type)
{
    ((MPI_User_function *)function)(in, inout, &length, &type);
}

void abi_call_reduction(void *context, const void *in, void *inout, int64_t count,
                        struct pc_type *type)
{
    abi_reduce_in_pieces(call_for_piece, context, in, inout, count, type);
}

void abi_call_reduction_c(void *context, const void *in, void *inout, int64_t count,
                          struct pc_type *type)
{
    MPI_User_function_c *function = (MPI_User_function_c *)context;
    MPI_Datatype handle = out_lent_type(type);
    MPI_Count length = count;
    struct pc_user_call call = pc_unlock_for_callback();
    function((void *)in, inout, &length, &handle);
    pc_lock_after_callback(call);
    pc_type_take_back(type);
}
