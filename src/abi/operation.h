/* Calling a user's reduction function. The context is the function itself. */
#pragma once

#include "abi/entry.h"
#include "type/op.h"

pc_user_function abi_call_reduction, abi_call_reduction_c;

static inline int in_reduction(const char *name, void *function, bool large,
                               struct pc_op_callback *callback)
{
    callback->function = large ? abi_call_reduction_c : abi_call_reduction;
    callback->closure = (struct pc_closure){function, NULL};
    return in_pointer(name, function);
}
