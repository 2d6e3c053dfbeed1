/* Attributes as MPICH's Fortran and C++ libraries use them.
 *
 * `form` is MPICH's code for a pointer or for either of Fortran's integers. An integer travels in
 * a pointer's bits.
 */
#pragma once

#include "abi/attributes.h"

int abi_set_attr_as(struct pc_entity *entity, int keyval, void *value, int form);
int abi_get_attr_as(struct pc_entity *entity, int keyval, void **value, bool *found, int form);

int abi_keyval_set_proxy(int keyval, MPII_Attr_copy_proxy *copy, MPII_Attr_delete_proxy *erase);

static inline int abi_duplicate_attribute(int handle, int keyval, void *extra_state, void *value,
                                          void **copy, int *keep)
{
    (void)handle, (void)keyval, (void)extra_state;
    *copy = value;
    *keep = true;
    return MPI_SUCCESS;
}
