/* Operations, error handlers and generalized requests whose functions are in Fortran or C++.
 *
 * MPICH's libraries from 4.3 on pass a function with a context. Older ones make the object as C
 * does, and then name a proxy.
 */
#pragma once

#include "abi/errors.h"
#include "abi/message.h"
#include "abi/operation.h"

int abi_op_create_x(MPIX_User_function_x *function, MPIX_Destructor_function *destructor,
                    bool commutes, void *state, struct pc_op **op);
int abi_create_errhandler_x(enum pc_kind kind, void (*function)(void),
                            MPIX_Destructor_function *destructor, void *state,
                            struct pc_errhandler **handler);

int abi_op_set_proxy(struct pc_op *op, MPII_Op_proxy *proxy);
int abi_errhandler_set_proxy(struct pc_errhandler *handler, MPII_Errhandler_proxy *proxy);
int abi_grequest_set_fortran(struct pc_request *request);
