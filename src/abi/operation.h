/* Calling a user's reduction function. The context is the function itself. */
#pragma once

#include "abi/entry.h"
#include "type/op.h"

pc_user_function abi_call_reduction, abi_call_reduction_c;

/* For a function whose count is an int: calls it, unlocked, as often as the items need. */
typedef void abi_piece_function(void *context, void *in, void *inout, int length,
                                MPI_Datatype type);
void abi_reduce_in_pieces(abi_piece_function *function, void *context, const void *in, void *inout,
                          int64_t count, struct pc_type *type);

static inline int in_reduction(const char *name, void *function, bool large,
                               struct pc_op_callback *callback)
{
    callback->function = large ? abi_call_reduction_c : abi_call_reduction;
    callback->closure = (struct pc_closure){function, NULL};
    return in_pointer(name, function);
}
